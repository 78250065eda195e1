/* Writes a row for Oracle or Netezza into rec->out. Each cell takes one call, which also writes a
 * null, and refuses whatever the database would round, cut or turn into NULL. */
#pragma once

#include "runtime/abi/record.h"

/* What a column's type asks of its values, besides their size. */
enum ks_odbc_rule {
    KS_ODBC_NOT_EMPTY = 1, /* an empty value would become NULL */
    KS_ODBC_IN_BYTES = 2,  /* a text's length counts bytes of UTF-8, not characters */
    KS_ODBC_IN_UTF16 = 4,  /* or units of UTF-16 */
    KS_ODBC_LATIN9 = 8,
    KS_ODBC_NORMAL = 16, /* no NaN, infinity or subnormal number */
    KS_ODBC_JULIAN = 32, /* the calendar skips ten days in 1582 */
};

/* For a value that is null. */
KS_API int ks_odbc_null(struct ks_record *rec, const struct ks_value *value);

KS_API int ks_odbc_boolean(struct ks_record *rec, const struct ks_value *value);

/* An integer, for a column of so many bits or so many digits before the point. */
KS_API int ks_odbc_integer(struct ks_record *rec, const struct ks_value *value, int bits);
KS_API int ks_odbc_whole(struct ks_record *rec, const struct ks_value *value, int digits);

/* A decimal, for a column with a fixed point or with so many significant digits. */
KS_API int ks_odbc_fixed(struct ks_record *rec, const struct ks_value *value, int precision,
                         int scale);
KS_API int ks_odbc_floating(struct ks_record *rec, const struct ks_value *value, int digits);

KS_API int ks_odbc_float(struct ks_record *rec, const struct ks_value *value, int bits, int rules);

KS_API int ks_odbc_text(struct ks_record *rec, const struct ks_value *value, int length, int rules);
KS_API int ks_odbc_bytes(struct ks_record *rec, const struct ks_value *value, int size, int rules);

/* Writes nothing. For sink.empty_as_null. */
KS_API int ks_odbc_null_if_empty(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *value);

/* `digits` is how many the column keeps after the point. */
KS_API int ks_odbc_date(struct ks_record *rec, const struct ks_value *value, int rules);
KS_API int ks_odbc_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                        int digits);
KS_API int ks_odbc_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                             int digits, int rules);
