/* What the compiler knows of a kind of sink. Adding one takes a row in target.c and touches no
 * format. */
#pragma once

#include "compiler/plan/plan.h"

struct emitter;
struct lowering;
struct record;

struct target {
    const char *name;
    const char *sink; /* the symbol of its struct ks_sink_kind */
    bool dynamic;     /* its sink loads shared libraries, so a binary cannot be static */

    /* Emits what follows ks_row: the write's cells, in the target's wire format. */
    void (*emit_row)(struct emitter *e, const struct write *write);

    /* May be NULL. Emits the body of a function that writes the version's row while it reads the
     * record, or returns false. See struct ks_value_version. */
    bool (*emit_one_pass)(struct emitter *e, const struct version *version);

    /* A target without tables makes its own writes. `prepare` runs once, before any record, and
     * what it returns is plan->prepared; `finish` runs in plan_bind, when all writes are known. */
    void *(*prepare)(struct compilation *c, const struct plan *plan);
    const struct step *(*lower)(struct lowering *l, const struct record *record);
    void (*finish)(struct compilation *c, struct plan *plan);
    enum tombstones tombstones; /* where the spec does not say */

    /* May be NULL. What the write fills, where that is no table or topic. Offsets belong to it. */
    const char *(*destination)(const struct plan *plan, const struct write *write);

    /* The rest is for a target with tables. */
    size_t max_identifier; /* in bytes */
    size_t max_columns;
    const char *const *reserved_columns; /* ends with NULL */

    /* The SQL type of a column that kspec creates. */
    const char *(*default_type)(struct compilation *c, const struct type *type);

    /* An SQL type as a user wrote it, the way the catalogue will print it; NULL after a
     * diagnostic. */
    const char *(*canonical_type)(struct compilation *c, const char *text, struct span span);

    /* Sets column->wire, from its sql_type, live column and logical type. */
    void (*bind)(struct compilation *c, struct column *column);

    /* May be NULL. Runs when all columns are bound: reports what the table as a whole breaks, and
     * may first narrow default types so that it does not. */
    void (*fit_table)(struct compilation *c, const struct plan *plan, struct table *table);

    /* Reports what the database cannot distribute, cluster or zone-map by. */
    void (*check_indexing)(struct compilation *c, const struct indexing *indexing);

    /* The value as the bound column takes it; expr_error after a diagnostic that names the column,
     * both types and the ways out. */
    const struct expr *(*convert)(struct compilation *c, const struct table *table,
                                  const struct column *column, const struct expr *value);
};

/* NULL when there is none. */
const struct target *target_find(const char *name);
struct ks_strings target_names(struct compilation *c);
