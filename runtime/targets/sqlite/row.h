/* The cells of a row, which is laid out as runtime/sql/cells.h says. */
#pragma once

#include <endian.h>

#include "runtime/sql/cells.h"

/* A column's `wire`. Up to KS_SQLITE_REAL a cell is a word: eight bytes, big-endian, so that keys
 * sort as their index does. */
enum ks_sqlite_wire {
    KS_SQLITE_BOOLEAN,
    KS_SQLITE_INTEGER,
    KS_SQLITE_MILLIS,
    KS_SQLITE_REAL,
    KS_SQLITE_NUMBER, /* the digits of a decimal that an integer or a double holds */
    KS_SQLITE_BLOB,

    /* These are stored as text. */
    KS_SQLITE_DECIMAL,
    KS_SQLITE_DECIMAL_KEY,
    KS_SQLITE_JSON,
    KS_SQLITE_TEXT,
    KS_SQLITE_DATE,
    KS_SQLITE_TIME,
    KS_SQLITE_TIMESTAMP,
};

static inline int64_t ks_sqlite_word(struct ks_sql_cell cell)
{
    uint64_t word;
    memcpy(&word, cell.bytes, sizeof word);
    return (int64_t)be64toh(word);
}

static inline double ks_sqlite_double(struct ks_sql_cell cell)
{
    return (struct ks_value){.i = ks_sqlite_word(cell)}.f;
}

struct ks_sql_comparison ks_sqlite_comparison(int wire);

void ks_sqlite_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                         struct ks_buffer *json);
