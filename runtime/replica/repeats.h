/* Where records are passed straight on, an event that a connector sends again does no harm to a
 * table with a key. One without would get its row twice, so there the repeats are dropped. That
 * needs no other topic, but the whole of this one: a repeat may go to any of its partitions. */
#pragma once

#include "runtime/replica/merge.h"

/* Zeroed but for the first member, it is ready. */
struct ks_repeats {
    struct ks_queues *queues; /* for their way to read events */
    struct ks_watched *items; /* one for each of the feed's partitions, in their order */
    size_t count;
};

/* For the partitions that the feed has just claimed. */
void ks_repeats_start(struct ks_repeats *repeats);
void ks_repeats_clear(struct ks_repeats *repeats);

/* Turns a repeat into a step forward. */
enum ks_status ks_repeats_drop(struct ks_repeats *repeats, struct ks_arrival *arrival,
                               struct ks_error *error);

/* Puts the progress as of the batch's end in the partitions' notes, until ks_repeats_unnote. */
void ks_repeats_note(struct ks_repeats *repeats, struct ks_pending *pending);
void ks_repeats_unnote(struct ks_repeats *repeats);

/* Returns how many repeats the batch has passed. */
int64_t ks_repeats_written(struct ks_repeats *repeats);
