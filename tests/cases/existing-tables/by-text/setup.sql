CREATE TABLE t (id integer, wait interval(0), clock timetz, cash money, label name, grade "char");
