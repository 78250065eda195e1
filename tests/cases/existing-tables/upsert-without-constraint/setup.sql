CREATE TABLE t (pk serial PRIMARY KEY, id bigint NOT NULL, name text, note text);
CREATE TABLE child (parent int REFERENCES t ON DELETE CASCADE, what text);
INSERT INTO t (id, name, note) VALUES (1, 'old', 'by hand');
INSERT INTO child VALUES (1, 'invoice');
