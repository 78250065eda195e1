/* How runtime.memory is shared out: evenly among the workers, and within each among what it holds.
 */
#pragma once

#include <stddef.h>

#include "runtime/base/settings.h"

/* The bytes for each of so many workers. */
struct ks_budget {
    int workers;
    size_t prefetch; /* what has been asked of Kafka, and is not yet in a batch */
    size_t records;  /* its batches, the writer's work on one, and the rows that it remembers */
    size_t batch;    /* the most for one of those batches */
};

/* Reads runtime.memory and runtime.batch.bytes. The sink's `cache` comes out of the usual batch. A
 * failure is left in `settings`. */
struct ks_budget ks_budget_plan(struct ks_settings *settings, int workers, size_t cache);

/* What to do if that total cannot hold so many workers; otherwise NULL. */
const char *ks_budget_shortfall(struct ks_arena *arena, size_t total, int workers);

/* A worker fills one batch while another is written, and the sink may copy that one and sort it. */
#define KS_BATCHES_HELD 5

/* The most that a worker may spend on remembering more rows than usual. */
static inline size_t ks_budget_for_ordering(const struct ks_budget *budget)
{
    return budget->records / 2;
}

/* The most for a batch, in a worker that spends that much on it. */
static inline size_t ks_budget_for_batch(const struct ks_budget *budget, size_t ordering)
{
    size_t left = (budget->records - ordering) / KS_BATCHES_HELD;
    return left < budget->batch ? left : budget->batch;
}

/* Keeps malloc from holding on to more than the budget has room for. Call it before any thread
 * starts. */
void ks_budget_tune_malloc(const struct ks_budget *budget);

/* Returns to the system what has been freed. */
void ks_budget_give_back(void);
