/* The Kafka sink: a batch is one transaction, which holds the group's offsets too. After any
 * failure the producer is replaced, so no state of librdkafka's outlives one. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/map.h"
#include "runtime/base/settings.h"
#include "runtime/registry/subject.h"
#include "runtime/sink/sink.h"
#include "runtime/source/record_times.h"
#include "runtime/source/topic_policy.h"
#include "runtime/source/topics.h"
#include "runtime/targets/kafka/print.h"
#include "runtime/targets/kafka/refusals.h"

enum {
    MAX_KNOWN = 4096 /* topics and schema ids; past that, the sink starts afresh */
};

struct topic {
    rd_kafka_topic_t *handle;
    struct ks_topic_policy policy;
    uint64_t asked_in; /* the batch in which that was read; 0 for never */
};

/* What a target's rows need. Ids are big-endian, and NULL where there is no schema. */
struct destination {
    struct topic *topic;
    const uint32_t *key_id, *value_id;
};

struct ks_sink {
    const struct ks_setting *settings;
    const char *group;
    struct ks_producer producer;
    size_t set_bytes; /* 0 until a topic has refused a set of messages as too large */

    char *transactional_id; /* NULL for at least once */
    rd_kafka_consumer_group_metadata_t *member;

    /* For as long as the producer. */
    struct ks_arena arena;
    KS_LIST(rd_kafka_topic_t *) handles;
    struct ks_map topics, ids;

    /* For one batch, since a later one may have another target at the same address. */
    uint64_t batch_number;
    struct ks_arena batch_arena;
    struct ks_map destinations;
    bool may_be_outdated;
};

static struct ks_sink *open_sink(const struct ks_setting *settings, const char *group)
{
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){.settings = settings, .group = group};
    return sink;
}

static void disconnect(struct ks_sink *sink)
{
    ks_each(handle, &sink->handles)
        rd_kafka_topic_destroy(*handle);
    ks_producer_close(&sink->producer);
    ks_arena_free(&sink->arena);
    memset(&sink->handles, 0, sizeof sink->handles);
    sink->topics = sink->ids = (struct ks_map){0};
}

static void close_sink(struct ks_sink *sink)
{
    disconnect(sink);
    if (sink->member)
        rd_kafka_consumer_group_metadata_destroy(sink->member);
    ks_arena_free(&sink->batch_arena);
    free(sink->transactional_id);
    free(sink);
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    disconnect(sink);
    enum ks_status status = ks_producer_open(&sink->producer, sink->settings,
                                             sink->transactional_id, sink->set_bytes, error);
    if (status != KS_OK)
        disconnect(sink);
    return status;
}

/* The transactional id goes by a partition, so no two members share one, and whoever follows a
 * crashed member ends its open transaction at once. */
static enum ks_status join(struct ks_sink *sink, const struct ks_position *first,
                           rd_kafka_consumer_group_metadata_t *member, struct ks_error *error)
{
    if (sink->member)
        rd_kafka_consumer_group_metadata_destroy(sink->member);
    sink->member = member;
    free(sink->transactional_id);
    sink->transactional_id = NULL;
    if (!first)
        return KS_OK;
    sink->transactional_id =
        strdup(ks_format(&sink->arena, "%s:%s:%d", sink->group, first->topic, first->partition));
    return connect_sink(sink, error);
}

static enum ks_status refuse_own_input(struct ks_sink *sink, const char *name,
                                       struct ks_error *error)
{
    struct ks_settings settings = {sink->settings, &sink->batch_arena, KS_OK, error};
    const char *own = ks_setting_text(&settings, "sink.brokers");
    if (own)
        return KS_OK;
    struct ks_topics inputs;
    ks_topics_open(&inputs, &settings);
    bool is_input = settings.status == KS_OK && ks_topics_match(&inputs, name);
    ks_topics_close(&inputs);
    if (!is_input)
        return settings.status;
    return ks_fail(error, KS_FAULT,
                   "records would go to topic %s, which this spec reads, again and again; set "
                   "sink.topic",
                   name);
}

/* In a compacted topic, the last message of a key replaces the others, tombstones included. */
static enum ks_status refuse_overwriting(struct ks_sink *sink, const char *name,
                                         struct ks_error *error)
{
    enum ks_cleanup cleanup;
    KS_TRY(ks_topic_cleanup(&sink->producer.kafka, name, &cleanup, error));
    if (cleanup == KS_CLEANUP_DELETE)
        return KS_OK;
    return ks_fail(error, KS_FAULT,
                   "topic %s %s compacted, so these old records could replace newer ones; pass "
                   "--force to allow that",
                   name, cleanup == KS_CLEANUP_COMPACT ? "is" : "may be");
}

