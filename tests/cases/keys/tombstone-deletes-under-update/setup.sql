CREATE TABLE t (id bigint PRIMARY KEY, name text);
INSERT INTO t VALUES (1, 'x'), (2, 'y');
