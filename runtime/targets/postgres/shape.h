/* The rows of a batch that one statement can write, and how two of them compare. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/dml.h"
#include "runtime/targets/postgres/liberties.h"

struct ks_pg_lane;

struct ks_pg_shape {
    struct ks_pg_rows rows;
    struct ks_pg_dml dml;
    struct ks_pg_liberties liberties;
    bool last_always_wins; /* so ks_pg_overruled need not be asked */

    const struct ks_live_column **columns; /* of each cell */
    struct ks_pg_cell *cells;              /* room to take one row apart */

    /* The scheduler's. */
    int number;
    struct ks_pg_lane *lane;
    bool in_series;        /* otherwise the place of its rows makes no difference */
    bool keys_name_series; /* they are all that its series go by */
    int *series_cells;
    struct ks_map keys;
};

struct ks_pg_shape *ks_pg_shape(struct ks_arena *arena, struct ks_pg_rows rows);

/* Do its statements join the rows to the table? The others are one plain INSERT or COPY. */
static inline bool ks_pg_joins(const struct ks_pg_shape *shape)
{
    enum ks_pg_method method = shape->dml.method;
    return shape->rows.guarded || (method != KS_PG_COPY && method != KS_PG_INSERT &&
                                   method != KS_PG_INSERT_NEW && method != KS_PG_UPSERT);
}

/* Of a comparable cell: appends bytes that are the same for two values exactly when the server
 * calls them equal. */
void ks_pg_put_comparable(struct ks_buffer *out, int wire, struct ks_pg_cell cell);

/* Is the server sure to accept this row of a reducible shape, if dml.vet does? Its cells are
 * in shape->cells. */
bool ks_pg_harmless(const struct ks_pg_shape *shape, size_t row_size);

/* Does this delete, which has a version, remove whatever the earlier row, of the same keys, would
 * leave? */
bool ks_pg_delete_overrules(const struct ks_pg_shape *deletes, const ks_u8 *delete,
                            const struct ks_pg_shape *shape, const ks_u8 *earlier);

/* Of two rows with equal keys, the one that leaves no trace once both are written; NULL if both
 * leave one. */
const ks_u8 *ks_pg_overruled(const struct ks_pg_shape *shape, const ks_u8 *earlier,
                             const ks_u8 *later);
