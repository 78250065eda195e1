CREATE DOMAIN whole_days AS interval day;
CREATE TABLE t (
    id integer, clock timetz, short_clock timetz(0), cash money, label name, grade "char",
    flags bit(3), few_flags varbit(3), object oid, tx xid8, waits whole_days[],
    dates daterange, local tsrange, zoned tstzmultirange
);
