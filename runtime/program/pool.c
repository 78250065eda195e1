#include "runtime/program/pool.h"

#include <inttypes.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/thread.h"
#include "runtime/program/pages.h"
#include "runtime/source/lag.h"
#include "runtime/worker/worker.h"

enum {
    PROGRESS_INTERVAL = 500,
    LAG_INTERVAL = 1000,
};

struct pool {
    struct ks_run *run;
    atomic_int working;
    int wake; /* an eventfd, signalled when a worker ends */

    _Atomic enum ks_status status;
    struct ks_error *error; /* written by whoever sets the status */
};

struct member {
    struct pool *pool;
    struct ks_worker *worker;
    pthread_t thread;
};

static void *work(void *argument)
{
    struct member *member = argument;
    struct pool *pool = member->pool;
    struct ks_error error;
    enum ks_status none = KS_OK, status = ks_worker_run(member->worker, &error);
    if (status != KS_OK && atomic_compare_exchange_strong(&pool->status, &none, status))
        *pool->error = error;
    ks_run_stop(pool->run);
    ks_worker_close(member->worker);
    pool->working--;
    eventfd_write(pool->wake, 1);
    return NULL;
}

static int64_t count_records(const struct ks_run *run)
{
    int64_t records = 0;
    for (int i = 0; i < KS_OUTCOMES; i++)
        records += run->outcomes[i];
    return records;
}

/* As "1000 records: 990 written, 10 bad". */
static const char *tally(const struct ks_run *run, struct ks_buffer *text)
{
    const char *const names[] = {
        [KS_OUTCOME_WRITTEN] = run->options.dry_run ? "printed" : "written",
        [KS_OUTCOME_UNMATCHED] = "unmatched",
        [KS_OUTCOME_FILTERED] = "filtered out",
        [KS_OUTCOME_TOMBSTONE] = "skipped as tombstones",
        [KS_OUTCOME_SUPERSEDED] = "superseded",
        [KS_OUTCOME_BAD] = "bad",
    };
    int64_t records = count_records(run);
    text->at = text->start;
    ks_printf(text, "%" PRId64 " record%s", records, records == 1 ? "" : "s");
    for (int i = 0; i < KS_OUTCOMES; i++)
        if (!i || run->outcomes[i])
            ks_printf(text, "%s %" PRId64 " %s", i ? "," : ":", (int64_t)run->outcomes[i],
                      names[i]);
    return ks_buffer_text(text);
}

/* A call that cannot be cancelled must not keep another worker's failure from being told. Leaving
 * it behind is as safe as any crash. */
static void limit_failure(const struct pool *pool, int64_t *failed_at)
{
    if (pool->status == KS_OK)
        return;
    if (!*failed_at)
        *failed_at = ks_now_millis();
    if (ks_now_millis() - *failed_at < KS_SECONDS_TO_STOP * 1000L)
        return;
    ks_progress_end();
    ks_log(KS_ERROR, "%s", pool->error->text);
    _exit(ks_exit_for(pool->status));
}

static void watch(struct pool *pool)
{
    struct ks_run *run = pool->run;
    struct ks_buffer text = {0};
    int64_t start = ks_now_millis(), shown_at = start, shown = 0, measured_at = start;
    int64_t failed_at = 0;
    while (pool->working) {
        limit_failure(pool, &failed_at);
        ks_run_sleep(run, pool->wake, PROGRESS_INTERVAL);
        if (run->metrics->lag && !run->stopping && ks_now_millis() - measured_at >= LAG_INTERVAL) {
            ks_lag_measure(run->metrics->lag);
            measured_at = ks_now_millis();
        }
        int64_t now = ks_now_millis(), records = count_records(run);
        if (now - shown_at < PROGRESS_INTERVAL)
            continue;
        ks_progress("%s; %" PRId64 " records/s", tally(run, &text),
                    (records - shown) * 1000 / (now - shown_at));
        shown_at = now;
        shown = records;
    }
    ks_progress_end();
    ks_log(KS_INFO, "%s, in %.1f s", tally(run, &text), (double)(ks_now_millis() - start) / 1000);
    ks_buffer_free(&text);
}

enum ks_status ks_pool_run(struct ks_run *run, struct ks_error *error)
{
    KS_TRY(ks_pages_serve(run, error));
    struct member *members = ks_new_array(&run->arena, struct member, run->workers);
    for (int i = 0; i < run->workers; i++) {
        enum ks_status status = ks_worker_open(run, i, &members[i].worker, error);
        if (status != KS_OK) {
            for (; i >= 0; i--)
                ks_worker_close(members[i].worker);
            return status;
        }
    }

    struct pool pool = {.run = run,
                        .working = run->workers,
                        .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                        .error = error};
    for (int i = 0; i < run->workers; i++) {
        members[i].pool = &pool;
        ks_thread_start(&members[i].thread, "kspec-worker", work, &members[i]);
    }
    run->metrics->started = true;
    watch(&pool);
    for (int i = 0; i < run->workers; i++)
        pthread_join(members[i].thread, NULL);
    close(pool.wake);
    return pool.status;
}
