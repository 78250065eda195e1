CREATE TABLE t (id integer, name varchar(5), code char(3), label varchar(3));
