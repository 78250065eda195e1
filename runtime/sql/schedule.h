/* Turns a batch's rows into as few steps as cannot be told from writing them one by one. */
#pragma once

#include "runtime/base/sort.h"
#include "runtime/sink/batch.h"
#include "runtime/sql/kind.h"

struct ks_sql_row {
    struct ks_sql_kind *kind;
    const ks_u8 *bytes;
    uint32_t size;

    /* Of an update, in the last steps that it was in. */
    uint32_t replaces : 28; /* how many updates of its key were dropped for it */
    uint32_t unmatched : 1; /* set by the driver: its key is not stored, and so nor is theirs */

    /* Of its refusal. */
    uint32_t is_screened : 1; /* it holds only if the rest of the window is accepted */
    uint32_t by_foreign_key : 1;
    uint32_t is_culprit : 1; /* of its record's rows, this is the one that was refused */

    const char *refusal; /* set once it is known to be refused: it is then in no step */
};

/* Rows of one kind that go to the server together, in this order. */
struct ks_sql_step {
    const struct ks_sql_kind *kind;
    struct ks_sql_row **rows;
    size_t count;
    bool only_validates; /* they are dropped, but must be refused if their values are not valid */
    bool is_minor;       /* one of several, and too short to be worth a round trip of its own */
};

struct ks_sql_steps {
    struct ks_sql_step *items;
    size_t count, capacity;
};

struct ks_sql_schedule {
    struct ks_arena *arena;
    struct ks_sql_row *rows; /* in the batch's order */
    KS_LIST(struct ks_sql_kind *) kinds;
    KS_LIST(const struct ks_live_table *) tables;
    const struct ks_batch *batch;
    bool counts_misses;
    bool updates_several; /* some record has two rows that may miss */
    bool has_families;
    size_t parent_key_count;
    bool has_dependencies; /* a row may provide a parent that another needs, or take one away */

    /* For each row, unless the batch is one step. An entry's rank is the row's conflict group, and
     * its note the number of the row's kind, perhaps with KS_SQL_DROPPABLE. So the passes seldom
     * have to look at the row itself. `keys` is set only where they cannot do with the group. */
    struct ks_ranked *entries;
    struct ks_sql_key **keys;

    /* Reused by each call of ks_sql_steps. */
    struct ks_sql_row **order;
    struct ks_sql_steps steps;
    int passes; /* counts the passes of all those calls */
};

enum {
    KS_SQL_DROPPABLE = 1 << 30 /* the server would accept the row, if its values are valid */
};

/* What a pass over a conflict group has seen of one key. */
struct ks_sql_key {
    struct ks_ranked *entry; /* of the last row that it kept */
    int step;                /* the pass's step at that time */
    int pass;
};

struct ks_sql_schedule ks_sql_schedule(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                       const struct ks_batch *batch);

/* The steps for the rows from `start` up to `end`. They succeed only if every row would have,
 * and with the same result; they may fail where none would, unless there is only one. */
const struct ks_sql_steps *ks_sql_steps(struct ks_sql_schedule *schedule, size_t start, size_t end);

/* Once the last steps have succeeded: how many of their records have an update that matched no
 * row. */
size_t ks_sql_unmatched(const struct ks_sql_schedule *schedule, size_t start, size_t end);

/* references.c: sets each kind's `needs`, `provides` and `order`. */
void ks_sql_find_references(struct ks_sql_schedule *schedule);

/* related.c: replaces each entry's group with its round and, below that, its kind's order. The
 * entries are in the order of their records. */
void ks_sql_place_related(struct ks_sql_schedule *schedule, struct ks_ranked *entries, size_t count,
                          int first_round);

/* families.c: sets `has_families`, and the second then takes the place of the one above. */
void ks_sql_find_families(struct ks_sql_schedule *schedule);
void ks_sql_place_families(struct ks_sql_schedule *schedule, struct ks_ranked *entries,
                           size_t count, int first_round);

/* groups.c: sets `entries` and `keys`. */
void ks_sql_find_groups(struct ks_sql_schedule *schedule, size_t row_count);
