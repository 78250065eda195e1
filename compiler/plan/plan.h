/* The plan: where formats and targets meet. Nothing here does I/O, so what `check` accepts in CI
 * is what a running program compiles.
 *
 *   plan_lower   spec and every known schema -> steps for each schema, tables and their columns
 *   (the caller looks up the live tables, if it wants to)
 *   plan_bind    -> each column's SQL type, each value converted to it
 *   emit_program -> C */
#pragma once

#include "compiler/expr/expr.h"
#include "compiler/spec/spec.h"
#include "runtime/base/map.h"
#include "runtime/catalogue/catalogue.h"

/* One schema of a topic's keys or values. */
struct version {
    const struct ks_schema *schema;
    const char *label; /* for messages alone: "version 3 of orders-value" */

    const struct type *type;
    struct slot *input;
    struct exprs key_slots;  /* of a key: what goes into each slot */
    const struct step *step; /* of a value */

    bool is_from_debezium;

    /* What the spec says has become of its table's columns at the source. */
    struct pairs renamed;
    struct texts dropped;
};

struct versions {
    struct version *items; /* oldest first */
    size_t count, capacity;
};

/* One topic. The caller fills in the first group; in each version, schema and label. */
struct stream {
    int topic;        /* its index in source.topics, or -1 */
    const char *name; /* resolved, if known; reaches generated code only under topics_regex */
    struct versions keys, values;

    size_t key_slot_count;
    const struct step *tombstone;
    KS_LIST(struct table *) tables;
};

struct column {
    const char *name;
    const char *field;       /* its name before `identifiers` */
    const char *origin;      /* the input field, if it comes from one */
    const struct type *type; /* holds the field in every version */
    int flags;               /* enum ks_column_flag */
    bool matches_key;        /* a record whose key differs from it is refused */
    struct span span;        /* where its SQL type was chosen, or the sink */

    const char *sql_type;
    bool from_key;  /* the record's key fills it, which the value's transforms do not reach */
    bool is_chosen; /* by sink.columns */
    bool defaulted; /* neither the spec nor a live table chose it */
    const struct ks_live_column *live;            /* NULL when it is yet to be created */
    const char *fill, *former_name, *former_type; /* as in struct ks_column */
    bool rewrites;                                /* widening it writes the whole table anew */
    short index;
    int wire; /* set by the target's `bind` */
};

struct indexed_columns {
    struct indexed_column {
        const struct column *column;
        struct span span;
    } * items;
    size_t count, capacity;
};

struct indexing {
    struct indexed_columns distribute, cluster, zonemap;
    int partitions;
};

struct table {
    const char *name, *schema;   /* as in struct ks_table */
    const char *unquoted;        /* likewise */
    const struct stream *stream; /* the first that writes to it */
    bool inserts, deletes, fixed_topic, is_replica, follows_clock;
    KS_LIST(struct column *) columns;
    struct ks_map column_names;
    const struct indexing *indexing; /* or NULL */
    KS_LIST(struct write *) writes;

    const struct ks_live_table *live; /* for the caller to set before plan_bind */
};

struct cell {
    struct column *column;
    const struct expr *value;
    const struct expr *unchanged; /* if set and true, the stored value stays */
    const struct expr *guarded;   /* if set and true, a NULL must not replace a stored value */

    /* Of a key that may be null: see null_keys.c. */
    struct expr *null_test;
    const struct expr *lenient_test;
};

/* One kind of row, laid out as struct ks_write describes. */
struct write {
    enum ks_op op;
    struct table *table;
    const struct expr *topic;
    KS_LIST(struct cell) cells;
    size_t key_count;
    int newer_by;
    bool may_miss;
    bool one_of_equals;
    bool clears;
    bool by_delete;
    bool is_cleared;         /* an upsert whose record has just deleted any row with its keys */
    bool is_mark;            /* an update that only marks the row as deleted */
    bool is_partial;         /* as KS_PARTIAL */
    const struct expr *mark; /* of a delete under `soft_delete`, until it is bound */
    const struct route *route;
    const struct version *version; /* of the value; NULL for a tombstone */
};

enum step_kind {
    STEP_IF,     /* `then` when the condition is true, else `otherwise` */
    STEP_WRITE,  /* a row */
    STEP_ALL,    /* each of several */
    STEP_EACH,   /* the same, for each item of `loop` */
    STEP_SKIP,   /* no row, and why */
    STEP_REFUSE, /* a bad record */
    STEP_NOTE,   /* that its key does not name what it writes; see ks_note_keys_differ */
};

struct steps {
    const struct step **items;
    size_t count, capacity;
};

/* What becomes of a record. */
struct step {
    enum step_kind kind;
    struct span span;

    const struct expr *condition;
    const struct step *then, *otherwise;
    struct steps all;
    const struct loop *loop;
    struct write *write;
    enum ks_skip why;
    const char *field, *cause;
};

struct plan {
    const struct spec *spec;
    const struct target *target;
    void *prepared; /* the target's own */
    KS_LIST(struct stream *) streams;
    KS_LIST(struct table *) tables;

    /* What the spec masks, excludes, hashes or cuts short, and writes nowhere in the clear. */
    KS_LIST(struct hidden_field {
        const char *field;
        const char *how;
        struct span span;
    })
    hidden;
    struct ks_strings secrets;  /* the places of the input that hold those */
    bool discreet;              /* no message about a record may quote a value, */
    struct ks_strings quotable; /* but for those of these fields */

    bool has_changes; /* the first transform is `debezium` */

    /* It covers only some of the spec's topics, so a field that none has proves nothing. */
    bool partial;

    /* Each stream's name counts as a constant, even when it came from a variable. That settles the
     * table behind a router, but makes the plan one to look at, not to ship. */
    bool names_topics;
};

/* The caller fills in spec, streams and partial. Each returns whether there was no error. */
bool plan_lower(struct compilation *c, struct plan *plan);
bool plan_bind(struct compilation *c, struct plan *plan);

/* A table's or schema's name with a constant topic filled in. One that still has variables is
 * respelled when the program resolves it. */
const char *table_name_for(struct compilation *c, const struct plan *plan, const char *written,
                           const struct expr *topic);
bool table_is_named(const struct table *table, const char *name, const char *schema);

/* Is the column a key, or that of `newer_by`? */
bool table_compares(const struct table *table, const struct column *column);

/* The table as generated code will describe it. */
const struct ks_table *plan_describe(struct compilation *c, const struct table *table);
const struct ks_write *plan_describe_write(struct compilation *c, const struct write *write);
