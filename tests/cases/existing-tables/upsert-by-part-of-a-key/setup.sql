CREATE TABLE t (id bigint, tenant text DEFAULT 'a', name text, PRIMARY KEY (tenant, id));
INSERT INTO t VALUES (1, 'a', 'x'), (1, 'b', 'y'), (1, 'c', 'z');
