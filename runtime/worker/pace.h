/* When a worker's batch is due, and how many records it may hold. */
#pragma once

#include "runtime/run/pending.h"

struct ks_pace {
    const struct ks_run *run;
    size_t records;    /* the most in a batch, for now */
    int64_t submitted; /* when the last write began */

    /* While `records` is less than the spec's. */
    double size;   /* the same, unrounded */
    double budget; /* the milliseconds that a write should take */
    double stride; /* the most that one write may add, as a share of the size */

    int failures; /* of writes, in a row */
    bool has_named_record;
};

void ks_pace_open(struct ks_pace *pace, const struct ks_run *run);

/* For how many more milliseconds a batch that is not full is kept from an idle writer. `is_dry`
 * means that no more records are at hand. */
int64_t ks_pace_hold(const struct ks_pace *pace, const struct ks_pending *filling, bool is_dry);

/* After a write that took `millis`. */
void ks_pace_written(struct ks_pace *pace, const struct ks_pending *pending, int64_t millis);

/* After one that ended in KS_OUTAGE. Returns whether it looks like a timeout or deadlock that a
 * smaller batch could escape, so that there is no point in waiting. */
bool ks_pace_failed(struct ks_pace *pace, const struct ks_pending *pending, int64_t millis);
