CREATE TABLE t (id int, text timestamptz, typed timestamptz, plain timestamp, clock timetz, zulu timestamptz);
