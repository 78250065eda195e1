/* Where a worker's records come from: Kafka, an input, or the dead-letter table. */
#pragma once

#include "runtime/run/pending.h"
#include "runtime/sink/sink.h"

struct ks_kafka;
struct ks_partitions;

enum ks_supply {
    KS_SUPPLY_ENTRY,
    KS_SUPPLY_DRY,  /* for now */
    KS_SUPPLY_SLOW, /* none this time, and the next call may block */
    KS_SUPPLY_END,
};

struct ks_feed {
    /* The arrival's message is valid until the next call. */
    enum ks_status (*next)(struct ks_feed *feed, struct ks_arrival *arrival, enum ks_supply *supply,
                           struct ks_error *error);
    void (*close)(struct ks_feed *feed);

    /* NULL for a feed without positions, which cannot go back, so that any outage ends its run. */
    const struct ks_feed_positions *positions;

    /* Of a feed from Kafka; else NULL. */
    const struct ks_partitions *partitions;
    struct ks_kafka *kafka;

    /* Optional, for a feed that keeps its source's transactions whole. Of the first `count` entries
     * that are not written yet, gives the most that make a good batch. If that is none, they can
     * still be written, and `writing` has the sink's transaction stay open. */
    size_t (*whole)(const struct ks_feed *feed, size_t count);

    /* Until `rewind`: what was written last is not committed. The sink would undo it for any call
     * but the next write. */
    bool is_open;

    size_t batch_room; /* the most for a batch, if the feed itself holds records; else 0 */
};

/* "Idle" means that no entry of the feed's is in a batch, and that the sink is free. */
struct ks_feed_positions {
    /* Called often, whatever else goes on. Returns whether the feed wants `resume`. */
    bool (*attend)(struct ks_feed *feed, bool idle);

    /* Whether the group is waiting for that `resume`. */
    bool (*rebalancing)(const struct ks_feed *feed);

    /* When idle: takes new partitions over, goes back after `rewind`, and checks on the rest. */
    enum ks_status (*resume)(struct ks_feed *feed, struct ks_sink *sink, struct ks_error *error);

    /* Entries were thrown away, or may not have been written. */
    void (*rewind)(struct ks_feed *feed);

    /* Before each attempt to write a batch, and after the one that succeeds. */
    void (*writing)(struct ks_feed *feed, struct ks_pending *pending);
    void (*written)(struct ks_feed *feed, struct ks_pending *pending);
};

/* Each sets *feed, which has to be closed even after a failure. `wake` is the worker's eventfd. */
enum ks_status ks_kafka_feed_open(struct ks_run *run, int wake, struct ks_feed **feed,
                                  struct ks_error *error);
enum ks_status ks_letter_feed_open(struct ks_run *run, struct ks_feed **feed,
                                   struct ks_error *error);
struct ks_feed *ks_input_feed_open(struct ks_input *input);
