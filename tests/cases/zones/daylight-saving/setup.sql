CREATE TABLE t (id int PRIMARY KEY, zoned timestamptz, plain timestamp, version timestamp);
