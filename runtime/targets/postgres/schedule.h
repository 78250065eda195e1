/* Turns rows into as few statements as can be told from writing them one by one. */
#pragma once

#include "runtime/base/sort.h"
#include "runtime/sink/batch.h"
#include "runtime/targets/postgres/shape.h"

/* A row of the batch. */
struct ks_pg_row {
    struct ks_pg_shape *shape;
    const ks_u8 *bytes;
    uint32_t size;

    /* Of an update, in the last steps that it was in. */
    uint32_t overrules : 31; /* how many updates of its key were left out for it */
    uint32_t unmatched : 1;  /* the server did not find its key, which goes for those too */

    const char *refusal; /* set once it is known to be refused: it is then in no step */
};

/* Rows that go to the server together, in this order. */
struct ks_pg_step {
    const struct ks_pg_shape *shape;
    struct ks_pg_row **rows;
    size_t count;
    bool vet; /* they are overwritten later, and only have to be valid */
};

struct ks_pg_steps {
    struct ks_pg_step *items;
    size_t count, capacity;
};

struct ks_pg_schedule {
    struct ks_arena *arena;
    struct ks_pg_row *rows; /* in the batch's order */
    KS_LIST(struct ks_pg_shape *) shapes;
    KS_LIST(const struct ks_live_table *) tables;
    bool has_updates;

    /* For each row, unless the batch is one statement: see series.h. */
    struct ks_ranked *places;
    struct ks_pg_key **keys;

    /* Reused by each call of ks_pg_steps. */
    struct ks_pg_row **order;
    struct ks_pg_steps steps;
    int windows; /* counts those calls */
};

struct ks_pg_schedule ks_pg_schedule(struct ks_arena *arena, const struct ks_batch *batch);

/* The steps for the rows from `start` up to `end`. They succeed only if every row would have,
 * and with the same result; they may fail where none would, unless there is only one. */
const struct ks_pg_steps *ks_pg_steps(struct ks_pg_schedule *schedule, size_t start, size_t end);

/* Once the last steps have succeeded: how many of their updates matched no row. */
size_t ks_pg_unmatched(const struct ks_pg_schedule *schedule);
