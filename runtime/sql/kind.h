/* A kind of row is what one set of statements can write: one operation, on the same columns of one
 * table. Its batching rules say how far its rows may be put together, under the one law of the
 * engine: nobody can tell the result from that of writing the records one by one. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/map.h"
#include "runtime/catalogue/catalogue.h"

struct ks_sql_dialect;

/* Sizes that stand for a cell without bytes. */
enum {
    KS_SQL_NULL_CELL = -1,
    KS_SQL_UNCHANGED_CELL = -2, /* KS_UNCHANGED */
    KS_SQL_GUARDED_CELL = -3,   /* KS_GUARDED */
};

/* One value of a row, in its dialect's own encoding. */
struct ks_sql_cell {
    const ks_u8 *bytes;
    int32_t size;
};

/* NULL for NULL. */
static inline struct ks_sql_cell ks_sql_text_cell(const char *text)
{
    return (struct ks_sql_cell){(const ks_u8 *)text,
                                text ? (int32_t)strlen(text) : KS_SQL_NULL_CELL};
}

/* What can be told of a column's values without asking the server. */
struct ks_sql_comparison {
    bool has_equality;

    /* Where equal values can differ in their bytes, as 1.0 and 1.00 do: appends the same for both.
     */
    void (*put_canonical)(struct ks_buffer *out, struct ks_sql_cell cell);

    /* Optional. Neither cell is NULL. */
    bool (*is_greater)(struct ks_sql_cell a, struct ks_sql_cell b);

    /* Optional, as a foreign key may join two types. Integers of any width give their value, and
     * types of text say that equal values have the same bytes in all of them. */
    int64_t (*integer)(struct ks_sql_cell cell);
    bool is_text;
};

struct ks_sql_column_traits {
    bool from_sequence; /* its default is */
    bool folds;         /* its collation calls different bytes equal */
    bool indexed;
    bool referenced; /* by a foreign key */
    bool stamped;    /* a trigger sets it to the transaction's time, and does nothing else */
};

/* All that could notice how a batch is cut into statements. The `detail` of a live table that a
 * driver has described starts with this. Partitions count as part of their table. */
struct ks_sql_traits {
    bool watched;      /* triggers, rules, policies or relatives may reach any other table */
    bool row_triggers; /* these see the order of a statement's rows */
    bool refers;       /* has a foreign key */
    bool referenced;   /* by one */
    bool checked;      /* a constraint, an expression or the database's encoding may refuse a row */
    bool checked_late; /* at a statement's end, when a later row may have mended an earlier one */
    bool own_parent;   /* it has a foreign key to itself, which is checked as late */
    bool checks_read;  /* a CHECK calls a user's function, which may read rows */

    int cascades; /* how many foreign keys of other tables act on its deletes, if that is known */

    /* Where only a scan of all tables would tell. Unique columns then count as `referenced`, and so
     * does the table, in a batch that has any foreign key. */
    bool may_be_referenced;

    /* Every unique or exclusion constraint, as columns in which two rows must be equal to clash. */
    KS_LIST(struct ks_strings) constraints;

    struct ks_sql_column_traits *columns; /* in the live table's order */
};

enum ks_sql_method {
    KS_SQL_INSERT,
    KS_SQL_INSERT_NEW,       /* ON CONFLICT DO NOTHING */
    KS_SQL_INSERT_ABSENT,    /* the same without a constraint to name: it looks the keys up */
    KS_SQL_UPSERT,           /* ON CONFLICT DO UPDATE */
    KS_SQL_UPDATE_OR_INSERT, /* likewise without one */
    KS_SQL_UPDATE,
    KS_SQL_DELETE,
    KS_SQL_TRUNCATE,
};

/* Columns of one table that foreign keys refer to. */
struct ks_sql_parent_key {
    const struct ks_strings *columns;
    size_t number;
    bool is_provided; /* the batch may insert into that table */

    /* The cells whose types any others must agree with. */
    const struct ks_sql_kind *model;
    const int *model_cells;
};

/* One end of a foreign key, in a kind of row. */
struct ks_sql_reference {
    struct ks_sql_parent_key *key;
    const int *cells;                         /* NULL if the rows do not show which parent */
    const struct ks_foreign_key *foreign_key; /* at the child's end */
};

struct ks_sql_references {
    struct ks_sql_reference *items;
    size_t count, capacity;
};

struct ks_sql_kind {
    const struct ks_sql_dialect *dialect;
    const struct ks_write *write;
    const struct ks_live_table *live;
    const bool *unchanged, *guarded; /* a flag for each cell, or NULL if none is */
    enum ks_sql_method method;
    const char *condition; /* SQL that a stored row has to meet too, where an update looks it up */

    /* For each cell. */
    const struct ks_live_column **columns;
    struct ks_sql_comparison *comparisons;
    struct ks_sql_cell *cells; /* room to take two rows apart */

    /* Set by the dialect's `prepare`. Unless it says `one_by_one`, an INSERT is taken to go through
     * its rows in order, and anything that looks keys up in any order. */
    const void *statements;
    bool one_by_one;        /* the server treats each row of a step as a statement of its own */
    bool needs_validation;  /* a type may refuse a value, so even a dropped row has to be sent */
    bool defies_validation; /* only storing a row shows whether its values are valid */
    bool takes_any_cells;   /* its statements suit a KS_PARTIAL row, whichever cells it lacks */

