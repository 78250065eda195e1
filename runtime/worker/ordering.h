/* Keeps an older record from overwriting a row that a newer one, from another partition, wrote. */
#pragma once

#include "runtime/feeds/feed.h"
#include "runtime/worker/recent_writes.h"

/* One worker's. */
struct ks_ordering {
    const struct ks_run *run;
    const struct ks_feed *feed;
    bool is_needed;    /* the sink replaces rows, and there may be several partitions */
    bool has_versions; /* sink.newer_by orders all but tombstones */

    struct ks_recent_writes recent;
    bool may_grow; /* a row's records have been seen to scatter, or have no key to hold them */

    struct ks_arena arena;
    struct ks_map partitions, tables, shapes;
    KS_LIST(struct ks_row_writer *) writers;
    unsigned generation; /* of the arena, for the targets that point into it */
};

void ks_ordering_open(struct ks_ordering *ordering, const struct ks_run *run,
                      const struct ks_feed *feed);
void ks_ordering_close(struct ks_ordering *ordering);

/* To be called whenever the feed's partitions may have changed hands. */
void ks_ordering_assigned(struct ks_ordering *ordering);

/* Takes the rows that newer ones supersede out of the last decoded record, whose rows start at
 * `first`. After a failure that record is no longer decoded. */
enum ks_status ks_ordering_apply(struct ks_ordering *ordering, struct ks_pending *pending,
                                 size_t first, struct ks_error *error);
