/* Takes binary COPY tuples apart, and puts their cells together again as parameters. */
#pragma once

#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/link.h"

/* Takes the row's first `count` cells. */
static inline void ks_pg_split(const ks_u8 *row, int count, struct ks_sql_cell *cells)
{
    const ks_u8 *at = row + sizeof(int16_t);
    for (int i = 0; i < count; i++, at = ks_pg_next_cell(at))
        cells[i] = (struct ks_sql_cell){at + KS_PG_LENGTH_SIZE, ks_pg_get32(at)};
}

/* One parameter: a lone value, or an array with an element for each row. */
struct ks_pg_argument {
    int wire;
    bool many, null;
    struct ks_buffer bytes;
};

/* `rows` cells must follow; more than one make an array. */
void ks_pg_argument_start(struct ks_pg_argument *argument, int wire, size_t rows);
void ks_pg_argument_add(struct ks_pg_argument *argument, struct ks_sql_cell cell);

/* Sends the command with these arguments, and frees them. `reuse` is as for ks_pg_pipe.
 * Rows that are too large for one statement are refused here, with no result. */
void ks_pg_send_arguments(struct ks_sink *sink, struct ks_pg_command command,
                          struct ks_pg_argument *arguments, int count, bool reuse);

/* Makes an argument of each of these cells, from one or more rows of one kind. */
void ks_pg_gather(struct ks_pg_argument *arguments, const int *cells, int width,
                  struct ks_sql_row *const *rows, size_t count);
