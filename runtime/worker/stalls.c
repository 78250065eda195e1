#include "runtime/worker/stalls.h"

#include <inttypes.h>

#include "runtime/base/clock.h"
#include "runtime/offsets/partitions.h"
#include "runtime/source/lag.h"

enum {
    LOOK_INTERVAL = 500,
    PROBE_INTERVAL = 10000,
};

/* A consumer reads only up to the first open transaction, and is told that this is the end. The
 * high watermark then lies beyond it. */
static bool is_held(const struct ks_partition *partition, const struct ks_kafka *kafka)
{
    const struct ks_position *place = &partition->position;
    return partition->owned && partition->at_end_since &&
           ks_lag_last_known_end(kafka, place->topic, place->partition) > partition->taken;
}

/* There is one wait for all partitions. It stays with the one that it began with, and a producer
 * that is merely busy ends it at each commit. */
static void watch_transactions(struct ks_stalls *stalls, const struct ks_feed *feed, bool is_dry)
{
    const struct ks_partition *oldest = NULL, *watched = NULL;
    size_t count = 0;
    ks_each(partition, feed->partitions) {
        if (!is_held(partition, feed->kafka))
            continue;
        count++;
        if (!oldest || partition->at_end_since < oldest->at_end_since)
            oldest = partition;
        if (!watched && partition->at_end_since == stalls->held_since)
            watched = partition;
    }
    if (!watched) {
        ks_wait_end(&stalls->transaction);
        watched = is_dry ? oldest : NULL; /* otherwise its records may only be waiting their turn */
    }
    stalls->held_since = watched ? watched->at_end_since : 0;
    if (watched)
        ks_wait_note(&stalls->transaction, KS_WAIT_RECORDS,
                     "a producer to end its transaction in topic %s, partition %d, which holds "
                     "back the offsets from %" PRId64 "%s",
                     watched->position.topic, watched->position.partition, watched->taken,
                     count > 1 ? "; other partitions are held back too" : "");
}

static void watch_leaders(struct ks_stalls *stalls, const struct ks_run *run,
                          const struct ks_feed *feed, int64_t now)
{
    struct ks_probe *probe = &stalls->probe;
    if (probe->is_asking || (!probe->wait.is_waiting && now - stalls->probed < PROBE_INTERVAL))
        return;
    stalls->probed = now;
    rd_kafka_topic_partition_list_t *owned = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, feed->partitions)
        if (partition->owned)
            ks_position_list(&partition->position, owned);
    if (owned->cnt && !run->metrics->in_outage && !run->stopping) { /* an outage has been told */
        ks_probe_start(probe, feed->kafka, owned);
    } else {
        rd_kafka_topic_partition_list_destroy(owned);
        ks_probe_end(probe);
    }
}

void ks_stalls_watch(struct ks_stalls *stalls, const struct ks_run *run, const struct ks_feed *feed,
                     bool is_dry)
{
    int64_t now = ks_now_millis();
    if (!stalls->looked)
        stalls->probed = now;
    if (now - stalls->looked < LOOK_INTERVAL)
        return;
    stalls->looked = now;
    if (!run->bounded) /* for which an open transaction is the end */
        watch_transactions(stalls, feed, is_dry);
    watch_leaders(stalls, run, feed, now);
}

void ks_stalls_close(struct ks_stalls *stalls)
{
    ks_probe_end(&stalls->probe);
    ks_wait_end(&stalls->transaction);
}