static enum ks_status find_topic(struct ks_sink *sink, const char *name, struct topic **out,
                                 struct ks_error *error)
{
    if ((*out = ks_map_find(&sink->topics, name)))
        return KS_OK;
    struct ks_kafka *kafka = &sink->producer.kafka;
    struct ks_topics wanted = {.names = {.items = &name, .count = 1}};
    struct ks_cluster cluster;
    KS_TRY(refuse_own_input(sink, name, error));
    KS_TRY(ks_topics_describe(&wanted, kafka, &sink->batch_arena, &cluster, error));
    if (sink->may_be_outdated)
        KS_TRY(refuse_overwriting(sink, name, error));
    *out = ks_new(&sink->arena, struct topic);
    if (!((*out)->handle = rd_kafka_topic_new(kafka->rk, name, NULL)))
        return ks_kafka_fail(kafka, rd_kafka_last_error(), error, "write to topic %s", name);
    ks_push(&sink->arena, &sink->handles, (*out)->handle);
    ks_map_set(&sink->topics, &sink->arena, name, *out);
    return KS_OK;
}

static enum ks_status find_id(struct ks_sink *sink, const struct ks_target *target,
                              enum ks_kafka_part part, const uint32_t **out, struct ks_error *error)
{
    const struct ks_column *column = ks_kafka_column(target->write, part);
    if (column->wire != KS_KAFKA_AVRO)
        return KS_OK;
    const char *subject = ks_format(&sink->batch_arena, "%s-%s", target->table, column->name);
    const char *key = ks_format(&sink->batch_arena, "%s %s", subject, column->type);
    if ((*out = ks_map_find(&sink->ids, key)))
        return KS_OK;
    uint32_t id;
    KS_TRY(ks_subject_id(sink->settings, subject, column->type, &id, error));
    *out = ks_copy(&sink->arena, &(uint32_t){htobe32(id)}, sizeof id);
    ks_map_set(&sink->ids, &sink->arena, key, *out);
    return KS_OK;
}

static enum ks_status find_destination(struct ks_sink *sink, const struct ks_target *target,
                                       struct destination **out, struct ks_error *error)
{
    uintptr_t address = (uintptr_t)target;
    if ((*out = ks_map_get(&sink->destinations, &address, sizeof address)))
        return KS_OK;
    *out = ks_new(&sink->batch_arena, struct destination);
    ks_map_put(&sink->destinations, &sink->batch_arena, &address, sizeof address, *out);
    KS_TRY(find_topic(sink, target->table, &(*out)->topic, error));
    KS_TRY(find_id(sink, target, KS_KAFKA_KEY, &(*out)->key_id, error));
    return find_id(sink, target, KS_KAFKA_VALUE, &(*out)->value_id, error);
}

static void fill_in_id(struct ks_batch *batch, const struct ks_value *part, const uint32_t *id)
{
    if (id && !part->null)
        memcpy(batch->bytes + (part->p - batch->bytes) + 1, id, sizeof *id);
}

/* A topic's settings may have been changed, so only those of this batch can refuse a message. */
static enum ks_status foresee(struct ks_sink *sink, const struct ks_sieve *sieve, size_t row,
                              struct topic *topic, struct ks_error *error)
{
    enum ks_status status = ks_sieve_foresee(sieve, row, &sink->producer, &topic->policy, error);
    if (topic->asked_in == sink->batch_number || (topic->asked_in && status == KS_OK))
        return status;
    KS_TRY(ks_topic_policy(&sink->producer.kafka, rd_kafka_topic_name(topic->handle),
                           &topic->policy, error));
    topic->asked_in = sink->batch_number;
    return ks_sieve_foresee(sieve, row, &sink->producer, &topic->policy, error);
}

/* Only a transaction can take a message back. Without one, all of a record's messages are looked at
 * before its first is sent. */
static enum ks_status screen_record(struct ks_sink *sink, struct ks_sieve *sieve, size_t first,
                                    struct ks_error *error)
{
    size_t end = ks_batch_record_end(sieve->batch, first);
    for (size_t row = first; row < end && end - first > 1 && !sieve->left_out[row]; row++) {
        struct destination *to;
        KS_TRY(find_destination(sink, sieve->batch->rows.items[row].target, &to, error));
        enum ks_status status = foresee(sink, sieve, row, to->topic, error);
        if (status != KS_REFUSED || !ks_sieve_leave_out(sieve, row, error->text))
            KS_TRY(status);
    }
    return KS_OK;
}

