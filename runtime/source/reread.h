/* Reads single records again by their coordinates, outside any group. */
#pragma once

#include "runtime/source/consumer.h"

/* Zeroed but for its first two members, it is ready. It connects when it is first used, and must
 * not move from then on. */
struct ks_rereader {
    const struct ks_setting *settings;
    const char *group; /* never joined; librdkafka wants one all the same */
    struct ks_consumer consumer;
    rd_kafka_topic_partition_list_t *place; /* of the next record to come; NULL at first */
};

/* Gives `message`, which has coordinates and a timestamp, its key, value and headers, which last
 * until the next call. If Kafka has no such record, the message gets a `bad_cause` instead. */
enum ks_status ks_reread(struct ks_rereader *reader, struct ks_message *message,
                         struct ks_error *error);

void ks_rereader_close(struct ks_rereader *reader);
