/* Two things shape batches, besides the spec's limits.
 *
 * A commit costs the sink far more than a row. So under light load a small batch waits for company,
 * until a short interval after the last write. A record that comes after a pause does not wait.
 *
 * A batch may take longer than something allows: a statement_timeout, a proxy, a Kafka transaction,
 * or the time in which it meets no deadlock. They all fail in their own words, so only the time is
 * looked at. A write that fails halves the batch, and half of its time becomes a budget. Batches
 * grow again as far as they keep to the budget, which itself grows slowly. If they fail on the way
 * back all the same, the limit is not one of time, and each later step is smaller. */
#include "runtime/worker/pace.h"

#include <inttypes.h>
#include <sys/param.h>

#include "runtime/base/clock.h"

enum {
    WORTH_A_COMMIT = 32, /* records */
    COMMIT_INTERVAL = 40,
    LONGEST_FILL = 50, /* while records keep coming */

    SLOW = 100, /* a write that fails sooner has more likely met a dead connection */
};

#define SLOWEST_GROWTH 0.01 /* for each full batch */

void ks_pace_open(struct ks_pace *pace, const struct ks_run *run)
{
    *pace = (struct ks_pace){.run = run, .records = run->batch.records, .stride = 1};
}

/* A run that ends by itself has no records to wait for. */
int64_t ks_pace_hold(const struct ks_pace *pace, const struct ks_pending *filling, bool is_dry)
{
    const struct ks_run *run = pace->run;
    int64_t now = ks_now_millis();
    if (is_dry && run->bounded)
        return 0;
    if (run->batch.lingers)
        return filling->started + run->batch.linger - now;
    if (!is_dry)
        return filling->started + LONGEST_FILL - now;
    return filling->decoded < WORTH_A_COMMIT ? pace->submitted + COMMIT_INTERVAL - now : 0;
}

void ks_pace_written(struct ks_pace *pace, const struct ks_pending *pending, int64_t millis)
{
    size_t most = pace->run->batch.records;
    pace->failures = 0;
    pace->has_named_record = false;
    if (pace->records == most || pending->decoded < pace->records)
        return;
    pace->budget += 1 + pace->budget * SLOWEST_GROWTH;
    double room = pace->budget / (double)MAX(millis, 1) - 1;
    pace->size += pace->size * MAX(MIN(room, pace->stride), 0);
    pace->records = MIN((size_t)pace->size, most);
    if (pace->records < most)
        return;
    pace->stride = 1;
    ks_log(KS_INFO, "batches are back at their full size");
}

/* Its failure may be anyone's fault, so it is never taken for a bad record. */
static void name_lone_record(struct ks_pace *pace, const struct ks_packed *record, int64_t millis)
{
    if (!record || pace->has_named_record)
        return;
    pace->has_named_record = true;
    ks_log(KS_WARN,
           "the record at topic %s, partition %d, offset %" PRId64 " fails even alone, after %.1f "
           "s; unless the sink is held up, give it longer, or pass the record with `kspec offsets "
           "--set`",
           record->rest->topic, record->rest->partition, record->offset, (double)millis / 1000);
}

bool ks_pace_failed(struct ks_pace *pace, const struct ks_pending *pending, int64_t millis)
{
    bool is_repeated = pace->failures++, is_slow = millis >= SLOW;
    if (!is_slow && !is_repeated)
        return false;
    if (!is_repeated && pending->decoded >= pace->records &&
        pace->records < pace->run->batch.records)
        pace->stride = MAX(pace->stride / 4, SLOWEST_GROWTH);
    pace->records = MAX(pending->decoded / 2, 1);
    pace->size = (double)pace->records;
    pace->budget = (double)millis / 2;
    if (is_slow && pending->decoded > 1)
        ks_log(KS_INFO, "a batch of %zu records failed after %.1f s, so the next holds at most %zu",
               pending->decoded, (double)millis / 1000, pace->records);
    else if (is_slow && is_repeated)
        name_lone_record(pace, pending->entries.items->record, millis);
    return is_slow && pending->decoded > 1;
}
