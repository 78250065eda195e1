CREATE TABLE t (id bigint, note text NOT NULL, retired text NOT NULL DEFAULT '-');
INSERT INTO t VALUES (1, 'old', 'kept');
