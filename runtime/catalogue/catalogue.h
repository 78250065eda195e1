/* A table as its database describes it: a plain value, shared by the sinks and the compiler. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

struct ks_live_column {
    const char *name;
    const char *type;      /* as the catalogue prints it, modifier included */
    const char *base_type; /* the same with domains resolved, in an array's element too */
    const char *parts;     /* of a composite or range type: see runtime/targets/postgres/parts.h */
    bool is_enum;          /* base_type, or its element, is an enum */
    bool not_null;
    bool has_default; /* an identity counts */
    bool identity;    /* GENERATED ALWAYS AS IDENTITY: writing it takes an override */
    bool generated;   /* computed, so never written */
    bool primary;
    const char *definition;   /* its type and attributes, where DDL has to repeat them; or NULL */
    struct ks_strings labels; /* of an enum that `evolve: widen` can extend; a lock has none */
};

/* A policy, rule or constraint that bears on writes. obstacle.c knows the kinds. */
struct ks_quirk {
    const char *kind;
    const char *name; /* may be empty */
};

struct ks_foreign_key {
    const char *name;
    const char *parent_id;                    /* outlasts a renaming of the parent, */
    const char *parent_schema, *parent_table; /* which these do not notice */
    struct ks_strings columns, parent_columns;
    bool deferrable;
    bool acts_on_delete, acts_on_update; /* by CASCADE, SET NULL or SET DEFAULT */
};

struct ks_live_table {
    const char *schema, *name;
    KS_LIST(struct ks_live_column) columns;
    KS_LIST(struct ks_strings) unique_keys; /* those that an upsert can name */
    KS_LIST(struct ks_quirk) quirks;

    /* Any text that tells the table from all others. NULL if foreign keys have not been read. */
    const char *id;
    KS_LIST(struct ks_foreign_key) foreign_keys;

    const void *detail; /* whatever else the sink that read it needs */
};

const struct ks_live_column *ks_live_column(const struct ks_live_table *table, const char *name);

/* `name` may be NULL, for any. */
const struct ks_quirk *ks_live_quirk(const struct ks_live_table *table, const char *kind,
                                     const char *name);

/* The column that a row's cell goes to; and the cell that goes to a column, or -1. */
static inline const struct ks_column *ks_cell_column(const struct ks_write *write, int cell)
{
    return &write->table->columns[write->columns[cell]];
}
int ks_cell_named(const struct ks_write *write, const char *column);

/* How many of these columns are keys of the write. */
size_t ks_keys_among(const struct ks_write *write, const struct ks_strings *columns);

/* Is such a row counted as unmatched when no stored row has its keys? */
static inline bool ks_counts_misses(const struct ks_write *write)
{
    return write->op == KS_UPDATE && !write->may_miss;
}

enum ks_fit {
    KS_FITS,
    KS_FITS_EVOLVED, /* once `evolve` has altered it */
    KS_DIFFERS,      /* code has to be compiled for this table, which may prove impossible */
};

/* Can rows that were encoded for `plan` go into `live`? Unless they fit as they are, `why` is
 * set to the gravest difference. */
enum ks_fit ks_table_fit(const struct ks_table *plan, const struct ks_live_table *live, bool evolve,
                         struct ks_arena *arena, const char **why);

/* The live column that the planned one is, under its name or its former one; or NULL. */
const struct ks_live_column *ks_column_counterpart(const struct ks_column *plan,
                                                   const struct ks_live_table *live);

/* Has `evolve` yet to give the live column the planned type; and the planned label? */
bool ks_column_widens(const struct ks_column *plan, const struct ks_live_column *live);
bool ks_column_lacks_label(const struct ks_live_column *live, const void *label, size_t size);

/* Does a planned column that the table lacks take the place of one that nothing fills any more? If
 * it is that one renamed, its rows have values of their own, and its `fill` would be wrong. */
bool ks_column_may_be_renamed(const struct ks_table *plan, const struct ks_column *column,
                              const struct ks_live_table *live);

/* Must every insert name this column? */
bool ks_column_required(const struct ks_live_column *live);

/* The live column that differs from the planned `name` in letter case alone, and that nothing else
 * fills. Adding a second beside it would split the data in silence. */
const struct ks_live_column *ks_column_twin(const struct ks_table *plan,
                                            const struct ks_live_table *live, const char *name);

/* Does `evolve` drop this column's NOT NULL? */
bool ks_column_loosens(const struct ks_column *plan, const struct ks_live_column *live);
