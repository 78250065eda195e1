/* Chooses how a kind of row is written. */
#pragma once

#include "runtime/targets/postgres/traits.h"

/* Rows of one kind. `live` has traits. */
struct ks_pg_rows {
    const struct ks_write *write;
    const struct ks_live_table *live;

    /* For each cell of an upsert or update, or NULL if none is. */
    const bool *unchanged; /* KS_UNCHANGED, which makes the row partial */
    const bool *guarded;   /* KS_GUARDED */
};

enum ks_pg_method {
    KS_PG_COPY,
    KS_PG_INSERT,
    KS_PG_INSERT_NEW,    /* ON CONFLICT DO NOTHING */
    KS_PG_INSERT_ABSENT, /* the same for keys without a unique constraint */
    KS_PG_UPSERT,
    KS_PG_UPDATE_OR_INSERT, /* an upsert by keys without a unique constraint */
    KS_PG_UPDATE,
    KS_PG_DELETE,
    KS_PG_TRUNCATE,
};

/* Does it look its rows' keys up in a join, to learn which are not stored? */
static inline bool ks_pg_looks_up(enum ks_pg_method method)
{
    return method == KS_PG_INSERT_ABSENT || method == KS_PG_UPDATE_OR_INSERT ||
           method == KS_PG_UPDATE;
}

/* `live` is NULL for a table that kspec is yet to create. */
enum ks_pg_method ks_pg_method(const struct ks_write *write, const struct ks_live_table *live);

/* The method in one line, for `kspec plan`. */
const char *ks_pg_explain(struct ks_arena *arena, const struct ks_write *write,
                          const struct ks_live_table *live);

/* The column that a row's cell goes to. */
static inline const struct ks_column *ks_pg_column(const struct ks_write *write, int cell)
{
    return &write->table->columns[write->columns[cell]];
}

static inline const struct ks_live_column *ks_pg_live_column(const struct ks_pg_rows *rows,
                                                             int cell)
{
    return ks_live_column(rows->live, ks_pg_column(rows->write, cell)->name);
}

static inline const struct ks_pg_column_traits *ks_pg_cell_traits(const struct ks_pg_rows *rows,
                                                                  int cell)
{
    return ks_pg_column_traits(rows->live, ks_pg_live_column(rows, cell));
}

/* The cell that goes to the column of that name, or -1. */
int ks_pg_cell_of(const struct ks_write *write, const char *name);

/* How many of these columns are keys of the write. */
int ks_pg_keys_among(const struct ks_write *write, const struct ks_strings *names);