static enum ks_status send_rows(struct ks_sink *sink, struct ks_sieve *sieve, size_t first,
                                struct ks_error *error)
{
    struct ks_batch *batch = sieve->batch;
    struct destination *to = NULL;
    sink->destinations = (struct ks_map){0};
    for (size_t i = first; i < batch->rows.count; i++) {
        const struct ks_batch_row *row = &batch->rows.items[i];
        if (!to || row->target != row[-1].target)
            KS_TRY(find_destination(sink, row->target, &to, error));
        if (!sink->producer.is_transactional && (!i || row[-1].record != row->record))
            KS_TRY(screen_record(sink, sieve, i, error));
        if (sieve->cut[i])
            KS_TRY(ks_producer_flush(&sink->producer, error));
        if (sieve->left_out[i])
            continue;
        struct ks_kafka_row message = ks_kafka_row(batch->bytes + row->start, row->size);
        fill_in_id(batch, &message.key, to->key_id);
        fill_in_id(batch, &message.value, to->value_id);
        enum ks_status status =
            ks_producer_send(&sink->producer, to->topic->handle, &message, i, error);
        if (sink->producer.refusals.count)
            break;
        if (status != KS_REFUSED || !ks_sieve_leave_out(sieve, i, error->text))
            KS_TRY(status);
        sieve->is_torn = status == KS_REFUSED && i && row[-1].record == row->record &&
                         sink->producer.is_transactional;
        if (sieve->is_torn)
            return KS_REFUSED;
    }
    return ks_producer_flush(&sink->producer, error);
}

/* A broker's refusal spoils the transaction, so the batch starts again in the next. Without one, it
 * goes on from the first message that is missing. */
static enum ks_status deliver(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    const struct ks_producer *producer = &sink->producer;
    struct ks_sieve sieve = {.batch = batch,
                             .left_out = ks_new_array(&sink->batch_arena, bool, batch->rows.count),
                             .cut = ks_new_array(&sink->batch_arena, bool, batch->rows.count)};
    for (size_t first = 0;;) {
        KS_TRY(ks_producer_begin(&sink->producer, error));
        sieve.is_torn = false;
        enum ks_status status = send_rows(sink, &sieve, first, error);
        if (!sieve.is_torn && (status != KS_REFUSED || !producer->refusals.count ||
                               !ks_sieve_judge(&sieve, producer, &sink->set_bytes)))
            return status;
        first = producer->is_transactional ? 0 : producer->first_undelivered;
        KS_TRY(connect_sink(sink, error));
    }
}

static enum ks_status transact(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    ks_arena_reset(&sink->batch_arena);
    sink->batch_number++;
    sink->may_be_outdated = batch->may_be_outdated;
    if (!sink->producer.kafka.rk || sink->topics.count + sink->ids.count > MAX_KNOWN)
        KS_TRY(connect_sink(sink, error));
    KS_TRY(deliver(sink, batch, error));
    KS_TRY(batch->settle(batch, error));
    return ks_producer_commit(&sink->producer, batch, sink->member, error);
}

static enum ks_status write_batch(struct ks_sink *sink, struct ks_batch *batch,
                                  struct ks_error *error)
{
    enum ks_status status = transact(sink, batch, error);
    if (status != KS_OK)
        disconnect(sink);
    return status;
}

static enum ks_status holds_since(struct ks_sink *sink, const char *pattern, int64_t time,
                                  bool *found, struct ks_error *error)
{
    *found = false;
    if (refuse_own_input(sink, pattern, error) != KS_OK) /* no message of ours has gone there */
        return KS_OK;
    if (!sink->producer.kafka.rk)
        KS_TRY(connect_sink(sink, error));
    return ks_has_record_since(&sink->producer.kafka, pattern, time, found, error);
}

const struct ks_sink_kind ks_kafka_sink = {
    .name = "kafka",
    .capabilities = {.noun = "topic",
                     .name_option = "sink.topic",
                     .commits_offsets = true,
                     .dates_rows = true},
    .open = open_sink,
    .close = close_sink,
    .connect = connect_sink,
    .write = write_batch,
    .print_row = ks_kafka_print_row,
    .join = join,
    .holds_since = holds_since,
};
