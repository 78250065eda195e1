/* What the compiler asks of a kind of sink. Each has its folder in compiler/targets, and all other
 * code goes by the capabilities here, never by a name. A built binary holds every one of these, so
 * what leads to a sink or a client library belongs in struct target_tool instead. */
#pragma once

#include "compiler/plan/capacity.h"
#include "compiler/plan/plan.h"

struct emitter;
struct lowering;
struct record;

struct target {
    const char *name; /* as sink.dialect spells it */
    const char *sink; /* the symbol of its struct ks_sink_kind */
    bool dynamic;     /* its sink loads shared libraries, so a binary cannot be static */

    unsigned takes;             /* a set of enum option_group */
    enum tombstones tombstones; /* where the spec does not say */

    /* With TAKES_COMMANDS: the options of each entry of sink.commands. */
    const struct option *command_options;

    /* May be NULL. Reports options of the sink that do not go together. */
    void (*check_options)(struct compilation *c, const struct spec *spec);

    /* Rows go into tables with typed columns. This says which of the last two parts applies. */
    bool has_tables;

    /* Readers see each write, not only what it leaves, so a needless delete does harm. */
    bool shows_every_write;

    /* Emits what follows ks_row: the write's cells, in the target's wire format. */
    void (*emit_row)(struct emitter *e, const struct write *write);

    /* May be NULL. Emits the body of a function that writes the version's row while it reads the
     * record, or returns false. See struct ks_value_version. */
    bool (*emit_one_pass)(struct emitter *e, const struct version *version);

    /* May be NULL. What the write fills, where that is no table or topic. Offsets belong to it. */
    const char *(*destination)(const struct plan *plan, const struct write *write);

    /* May be NULL, for yes. Would a value that has none of the expected fields be written as
     * nothing but NULLs? */
    bool (*stores_only_fields)(const struct spec_sink *sink);

    /* For a target without tables. */

    /* It makes its own writes. `prepare` runs once, before any record, and what it returns is
     * plan->prepared; `finish` runs in plan_bind, when all writes are known. Both may be NULL. */
    void *(*prepare)(struct compilation *c, const struct plan *plan);
    const struct step *(*lower)(struct lowering *l, const struct record *record);
    void (*finish)(struct compilation *c, struct plan *plan);

    /* The cells that say what a write replaces. A count of 0 stands for the write's key_count. */
    size_t key_start, key_count;

    bool forwards_record;    /* the record's key and headers are passed on, read or not */
    bool separates_routes;   /* one key under two routes names two things */
    bool deletes_with_value; /* a delete passes on whatever value its record has */
    bool deletes_by_fields;  /* a delete finds its object by fields, not by the key as it stands */

    /* May be NULL. What a message calls the cell. */
    const char *(*cell_label)(struct compilation *c, const struct write *write, size_t index);

    /* For a target with tables. */

    size_t max_identifier; /* in bytes */
    size_t max_columns;
    const char *const *reserved_columns; /* ends with NULL */
    const char *standard_schema;         /* one that every database has, or NULL */

    /* The SQL type of a column that kspec creates. */
    const char *(*default_type)(struct compilation *c, const struct type *type);

    /* An SQL type as a user wrote it, the way the catalogue will print it; NULL after a
     * diagnostic. */
    const char *(*canonical_type)(struct compilation *c, const char *text, struct span span);

    /* May be NULL. What a column of this type holds; for an array, what its items do. */
    struct capacity (*capacity)(struct compilation *c, const char *sql_type);

    /* May be NULL, if `evolve: widen` is not supported. The narrowest type to which such a column
     * can be altered so that it holds `wanted`, which covers all that it holds now. Text without a
     * length asks for the next size up. */
    struct widening (*widen)(struct compilation *c, const char *sql_type, struct capacity wanted);

    bool fills_new_columns;     /* its dialect's alter_table honours a column's `fill` */
    bool deletes_one_of_equals; /* see struct ks_write */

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
