/* What the spec's `errors` does with one worker's bad records. */
#pragma once

#include "runtime/letters/letter_topic.h"

struct ks_bad_records {
    struct ks_run *run;
    struct ks_letter_topic topic;
    int64_t consecutive;              /* at the end of the last committed batch */
    int64_t consecutive_settled;      /* and of the one being written */
    int64_t uncommitted[KS_OUTCOMES]; /* of the batches that are left open */
    size_t refused;                   /* the entry at which the sink gave up with KS_REFUSED */
};

enum ks_status ks_bad_records_open(struct ks_bad_records *bad, struct ks_run *run, int worker,
                                   struct ks_error *error);
void ks_bad_records_close(struct ks_bad_records *bad);

/* Sets a batch's callbacks. */
void ks_bad_records_watch(struct ks_bad_records *bad, struct ks_pending *pending);

/* Counts the records of a batch that is written, once it is committed, and reports the bad ones. */
void ks_bad_records_committed(struct ks_bad_records *bad, const struct ks_pending *pending);

/* The fault with which a bad record stops the program. */
enum ks_status ks_bad_record_stop(const struct ks_entry *entry, struct ks_error *error);
