/* The rows of both ODBC dialects: for each cell an int32_t size, then that many bytes.
 *
 * Every value but a binary one is text, which the statement converts by a format of its own. So no
 * driver does arithmetic on it, and Oracle's need not bind the 64-bit integers that it cannot. */
#pragma once

#include "runtime/sql/kind.h"

/* A column's `wire`. */
enum ks_odbc_kind {
    KS_ODBC_UNKNOWN,
    KS_ODBC_BOOLEAN, /* true, false */
    KS_ODBC_INTEGER,
    KS_ODBC_DECIMAL, /* with no exponent, and no zero at the end of a fraction */
    KS_ODBC_FLOAT32, /* the shortest that reads back, or NaN, Inf, -Inf */
    KS_ODBC_FLOAT64,
    KS_ODBC_TEXT,
    KS_ODBC_BYTES,
    KS_ODBC_JSON,
    KS_ODBC_DATE,      /* 2020-03-27 */
    KS_ODBC_TIME,      /* 23:53:37.91 */
    KS_ODBC_TIMESTAMP, /* both, with a space between, in UTC */
};

void ks_odbc_split(const ks_u8 *row, int count, struct ks_sql_cell *cells);
struct ks_sql_comparison ks_odbc_comparison(int wire);

void ks_odbc_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json);
