CREATE TABLE t (id bigint, content bytea, at timestamptz);
