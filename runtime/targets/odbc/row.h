/* The rows of both ODBC dialects: for each cell an int32_t size, then that many bytes.
 *
 * Every value but a binary one is text, which the statement converts by a format of its own. So no
 * driver does arithmetic on it, and Oracle's need not bind the 64-bit integers that it cannot. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/program.h"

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

/* Sizes that are none. */
enum {
    KS_ODBC_NULL_CELL = -1,
    KS_ODBC_UNCHANGED_CELL = -2,
    KS_ODBC_GUARDED_CELL = -3,
};

struct ks_odbc_cell {
    const ks_u8 *bytes;
    int32_t size;
};

/* Reads the cell at *at, and moves past it. */
struct ks_odbc_cell ks_odbc_next_cell(const ks_u8 **at);

/* NULL for NULL. */
struct ks_odbc_cell ks_odbc_text_cell(const char *text);

static inline const struct ks_column *ks_odbc_column(const struct ks_write *write, int cell)
{
    return &write->table->columns[write->columns[cell]];
}

void ks_odbc_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json);
