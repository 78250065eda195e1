CREATE TABLE t (id integer CHECK (id <> 2), site text, net inet);
