/* The statements that write a set of rows of one kind. */
#pragma once

#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/types.h"

/* What it means when a statement returns rows. */
enum ks_pg_finding {
    KS_PG_NOTHING,
    KS_PG_UNMATCHED, /* the row of that number, from 1, is an update of a key that is not stored */
    KS_PG_MISSING,   /* a partial row's key is not stored, so it is refused */
    KS_PG_OVERWRITTEN, /* the guarded cell of that number would replace a value: refused too */
};

/* It has a parameter for each of `cells`: in `one` a value, in `many` an array of them. */
struct ks_pg_statement {
    const char *one, *many;
    KS_LIST(int) cells;
    bool has_mask; /* and then one more, with a bit set for each cell that the row lacks */
    enum ks_pg_finding finds;
};

/* A kind's `statements`. */
struct ks_pg_dml {
    KS_LIST(struct ks_pg_statement) statements; /* to be run in this order */
    const char *copy;                           /* does the same as they do; may be NULL */

    /* Writes nothing, but fails on values that their types refuse; NULL if none can. */
    const struct ks_pg_statement *validation;
};

/* Do its statements join the rows to the table? The others are one plain INSERT or COPY. */
static inline bool ks_pg_joins(const struct ks_sql_kind *kind)
{
    return kind->guarded || (kind->method != KS_SQL_INSERT && kind->method != KS_SQL_INSERT_NEW &&
                             kind->method != KS_SQL_UPSERT);
}

/* Does such a parameter travel as text? An array of arrays would lose their bounds, and the
 * others have no binary form that kspec knows. */
static inline bool ks_pg_travels_as_text(int wire)
{
    return wire & (KS_PG_ARRAY | KS_PG_BY_TEXT) || wire == KS_PG_ENUM;
}

/* The planner locks every partition that a join might reach. It rules some out if it is also given
 * a list of the keys, but weighs each key for each partition, so the list has to be short. */
#define KS_PG_MOST_PRUNING 1000

static inline bool ks_pg_cell_prunes(const struct ks_sql_kind *kind, int cell)
{
    const struct ks_pg_column *column = ks_pg_column(kind, cell);
    return column->partitions && !column->domain &&
           !ks_pg_travels_as_text(ks_cell_column(kind->write, cell)->wire);
}

static inline bool ks_pg_prunes(const struct ks_sql_kind *kind)
{
    for (int cell = 0; cell < kind->write->key_count; cell++)
        if (ks_pg_cell_prunes(kind, cell))
            return true;
    return false;
}
