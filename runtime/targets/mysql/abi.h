/* Writes a row for MySQL or MariaDB into rec->out. Each cell takes one call, which also writes a
 * null, and refuses whatever the server would round, cut, pad or respell, even in strict mode. */
#pragma once

#include "runtime/abi/record.h"

/* For a value that is null. */
KS_API int ks_mysql_null(struct ks_record *rec, const struct ks_value *value);

/* An integer or a boolean; and a decimal, for BIGINT UNSIGNED. */
KS_API int ks_mysql_integer(struct ks_record *rec, const struct ks_value *value, ks_i64 least,
                            ks_i64 most);
KS_API int ks_mysql_unsigned(struct ks_record *rec, const struct ks_value *value);

/* Writes nothing. Gives 1 for JSON's true, 0 for its false, and a whole number as it is. */
KS_API int ks_mysql_json_to_flag(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *json);

KS_API int ks_mysql_decimal(struct ks_record *rec, const struct ks_value *value, int precision,
                            int scale);

/* The second is for FLOAT(M,D) and DOUBLE(M,D), which round to decimal places. */
KS_API int ks_mysql_float(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_mysql_fixed_float(struct ks_record *rec, const struct ks_value *value, int bits,
                                int precision, int scale);

/* The length of CHAR and VARCHAR counts characters, and the size of TEXT bytes of UTF-8. */
KS_API int ks_mysql_char(struct ks_record *rec, const struct ks_value *value, ks_size length);
KS_API int ks_mysql_varchar(struct ks_record *rec, const struct ks_value *value, ks_size length);
KS_API int ks_mysql_text(struct ks_record *rec, const struct ks_value *value, ks_size size);

KS_API int ks_mysql_binary(struct ks_record *rec, const struct ks_value *value, ks_size size);
KS_API int ks_mysql_blob(struct ks_record *rec, const struct ks_value *value, ks_size size);

/* Each of the `count` members ends with a NUL. */
KS_API int ks_mysql_enum(struct ks_record *rec, const struct ks_value *value, const char *members,
                         int count);
KS_API int ks_mysql_set(struct ks_record *rec, const struct ks_value *value, const char *members,
                        int count);

/* `digits` is how many the column keeps after the point. */
KS_API int ks_mysql_date(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_mysql_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                         int digits);
KS_API int ks_mysql_datetime(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                             int digits);
KS_API int ks_mysql_timestamp(struct ks_record *rec, const struct ks_value *value,
                              enum ks_unit unit, int digits);
