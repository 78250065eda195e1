CREATE TABLE t (local timestamptz, debezium timestamptz, day timestamptz, text timestamptz,
                patterned timestamptz, list timestamptz[]);
