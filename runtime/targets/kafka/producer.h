/* The sink's connection: a producer, and the transaction that it may have open. */
#pragma once

#include "runtime/base/wait.h"
#include "runtime/sink/batch.h"
#include "runtime/source/kafka.h"
#include "runtime/targets/kafka/row.h"

/* Why a broker will never take the set that a message was in. */
enum ks_objection {
    KS_TOO_LARGE,
    KS_UNTIMELY,
    KS_INVALID,
};

struct ks_refusal {
    size_t row;
    enum ks_objection objection;
};

/* Zeroed, it is closed. */
struct ks_producer {
    struct ks_kafka kafka; /* first, for the callbacks */
    bool is_transactional, compresses;
    size_t set_bytes;       /* a larger message travels alone */
    size_t largest_message; /* message.max.bytes */

    const char *doing; /* in the call that blocks, or last did */
    struct ks_wait wait;

    size_t first_undelivered; /* a row, once there is a failure */
    KS_LIST(struct ks_refusal) refusals;
    struct ks_arena arena;

    /* Of the first message that was not delivered. */
    rd_kafka_resp_err_t failure;
    char failed_topic[256];
};

/* With a `transactional_id`, it ends whatever transaction an earlier holder of that left open.
 * `set_bytes` overrides the property batch.size, unless it is 0. */
enum ks_status ks_producer_open(struct ks_producer *producer, const struct ks_setting *settings,
                                const char *transactional_id, size_t set_bytes,
                                struct ks_error *error);

/* Drops what has not been sent, and aborts the transaction if it can. */
void ks_producer_close(struct ks_producer *producer);

enum ks_status ks_producer_begin(struct ks_producer *producer, struct ks_error *error);

/* Returns KS_REFUSED, for a message that exceeds `largest_message`. */
enum ks_status ks_producer_refuse_size(const char *topic, struct ks_error *error);

/* Queues a message, whose value has to stay where it is until a flush or the close. KS_REFUSED
 * concerns this message alone, unless there are `refusals`. */
enum ks_status ks_producer_send(struct ks_producer *producer, rd_kafka_topic_t *topic,
                                struct ks_kafka_row *row, size_t number, struct ks_error *error);

/* Waits until the brokers have every message. KS_REFUSED means `refusals`. */
enum ks_status ks_producer_flush(struct ks_producer *producer, struct ks_error *error);

/* Commits the messages together with the batch's offsets, unless `member` has been replaced. */
enum ks_status ks_producer_commit(struct ks_producer *producer, const struct ks_batch *batch,
                                  const rd_kafka_consumer_group_metadata_t *member,
                                  struct ks_error *error);
