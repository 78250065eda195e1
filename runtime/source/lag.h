/* How far each of this copy's partitions is behind. A consumer hears of a partition's end only
 * when it fetches, which it does not while the sink is down, so a client of its own asks. */
#pragma once

#include <pthread.h>

#include "runtime/abi/record.h"
#include "runtime/source/kafka.h"

struct ks_lag_share {
    const void *reader;
    rd_kafka_topic_partition_list_t *written;
};

struct ks_lag {
    struct ks_kafka kafka;

    pthread_mutex_t lock; /* for the rest */
    KS_LIST(struct ks_lag_share) shares;
    rd_kafka_topic_partition_list_t *behind; /* each `offset` is a lag */
    struct ks_arena arena;
};

/* Opens a client for which a partition ends at its high watermark. For the others it ends at the
 * first transaction that is still open. */
enum ks_status ks_lag_client_open(struct ks_kafka *kafka, const struct ks_setting *settings,
                                  struct ks_error *error);

/* The high watermark that came with the consumer's last fetch; negative before the first. */
int64_t ks_lag_last_known_end(const struct ks_kafka *consumer, const char *topic,
                              int32_t partition);

/* It has to be closed even after a failure. */
enum ks_status ks_lag_open(struct ks_lag *lag, const struct ks_setting *settings,
                           struct ks_error *error);
void ks_lag_close(struct ks_lag *lag);

/* Replaces the partitions that `reader` holds, with how far it has written each. Takes the list. */
void ks_lag_note(struct ks_lag *lag, const void *reader, rd_kafka_topic_partition_list_t *written);

/* Asks the brokers, briefly. A partition has no lag while they do not answer for it. */
void ks_lag_measure(struct ks_lag *lag);

/* Appends a sample of the metric `name` for each partition. */
void ks_lag_print(struct ks_lag *lag, const char *name, struct ks_buffer *out);
