/* Kafka's two group protocols. Under the classic one, every member hears of every rebalance. Under
 * `consumer`, only those hear whose partitions change, and one that starts with none never does.
 * kspec relies on hearing, so it takes a new member epoch for an assignment of nothing more. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>
#include <stdint.h>

/* For the value of group.protocol, which may be NULL. */
bool ks_is_consumer_protocol(const char *value);

/* librdkafka refuses these properties under `consumer`, where the brokers decide. */
bool ks_is_classic_property(const char *name);

/* Zeroed, it has heard of no epoch. */
struct ks_epoch_watch {
    int32_t heard, seen;
    int64_t looked_at;
};

/* An assignment has come. */
void ks_epoch_heard(struct ks_epoch_watch *watch, rd_kafka_t *rk);

/* Is the member in an epoch that has brought no assignment, and has had time to? */
bool ks_epoch_is_unheard(struct ks_epoch_watch *watch, rd_kafka_t *rk);
