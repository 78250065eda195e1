CREATE TABLE t (
    id integer, at timestamp(0), zoned timestamptz(3), clock time(1), day date, midnight timestamp
);
