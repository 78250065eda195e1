/* What librdkafka has fetched for a consumer, a record at a time. Nothing here waits. */
#pragma once

#include "runtime/source/decompress.h"
#include "runtime/source/kafka.h"
#include "runtime/source/record_batch.h"

enum {
    KS_INBOX_CHUNK = 512
};

/* A record, or the news that its partition has no more for now. */
struct ks_fetched {
    struct ks_message message; /* with no record, just the place: offset is the next to come */
    bool is_record;
    int32_t leader_epoch;
    const char *outside_log; /* after a failure: how the partition was found to lack its offset */
};

struct ks_inbox {
    const struct ks_kafka *kafka;
    rd_kafka_queue_t *queue;
    rd_kafka_message_t *chunk[KS_INBOX_CHUNK]; /* taken from the queue at once */
    size_t taken, count;
    int replaced_topics; /* as last reported */

    /* Of the last message taken, while that is a record batch with more to read. */
    bool in_batch, is_compressed;
    struct ks_record_batch batch; /* the records at hand */
    int64_t first_wanted;
    struct ks_decompressor decompressor;

    struct ks_fetched fetched;
    struct ks_arena headers;
};

void ks_inbox_open(struct ks_inbox *inbox, const struct ks_kafka *kafka);
void ks_inbox_close(struct ks_inbox *inbox);

/* Replaces `fetched`, whose topic is NULL when nothing has arrived. */
enum ks_status ks_inbox_next(struct ks_inbox *inbox, struct ks_error *error);

/* Forgets the chunk. */
void ks_inbox_drop(struct ks_inbox *inbox);

/* Forgets it too, but fails if it says that a partition is outside its log: records can be fetched
 * again, and that is said only once. */
enum ks_status ks_inbox_skip(struct ks_inbox *inbox, struct ks_error *error);

/* The same for the next chunk. */
enum ks_status ks_inbox_skip_more(struct ks_inbox *inbox, struct ks_error *error);
