/* Tells a partition that is held up from one that has nothing new. A consumer is silent on both. */
#pragma once

#include "runtime/feeds/feed.h"
#include "runtime/source/probe.h"

/* Zeroed, it has noticed nothing. */
struct ks_stalls {
    int64_t looked, probed;
    struct ks_probe probe;

    struct ks_wait transaction;
    int64_t held_since; /* the `at_end_since` of the partition that this wait is about */
};

/* Called often, with a feed from Kafka. `is_dry` means that it had no record when last asked. */
void ks_stalls_watch(struct ks_stalls *stalls, const struct ks_run *run, const struct ks_feed *feed,
                     bool is_dry);

/* Before the feed is closed. */
void ks_stalls_close(struct ks_stalls *stalls);