    /* The batching rules. */
    bool keys_may_repeat; /* within a step */
    bool may_drop;        /* a valid row that another overwrites need not be written */
    bool last_wins;       /* of two rows with one key, whatever they hold */
    const char *singly;   /* why each row needs statements of its own; NULL if none does */
    bool is_barrier;      /* a row may take a parent from its children */
    bool keeps_order;     /* that of the records, even within a step */

    /* The scheduler's: see groups.c. */
    int number;
    struct ks_sql_scope *scope;
    bool grouped;         /* otherwise the order of its rows takes care of itself */
    bool keys_name_group; /* they are all that its conflict groups go by */
    int *group_cells;
    struct ks_map keys;

    /* See references.c and related.c. */
    struct ks_sql_references needs, provides;
    bool is_related; /* foreign keys decide the rounds of its rows */
    uint32_t order;  /* of its step in a round, if so */

    /* See families.c. */
    const int *root_cells;
    size_t root_count;
    bool leaves_family; /* a row may cascade to one that another family needs */
};

/* `live` has traits, and every column of the write. */
struct ks_sql_kind *ks_sql_kind(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                const struct ks_write *write, const struct ks_live_table *live,
                                const bool *unchanged, const bool *guarded);

/* `live` is NULL for a table that kspec is yet to create. */
enum ks_sql_method ks_sql_method(const struct ks_sql_dialect *dialect, const struct ks_write *write,
                                 const struct ks_live_table *live);

/* Does it look its rows' keys up, to learn which are not stored? */
static inline bool ks_sql_looks_up(enum ks_sql_method method)
{
    return method == KS_SQL_INSERT_ABSENT || method == KS_SQL_UPDATE_OR_INSERT ||
           method == KS_SQL_UPDATE;
}

/* A column that a KS_NARROWED write lacks, and that no new row can do without; or NULL. */
const char *ks_sql_lacked_column(const struct ks_write *write, const struct ks_live_table *live);

/* May some of its rows lack this cell, and others have it? */
static inline bool ks_sql_cell_varies(const struct ks_write *write, int cell)
{
    return write->partial == KS_PARTIAL && cell >= write->key_count && cell != write->newer_by;
}

static inline bool ks_sql_inserts(const struct ks_sql_kind *kind)
{
    return kind->method < KS_SQL_UPDATE;
}

static inline bool ks_sql_updates(const struct ks_sql_kind *kind)
{
    return kind->method >= KS_SQL_UPSERT && kind->method <= KS_SQL_UPDATE;
}

static inline bool ks_sql_removes(const struct ks_sql_kind *kind)
{
    return kind->method > KS_SQL_UPDATE;
}

static inline const struct ks_sql_traits *ks_sql_traits(const struct ks_live_table *live)
{
    return live->detail;
}

static inline bool ks_sql_may_be_parent(const struct ks_live_table *live)
{
    return ks_sql_traits(live)->referenced || ks_sql_traits(live)->may_be_referenced;
}

static inline const struct ks_sql_column_traits *
ks_sql_column_traits(const struct ks_live_table *live, const struct ks_live_column *column)
{
    return &ks_sql_traits(live)->columns[column - live->columns.items];
}

/* Do its new rows draw from a sequence, which records their order? */
bool ks_sql_draws_from_sequence(const struct ks_sql_kind *kind);

/* Gives up all reordering and dropping of its rows, as they have to keep the records' order. */
void ks_sql_keep_order(struct ks_sql_kind *kind);

/* Can we tell which of two rows is newer, and is the winner's version the one that is stored? */
bool ks_sql_versions_compare(const struct ks_sql_kind *kind);

/* Of two such versions. NULL is oldest. */
bool ks_sql_is_newer(const struct ks_sql_kind *kind, struct ks_sql_cell a, struct ks_sql_cell b);

/* The cells of these columns; NULL unless each has a value that can be compared here. */
const int *ks_sql_comparable_cells(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                   const struct ks_strings *columns);

/* Do equal values of these two cells give the same bytes to ks_sql_hash_cells? */
bool ks_sql_cells_compare(const struct ks_sql_kind *a, int a_cell, const struct ks_sql_kind *b,
                          int b_cell);

/* Replaces `text` with bytes that are the same whenever the salt is, and the server calls these
 * cells of the row equal; and hashes them. Returns false if one is NULL, and so equal to none. */
bool ks_sql_hash_cells(struct ks_buffer *text, uint64_t salt, const struct ks_sql_kind *kind,
                       const struct ks_sql_cell *row, const int *cells, size_t count,
                       uint64_t *hash);

/* The same for the parent that the row in kind->cells names. */
static inline bool ks_sql_hash_parent(struct ks_buffer *text, const struct ks_sql_kind *kind,
                                      const struct ks_sql_reference *end, uint64_t *hash)
{
    return ks_sql_hash_cells(text, end->key->number, kind, kind->cells, end->cells,
                             end->key->columns->count, hash);
}

/* Why a row is refused that leaves a value out, when its key is not stored; and one whose guarded
 * cell would replace a value. */
const char *ks_sql_missing_row(struct ks_arena *arena, const struct ks_sql_kind *kind);
const char *ks_sql_guard_refusal(struct ks_arena *arena, const struct ks_sql_kind *kind, int cell);
