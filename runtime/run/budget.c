#include "runtime/run/budget.h"

#include <malloc.h>
#include <sys/param.h>

enum {
    MB = 1000 * 1000,
    MIB = 1 << 20,

    DEFAULT_TOTAL = 128 * MB,
    USUAL_BATCH = 14 * MIB, /* with which one worker stays under 64 MB */
    USUAL_PREFETCH = 8 * MIB,
    PREFETCH_PART = 4, /* one part in so many of a worker's share, until it is the usual */

    /* What is there before any record: code, libraries, threads and connections. */
    PROCESS_OVERHEAD = 20 * MB,
    WORKER_OVERHEAD = 1 * MB,
    LEAST_SHARE = 4 * MB, /* has room for the 2 MiB of rows that a worker always may remember */
};

static size_t total_for(size_t share, int workers)
{
    return PROCESS_OVERHEAD + (size_t)workers * (WORKER_OVERHEAD + share);
}

/* A spec that leaves the total open gets the workers and the batches that it asks for. */
static size_t default_total(size_t batch, int workers)
{
    size_t records = KS_BATCHES_HELD * batch;
    size_t share = records + MIN(records / (PREFETCH_PART - 1), USUAL_PREFETCH);
    return MAX(DEFAULT_TOTAL, total_for(MAX(share, LEAST_SHARE), workers));
}

const char *ks_budget_shortfall(struct ks_arena *arena, size_t total, int workers)
{
    size_t least = total_for(LEAST_SHARE, workers);
    return total < least
               ? ks_format(arena, "raise it to %zuMB, or lower runtime.workers", least / MB)
               : NULL;
}

struct ks_budget ks_budget_plan(struct ks_settings *settings, int workers, size_t cache)
{
    size_t batch = (size_t)ks_setting_bytes(settings, "runtime.batch.bytes");
    size_t total = (size_t)ks_setting_bytes(settings, "runtime.memory");
    if (!total)
        total = default_total(batch, workers);
    const char *help = ks_budget_shortfall(settings->arena, total, workers);
    if (settings->status == KS_OK && help)
        settings->status = ks_fail(settings->error, KS_FAULT,
                                   "runtime.memory is too small for %d workers; %s", workers, help);
    if (settings->status != KS_OK)
        return (struct ks_budget){0};

    size_t share = (total - total_for(0, workers)) / (size_t)workers;
    struct ks_budget budget = {.workers = workers,
                               .prefetch = MIN(share / PREFETCH_PART, USUAL_PREFETCH),
                               .batch = batch ? batch : USUAL_BATCH - cache};
    budget.records = share - budget.prefetch;
    budget.batch = ks_budget_for_batch(&budget, 0);
    return budget;
}

/* Left alone, glibc learns from large blocks to keep up to 64 MiB free in each thread's heap. What
 * comes and goes with every fetch should stay there, as fresh pages are slow, but no more. And few
 * threads allocate often, so they can share heaps, where one reuses what another has freed. */
void ks_budget_tune_malloc(const struct ks_budget *budget)
{
    mallopt(M_ARENA_MAX, (budget->workers + 1) / 2);
    mallopt(M_MMAP_THRESHOLD, (int)(budget->prefetch / 8 * 5));
    mallopt(M_TRIM_THRESHOLD, (int)budget->prefetch);
}

void ks_budget_give_back(void)
{
    malloc_trim(0);
}
