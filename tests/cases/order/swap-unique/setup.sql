CREATE TABLE t (id bigint PRIMARY KEY, email text UNIQUE);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
