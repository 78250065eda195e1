CREATE TABLE t (
    id integer, small smallint, whole integer, price numeric(10,2), hundreds numeric(3,-2),
    ratio real, count bigint, exact numeric, wide double precision
);
