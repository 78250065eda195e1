CREATE TABLE t (id bigint, name text);
CREATE UNIQUE INDEX ON t (abs(id));
