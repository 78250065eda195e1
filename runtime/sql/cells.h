/* A row for a database that has no wire format worth keeping: for each cell an int32_t size in the
 * machine's order, then that many bytes. */
#pragma once

#include "runtime/sql/kind.h"

/* Both return 1, as an encoder does. */
static inline int ks_sql_put_cell(struct ks_record *rec, const void *bytes, size_t size)
{
    int32_t head = (int32_t)size;
    ks_u8 *at = mempcpy(ks_buffer_room(&rec->out, sizeof head + size), &head, sizeof head);
    rec->out.at = size ? mempcpy(at, bytes, size) : at;
    return 1;
}

static inline int ks_sql_put_null(struct ks_record *rec, const struct ks_value *value)
{
    int32_t size = value->null == KS_UNCHANGED ? KS_SQL_UNCHANGED_CELL
                   : value->null == KS_GUARDED ? KS_SQL_GUARDED_CELL
                                               : KS_SQL_NULL_CELL;
    rec->partial |= size != KS_SQL_NULL_CELL;
    rec->out.at = mempcpy(ks_buffer_room(&rec->out, sizeof size), &size, sizeof size);
    return 1;
}

/* As `split` of struct ks_sql_dialect. */
static inline void ks_sql_split(const ks_u8 *row, int count, struct ks_sql_cell *cells)
{
    for (struct ks_sql_cell *cell = cells; cell < cells + count; cell++) {
        memcpy(&cell->size, row, sizeof cell->size);
        cell->bytes = row + sizeof cell->size;
        row = cell->bytes + (cell->size > 0 ? cell->size : 0);
    }
}
