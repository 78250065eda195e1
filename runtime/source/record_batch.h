/* Reads the records of a Kafka record batch (message format 2), once librdkafka has checked it and
 * they are decompressed. */
#pragma once

#include "runtime/source/source.h"

struct ks_record_batch {
    const ks_u8 *at, *end; /* the records that are left */
    int64_t first_offset, last_offset;
    int64_t timestamp;
    bool stamped_by_broker; /* then that is every record's, and otherwise they count from it */
};

/* Sets the message's offset, timestamp, key, value, headers and bad_cause. Key and value stay in
 * the batch. Headers go to `arena`, which is emptied for them, and their values end in a NUL.
 * Returns false if the record cannot be told from its neighbours. */
bool ks_record_batch_next(struct ks_record_batch *batch, struct ks_message *message,
                          struct ks_arena *arena);

/* After such a failure: might more bytes complete the record? */
bool ks_record_batch_is_cut_short(const struct ks_record_batch *batch);

#define KS_MALFORMED_HEADERS "its headers are malformed"
