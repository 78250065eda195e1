CREATE EXTENSION hstore;
CREATE TYPE mt AS (a numeric(10,2), t timestamptz, d date);
CREATE TABLE t (id int, m mt, h hstore, j hstore);
