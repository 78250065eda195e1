#include "runtime/source/reread.h"

#include <poll.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/source/topics.h"

enum {
    NEAR = 10000, /* reading on past this many records takes less time than a seek */
    WAIT = 1,
};

static bool is_just_ahead(const struct ks_rereader *reader, const struct ks_message *wanted)
{
    const rd_kafka_topic_partition_t *place = reader->place ? reader->place->elems : NULL;
    return place && place->partition == wanted->partition &&
           strcmp(place->topic, wanted->topic) == 0 && wanted->offset >= place->offset &&
           wanted->offset - place->offset < NEAR;
}

static rd_kafka_topic_partition_list_t *place_at(const struct ks_message *wanted, int64_t offset)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, wanted->topic, wanted->partition)->offset = offset;
    return list;
}

static enum ks_status look_up(struct ks_kafka *kafka, const struct ks_message *wanted, int64_t edge,
                              int64_t *offset, struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = place_at(wanted, edge);
    enum ks_status status = ks_kafka_look_up(kafka, list, error);
    *offset = list->elems[0].offset;
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static enum ks_status is_in_log(struct ks_kafka *kafka, const struct ks_message *wanted, bool *out,
                                struct ks_error *error)
{
    const char *name = wanted->topic;
    struct ks_topics topic = {.names = {.items = &name, .count = 1}};
    struct ks_arena arena = {0};
    struct ks_cluster cluster;
    enum ks_status status = ks_topics_describe(&topic, kafka, &arena, &cluster, error);
    *out = status == KS_OK && wanted->partition < cluster.topics.items[0].partitions;
    ks_arena_free(&arena);
    if (!*out)
        return status == KS_FAULT ? KS_OK : status;

    int64_t start, end;
    KS_TRY(look_up(kafka, wanted, RD_KAFKA_OFFSET_BEGINNING, &start, error));
    KS_TRY(look_up(kafka, wanted, RD_KAFKA_OFFSET_END, &end, error));
    *out = start <= wanted->offset && wanted->offset < end;
    return KS_OK;
}

static void forget_place(struct ks_rereader *reader)
{
    if (reader->place)
        rd_kafka_topic_partition_list_destroy(reader->place);
    reader->place = NULL;
}

/* Leaves the reader without a place if the offset is outside the log. */
static enum ks_status seek(struct ks_rereader *reader, const struct ks_message *wanted,
                           struct ks_error *error)
{
    struct ks_consumer *consumer = &reader->consumer;
    if (!consumer->kafka.rk) {
        KS_TRY(ks_consumer_open(consumer, reader->settings, reader->group, -1, error));
        KS_TRY(ks_kafka_reach(&consumer->kafka, error));
    }
    forget_place(reader);
    bool in_log;
    KS_TRY(is_in_log(&consumer->kafka, wanted, &in_log, error));
    if (!in_log)
        return KS_OK;
    reader->place = place_at(wanted, wanted->offset);
    /* Within one partition, a seek is enough. */
    if (!rd_kafka_topic_partition_list_find(consumer->assigned, wanted->topic, wanted->partition)) {
        ks_consumer_withdraw(consumer);
        ks_consumer_offer(consumer, rd_kafka_topic_partition_list_copy(reader->place));
    }
    return ks_consumer_start(consumer, reader->place, error);
}

/* Stops at the wanted offset or the first after it, or at the end of the log. */
static enum ks_status read_up_to(struct ks_rereader *reader, const struct ks_message *wanted,
                                 struct ks_error *error)
{
    const struct ks_fetched *fetched = &reader->consumer.inbox.fetched;
    const struct ks_message *message = &fetched->message;
    for (int64_t heard = ks_now_millis(); ks_now_millis() - heard < KS_KAFKA_TIMEOUT;) {
        KS_TRY(ks_inbox_next(&reader->consumer.inbox, error));
        if (!message->topic) {
            poll(NULL, 0, WAIT);
            continue;
        }
        heard = ks_now_millis();
        reader->place->elems[0].offset = message->offset + fetched->is_record;
        if (!fetched->is_record || message->offset >= wanted->offset)
            return KS_OK;
    }
    return ks_kafka_fail(&reader->consumer.kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, error,
                         "read topic %s", wanted->topic);
}

enum ks_status ks_reread_offset(struct ks_rereader *reader, const char *topic, int32_t partition,
                                int64_t offset, const struct ks_message **out,
                                struct ks_error *error)
{
    const struct ks_fetched *fetched = &reader->consumer.inbox.fetched;
    const struct ks_message wanted = {.topic = topic, .partition = partition, .offset = offset};
    if (!is_just_ahead(reader, &wanted))
        KS_TRY(seek(reader, &wanted, error));
    enum ks_status status = reader->place ? read_up_to(reader, &wanted, error) : KS_OK;
    if (status != KS_OK)
        forget_place(reader);
    bool is_there = reader->place && fetched->is_record && fetched->message.offset == offset;
    *out = is_there ? &fetched->message : NULL;
    return status;
}

/* The timestamp tells the record from one at its offset in a later topic of the same name. */
enum ks_status ks_reread(struct ks_rereader *reader, struct ks_message *message,
                         struct ks_error *error)
{
    const struct ks_message *found;
    KS_TRY(ks_reread_offset(reader, message->topic, message->partition, message->offset, &found,
                            error));
    if (found && found->timestamp.null == message->timestamp.null &&
        (found->timestamp.null || found->timestamp.i == message->timestamp.i)) {
        int64_t letter = message->letter;
        *message = *found;
        message->letter = letter;
    } else {
        message->bad_cause = "the letter holds only its coordinates, and Kafka no longer has it";
    }
    return KS_OK;
}

void ks_rereader_close(struct ks_rereader *reader)
{
    forget_place(reader);
    ks_consumer_close(&reader->consumer);
}
