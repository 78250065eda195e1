/* A row, laid out as cells.h has it. It is encoded before anyone knows which server it is for, and
 * values.c turns it into what that one takes. */
#pragma once

#include <endian.h>

#include "runtime/sql/cells.h"

/* A column's `wire`. Up to KS_MYSQL_DATETIME a cell is a word: eight bytes, big-endian, so that
 * keys sort as their index does. */
enum ks_mysql_wire {
    KS_MYSQL_UNKNOWN,
    KS_MYSQL_INTEGER,
    KS_MYSQL_UNSIGNED,
    KS_MYSQL_FLOAT, /* held in a double */
    KS_MYSQL_DOUBLE,
    KS_MYSQL_DATE,     /* days since 1970 */
    KS_MYSQL_TIME,     /* microseconds since midnight */
    KS_MYSQL_DATETIME, /* microseconds since 1970 */
    KS_MYSQL_DECIMAL,  /* text, at the column's scale */
    KS_MYSQL_TEXT,
    KS_MYSQL_JSON,
    KS_MYSQL_BYTES,
};

static inline int64_t ks_mysql_word(struct ks_sql_cell cell)
{
    uint64_t word;
    memcpy(&word, cell.bytes, sizeof word);
    return (int64_t)be64toh(word);
}

static inline double ks_mysql_double(struct ks_sql_cell cell)
{
    return (struct ks_value){.i = ks_mysql_word(cell)}.f;
}

struct ks_sql_comparison ks_mysql_comparison(int wire);

/* A word as a number, or in ISO 8601, in at most KS_TIME_TEXT bytes. Returns how many. */
size_t ks_mysql_print_word(char *out, enum ks_mysql_wire wire, struct ks_sql_cell cell);

void ks_mysql_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json);
