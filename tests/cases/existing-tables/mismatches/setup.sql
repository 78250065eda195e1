CREATE TABLE t (
    at bigint, millis timestamp, amount numeric, ratio integer, blob text, tags integer[],
    wait interval
);
