#include "runtime/source/survey.h"

#include <poll.h>

#include "runtime/base/clock.h"
#include "runtime/source/consumer.h"
#include "runtime/source/packed.h"
#include "runtime/source/topics.h"

enum ks_status ks_survey_topics(const struct ks_setting *settings, struct ks_arena *arena,
                                struct ks_strings *out, struct ks_error *error)
{
    struct ks_settings reader = {.list = settings, .arena = arena, .error = error};
    struct ks_topics topics;
    struct ks_kafka kafka = {0};
    ks_topics_open(&topics, &reader);
    enum ks_status status = reader.status;
    if (status == KS_OK)
        status = ks_kafka_open(&kafka, settings, NULL, error);
    if (status == KS_OK)
        status = ks_kafka_reach(&kafka, error);
    if (status == KS_OK)
        status = ks_topics_list(&topics, &kafka, arena, out, error);
    ks_kafka_close(&kafka);
    ks_topics_close(&topics);
    return status;
}

struct sample {
    struct ks_consumer consumer;
    const char *topic;
    rd_kafka_topic_partition_list_t *starts, *ends; /* by partition */
    struct ks_arena *arena;
    struct ks_messages *out;
};

static enum ks_status find_range(struct sample *s, int count, struct ks_error *error)
{
    struct ks_kafka *kafka = &s->consumer.kafka;
    struct ks_topics topics = {.names = {.items = &s->topic, .count = 1}};
    struct ks_cluster cluster;
    enum ks_status status = ks_topics_describe(&topics, kafka, s->arena, &cluster, error);
    if (status != KS_OK)
        return status == KS_FAULT ? KS_OK : status;
    for (int i = 0; i < cluster.topics.items[0].partitions; i++) {
        rd_kafka_topic_partition_list_add(s->starts, s->topic, i)->offset =
            RD_KAFKA_OFFSET_BEGINNING;
        rd_kafka_topic_partition_list_add(s->ends, s->topic, i)->offset = RD_KAFKA_OFFSET_END;
    }
    KS_TRY(ks_kafka_look_up(kafka, s->starts, error));
    KS_TRY(ks_kafka_look_up(kafka, s->ends, error));
    for (int i = 0; i < s->starts->cnt; i++)
        if (s->starts->elems[i].offset < s->ends->elems[i].offset - count)
            s->starts->elems[i].offset = s->ends->elems[i].offset - count;
    return KS_OK;
}

static bool is_complete(const struct sample *s)
{
    for (int i = 0; i < s->starts->cnt; i++)
        if (s->starts->elems[i].offset < s->ends->elems[i].offset)
            return false;
    return true;
}

static enum ks_status read_range(struct sample *s, struct ks_error *error)
{
    ks_consumer_offer(&s->consumer, rd_kafka_topic_partition_list_copy(s->starts));
    KS_TRY(ks_consumer_start(&s->consumer, s->starts, error));
    const struct ks_fetched *fetched = &s->consumer.inbox.fetched;
    const struct ks_message *message = &fetched->message;
    int64_t heard = ks_now_millis();
    while (!is_complete(s)) {
        KS_TRY(ks_inbox_next(&s->consumer.inbox, error));
        if (!message->topic) {
            if (ks_now_millis() - heard > KS_KAFKA_TIMEOUT)
                return ks_kafka_fail(&s->consumer.kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, error,
                                     "read topic %s", s->topic);
            poll(NULL, 0, 10);
            continue;
        }
        heard = ks_now_millis();
        s->starts->elems[message->partition].offset = message->offset + fetched->is_record;
        if (fetched->is_record && message->offset < s->ends->elems[message->partition].offset)
            ks_unpack(ks_pack(s->arena, message, NULL), ks_push(s->arena, s->out, {0}));
    }
    return KS_OK;
}

enum ks_status ks_survey_messages(const struct ks_setting *settings, const char *topic, int count,
                                  struct ks_arena *arena, struct ks_messages *out,
                                  struct ks_error *error)
{
    struct sample s = {.topic = topic, .arena = arena, .out = out};
    KS_TRY(ks_consumer_open(&s.consumer, settings, "kspec-survey", -1, error));
    s.starts = rd_kafka_topic_partition_list_new(0);
    s.ends = rd_kafka_topic_partition_list_new(0);
    enum ks_status status = find_range(&s, count, error);
    if (status == KS_OK)
        status = read_range(&s, error);
    rd_kafka_topic_partition_list_destroy(s.starts);
    rd_kafka_topic_partition_list_destroy(s.ends);
    ks_consumer_close(&s.consumer);
    return status;
}
