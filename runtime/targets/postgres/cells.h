/* Takes binary COPY tuples apart, and puts their cells together again as parameters. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/link.h"

struct ks_pg_cell {
    const ks_u8 *bytes;
    int32_t size; /* or KS_PG_NULL_CELL, or another of its kind */
};

/* Takes the row's first `count` cells, and returns where they end. */
static inline const ks_u8 *ks_pg_split(const ks_u8 *row, int count, struct ks_pg_cell *cells)
{
    const ks_u8 *at = row + sizeof(int16_t);
    for (int i = 0; i < count; i++, at = ks_pg_next_cell(at))
        cells[i] = (struct ks_pg_cell){at + KS_PG_LENGTH_SIZE, ks_pg_get32(at)};
    return at;
}

/* One parameter: a lone value, or an array with an element for each row. */
struct ks_pg_argument {
    int wire;
    bool many, null;
    struct ks_buffer bytes;
};

/* `rows` cells must follow; more than one make an array. */
void ks_pg_argument_start(struct ks_pg_argument *argument, int wire, size_t rows);
void ks_pg_argument_add(struct ks_pg_argument *argument, struct ks_pg_cell cell);

/* Sends the command with these arguments, and frees them. `reuse` is as for ks_pg_send.
 * Rows that are too large for one statement are refused here, with no result. */
void ks_pg_send_arguments(struct ks_pg_link *link, struct ks_pg_command command,
                          struct ks_pg_argument *arguments, int count, bool reuse);
