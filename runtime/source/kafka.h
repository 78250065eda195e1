/* A librdkafka client, set up from source.brokers and source.properties. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"

/* How long one request to the brokers may take. */
#define KS_KAFKA_TIMEOUT 10000

struct ks_kafka_role {
    rd_kafka_type_t type;
    const struct ks_setting *defaults; /* source.properties may change these */
    const struct ks_setting *fixed;    /* but not these, on which the guarantees rest */
    void (*add_callbacks)(rd_kafka_conf_t *conf);

    /* sink.properties are added to the source's; with sink.brokers, they stand alone. */
    bool is_sink;
};

/* Callbacks receive this as their opaque pointer, so it must not move. */
struct ks_kafka {
    rd_kafka_t *rk;
    bool has_consumer_protocol; /* see group_protocol.h */
    char brokers[256];
    int32_t broker; /* one that was up when they last answered */
    int broker_count;

    const struct ks_setting *settings;
    const char *options[2]; /* those that give its properties, or NULL; the last has the say */
    struct ks_oauth *oauth;
    bool is_msk;           /* its mechanism is AWS_MSK_IAM */
    int64_t renewed_until; /* until then, a refused login may be the last password's */

    /* What the client has reported since the brokers last answered. */
    bool all_down, refused;
    bool put_off; /* a broker has turned a login away only for now */
    char problem[512];
};

/* Waits for nothing. A NULL role gives a client that only asks questions. */
enum ks_status ks_kafka_open(struct ks_kafka *kafka, const struct ks_setting *settings,
                             const struct ks_kafka_role *role, struct ks_error *error);
void ks_kafka_close(struct ks_kafka *kafka);

/* A property as the spec gives it now, with its variables resolved; NULL if absent or empty. */
const char *ks_kafka_given(const struct ks_kafka *kafka, struct ks_settings *settings,
                           const char *name);

/* A numeric property, as librdkafka has it. */
int64_t ks_kafka_number(const rd_kafka_conf_t *conf, const char *name);

/* Waits for a broker to answer, but not for long once they have all refused. */
enum ks_status ks_kafka_reach(struct ks_kafka *kafka, struct ks_error *error);

/* Classes an error code, and words it: "Kafka at <brokers>: cannot <doing>: <why>". */
enum ks_status ks_kafka_fail(const struct ks_kafka *kafka, rd_kafka_resp_err_t code,
                             struct ks_error *error, const char *doing, ...)
    __attribute__((format(printf, 4, 5)));

/* Replaces each time in `list`, or RD_KAFKA_OFFSET_BEGINNING or _END, with its offset. A time
 * after the last record gives RD_KAFKA_OFFSET_END. */
enum ks_status ks_kafka_look_up(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                struct ks_error *error);

/* Does the partition's log hold nothing? */
enum ks_status ks_kafka_is_empty(struct ks_kafka *kafka, const char *topic, int32_t partition,
                                 bool *is_empty, struct ks_error *error);

/* Fills in the offsets of the client's group; negative where it has none. */
enum ks_status ks_kafka_committed(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                  struct ks_error *error);

/* Commits them, and waits for the answer. */
enum ks_status ks_kafka_commit(struct ks_kafka *kafka, const rd_kafka_topic_partition_list_t *list,
                               struct ks_error *error);
