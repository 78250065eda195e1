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

/* Sets *out to whichever record has that offset, or to NULL. It lasts until the next call. */
enum ks_status ks_reread_offset(struct ks_rereader *reader, const char *topic, int32_t partition,
                                int64_t offset, const struct ks_message **out,
                                struct ks_error *error);

void ks_rereader_close(struct ks_rereader *reader);
