#include "runtime/source/survey.h"

#include <poll.h>
#include <sys/param.h>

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

enum {
    MOST_SAMPLED_BYTES = 64 << 20, /* from either end of a topic */
};

struct sample {
    struct ks_consumer consumer;
    const char *topic;
    rd_kafka_topic_partition_list_t *starts, *ends; /* by partition */
    struct ks_arena *arena;
    struct ks_messages *out;
    struct quota {
        int64_t records, bytes;
    } * quotas; /* what each partition may still give */
};

static enum ks_status open_sample(struct sample *s, const struct ks_setting *settings,
                                  struct ks_error *error)
{
    KS_TRY(ks_consumer_open(&s->consumer, settings, "kspec-survey", -1, error));
    s->starts = rd_kafka_topic_partition_list_new(0);
    s->ends = rd_kafka_topic_partition_list_new(0);
    return KS_OK;
}

static void close_sample(struct sample *s)
{
    rd_kafka_topic_partition_list_destroy(s->starts);
    rd_kafka_topic_partition_list_destroy(s->ends);
    ks_consumer_close(&s->consumer);
}

static enum ks_status list_partitions(struct sample *s, struct ks_error *error)
{
    struct ks_topics topics = {.names = {.items = &s->topic, .count = 1}};
    struct ks_cluster cluster;
    KS_TRY(ks_topics_describe(&topics, &s->consumer.kafka, s->arena, &cluster, error));
    for (int i = 0; i < cluster.topics.items[0].partitions; i++) {
        rd_kafka_topic_partition_list_add(s->starts, s->topic, i)->offset =
            RD_KAFKA_OFFSET_BEGINNING;
        rd_kafka_topic_partition_list_add(s->ends, s->topic, i)->offset = RD_KAFKA_OFFSET_END;
    }
    s->quotas = ks_new_array(s->arena, struct quota, (size_t)s->starts->cnt);
    return KS_OK;
}

static enum ks_status find_range(struct sample *s, struct ks_error *error)
{
    KS_TRY(ks_kafka_look_up(&s->consumer.kafka, s->starts, error));
    KS_TRY(ks_kafka_look_up(&s->consumer.kafka, s->ends, error));
    ks_consumer_offer(&s->consumer, rd_kafka_topic_partition_list_copy(s->starts));
    return KS_OK;
}

static int64_t unread(const struct sample *s, int partition)
{
    return MAX(s->ends->elems[partition].offset - s->starts->elems[partition].offset, 0);
}

/* Leaves each partition its last `count` offsets, and returns whether none had more. */
static bool keep_last(struct sample *s, int64_t count)
{
    bool keeps_all = true;
    for (int i = 0; i < s->starts->cnt; i++) {
        keeps_all &= unread(s, i) <= count;
        s->starts->elems[i].offset += MAX(unread(s, i) - count, 0);
    }
    return keeps_all;
}

static bool is_wanted(const struct sample *s, int partition)
{
    return unread(s, partition) && s->quotas[partition].records > 0 &&
           s->quotas[partition].bytes > 0;
}

static bool is_complete(const struct sample *s)
{
    for (int i = 0; i < s->starts->cnt; i++)
        if (is_wanted(s, i))
            return false;
    return true;
}

static void take(struct sample *s, const struct ks_fetched *fetched)
{
    const struct ks_message *message = &fetched->message;
    int partition = message->partition;
    if (!is_wanted(s, partition))
        return;
    s->starts->elems[partition].offset = message->offset + fetched->is_record;
    if (fetched->is_record && message->offset < s->ends->elems[partition].offset) {
        ks_unpack(ks_pack(s->arena, message, NULL), ks_push(s->arena, s->out, {0}));
        s->quotas[partition].records--;
        s->quotas[partition].bytes -= (int64_t)ks_message_size(message);
    }
    if (!is_wanted(s, partition))
        ks_consumer_pause(&s->consumer, s->topic, partition);
}

/* Reads each partition on from its start, until its end or its quota. */
static enum ks_status read_range(struct sample *s, struct quota quota, struct ks_error *error)
{
    for (int i = 0; i < s->starts->cnt; i++)
        s->quotas[i] = quota;
    KS_TRY(ks_consumer_start(&s->consumer, s->starts, error));
    const struct ks_fetched *fetched = &s->consumer.inbox.fetched;
    for (int64_t heard = ks_now_millis(); !is_complete(s);) {
        KS_TRY(ks_inbox_next(&s->consumer.inbox, error));
        if (fetched->message.topic) {
            heard = ks_now_millis();
            take(s, fetched);
        } else if (ks_now_millis() - heard > KS_KAFKA_TIMEOUT) {
            return ks_kafka_fail(&s->consumer.kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, error,
                                 "read topic %s", s->topic);
        } else {
            poll(NULL, 0, 10);
        }
    }
    return KS_OK;
}

static enum ks_status read_last(struct sample *s, int count, struct ks_error *error)
{
    enum ks_status status = list_partitions(s, error);
    if (status != KS_OK)
        return status == KS_FAULT ? KS_OK : status;
    KS_TRY(find_range(s, error));
    keep_last(s, count);
    return read_range(s, (struct quota){count, INT64_MAX}, error);
}

enum ks_status ks_survey_messages(const struct ks_setting *settings, const char *topic, int count,
                                  struct ks_arena *arena, struct ks_messages *out,
                                  struct ks_error *error)
{
    struct sample s = {.topic = topic, .arena = arena, .out = out};
    KS_TRY(open_sample(&s, settings, error));
    enum ks_status status = read_last(&s, count, error);
    close_sample(&s);
    return status;
}

static bool has_unread(const struct sample *s)
{
    for (int i = 0; i < s->starts->cnt; i++)
        if (unread(s, i))
            return true;
    return false;
}

static enum ks_status read_both_ends(struct sample *s, int most, struct ks_topic_sample *out,
                                     struct ks_error *error)
{
    KS_TRY(list_partitions(s, error));
    KS_TRY(ks_topic_cleanup(&s->consumer.kafka, s->topic, &out->cleanup, error));
    KS_TRY(find_range(s, error));
    int64_t total = 0, filled = 0;
    for (int i = 0; i < s->starts->cnt; i++) {
        total += unread(s, i);
        filled += unread(s, i) > 0;
    }
    out->is_whole = true;
    if (!filled)
        return KS_OK;

    struct quota quota = {total <= most ? most : MAX(most / 2 / filled, 1),
                          MOST_SAMPLED_BYTES / filled};
    KS_TRY(read_range(s, quota, error));
    out->is_whole = keep_last(s, quota.records);
    if (has_unread(s))
        KS_TRY(read_range(s, quota, error));
    out->is_whole &= !has_unread(s);
    return KS_OK;
}

enum ks_status ks_survey_sample(const struct ks_setting *settings, const char *topic, int most,
                                struct ks_arena *arena, struct ks_topic_sample *out,
                                struct ks_error *error)
{
    struct sample s = {.topic = topic, .arena = arena, .out = &out->messages};
    KS_TRY(open_sample(&s, settings, error));
    enum ks_status status = read_both_ends(&s, most, out, error);
    close_sample(&s);
    return status;
}
