/* Reads one line of CSV. Generated code describes its columns in a constant table. */
#pragma once

#include "runtime/abi/record.h"

enum ks_csv_as {
    KS_CSV_AS_BOOLEAN,
    KS_CSV_AS_INTEGER, /* of `precision` bits */
    KS_CSV_AS_FLOAT,   /* likewise */
    KS_CSV_AS_DECIMAL,
    KS_CSV_AS_STRING,
    KS_CSV_AS_BYTES,
    KS_CSV_AS_DATE,
    KS_CSV_AS_TIME,
    KS_CSV_AS_TIMESTAMP,
    KS_CSV_AS_TIMESTAMP_TEXT, /* in ISO 8601, for code that parses it itself */
    KS_CSV_AS_UUID,
    KS_CSV_AS_JSON,
};

struct ks_csv_column {
    const char *path; /* for messages */
    enum ks_csv_as as;
    int precision, scale;
};

struct ks_csv_table {
    const struct ks_csv_column *columns;
    int count;
    int delimiter;
    int is_key;
};

/* Column n fills *values[n]. Where that is a null pointer, the column is only passed over. */
KS_API int ks_csv_read(struct ks_record *rec, const struct ks_value *line,
                       const struct ks_csv_table *table, struct ks_value *const *values);
