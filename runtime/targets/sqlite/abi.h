/* Writes a row for SQLite into rec->out. Each cell takes one call, which also writes a null, and
 * refuses whatever SQLite or the column's affinity would change. */
#pragma once

#include "runtime/abi/record.h"

/* For a value that is null. */
KS_API int ks_sqlite_null(struct ks_record *rec, const struct ks_value *value);

/* An integer or a boolean. */
KS_API int ks_sqlite_integer(struct ks_record *rec, const struct ks_value *value);

/* `is_numeric` says that the column's affinity is INTEGER, REAL or NUMERIC. */
KS_API int ks_sqlite_real(struct ks_record *rec, const struct ks_value *value, int is_numeric);
KS_API int ks_sqlite_text(struct ks_record *rec, const struct ks_value *value, int is_numeric);
KS_API int ks_sqlite_blob(struct ks_record *rec, const struct ks_value *value);

/* A decimal: as text; the same without trailing zeros; and as one of SQLite's own numbers. */
KS_API int ks_sqlite_decimal(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_sqlite_decimal_key(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_sqlite_number(struct ks_record *rec, const struct ks_value *value);

/* As text that SQLite's date functions read, and that sorts as the values do. */
KS_API int ks_sqlite_date(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_sqlite_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
KS_API int ks_sqlite_timestamp(struct ks_record *rec, const struct ks_value *value,
                               enum ks_unit unit);

/* A time or a timestamp as a count of milliseconds. */
KS_API int ks_sqlite_millis(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
