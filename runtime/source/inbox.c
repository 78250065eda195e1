#include "runtime/source/inbox.h"

#include <inttypes.h>

enum {
    CHUNK_BYTES = 128 << 10 /* what has been taken no longer counts against the prefetch */
};

void ks_inbox_open(struct ks_inbox *inbox, const struct ks_kafka *kafka)
{
    *inbox = (struct ks_inbox){.kafka = kafka, .queue = rd_kafka_queue_new(kafka->rk)};
}

void ks_inbox_close(struct ks_inbox *inbox)
{
    ks_inbox_drop(inbox);
    rd_kafka_queue_destroy(inbox->queue);
    ks_arena_free(&inbox->headers);
}

void ks_inbox_drop(struct ks_inbox *inbox)
{
    for (size_t i = 0; i < inbox->count; i++)
        rd_kafka_message_destroy(inbox->chunk[i]);
    inbox->taken = inbox->count = 0;
    inbox->batch = (struct ks_record_batch){0};
}

/* Goes by the size of the last message, since a call for each small one would be slow. */
static void take_chunk(struct ks_inbox *inbox)
{
    size_t size = inbox->count ? inbox->chunk[inbox->count - 1]->len : CHUNK_BYTES;
    size_t most = 1 + CHUNK_BYTES / (size + CHUNK_BYTES / KS_INBOX_CHUNK + 1);
    ks_inbox_drop(inbox);
    ssize_t count = rd_kafka_consume_batch_queue(inbox->queue, 0, inbox->chunk, most);
    inbox->count = count > 0 ? (size_t)count : 0;
}

static void set_place(struct ks_message *to, const rd_kafka_message_t *from)
{
    to->topic = from->rkt ? rd_kafka_topic_name(from->rkt) : "";
    to->partition = from->partition;
    to->offset = from->offset;
}

static bool is_outside_log(const rd_kafka_message_t *news)
{
    return news->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
           news->err == RD_KAFKA_RESP_ERR__LOG_TRUNCATION;
}

static enum ks_status fetch_failure(struct ks_inbox *inbox, const rd_kafka_message_t *news,
                                    struct ks_error *error)
{
    struct ks_fetched *out = &inbox->fetched;
    set_place(&out->message, news);
    const char *topic = out->message.topic;
    if (!is_outside_log(news))
        return ks_kafka_fail(inbox->kafka, news->err, error, "read topic %s, partition %d (%s)",
                             topic, news->partition, rd_kafka_message_errstr(news));
    out->outside_log = rd_kafka_message_errstr(news);
    return ks_fail(error, KS_FAULT, "topic %s, partition %d: its offset is outside the log (%s)",
                   topic, news->partition, out->outside_log);
}

enum ks_status ks_inbox_skip(struct ks_inbox *inbox, struct ks_error *error)
{
    for (size_t i = inbox->taken; i < inbox->count; i++)
        if (is_outside_log(inbox->chunk[i]))
            return fetch_failure(inbox, inbox->chunk[i], error);
    ks_inbox_drop(inbox);
    return KS_OK;
}

enum ks_status ks_inbox_skip_more(struct ks_inbox *inbox, struct ks_error *error)
{
    take_chunk(inbox);
    return ks_inbox_skip(inbox, error);
}

static void set_bytes(struct ks_value *value, const void *bytes, size_t size)
{
    value->p = bytes;
    value->size = size;
    value->null = bytes ? 0 : KS_NULL;
}

static void read_record(struct ks_inbox *inbox, const rd_kafka_message_t *from,
                        struct ks_message *to)
{
    ks_message_stamp(to, rd_kafka_message_timestamp(from, NULL));
    set_bytes(&to->key, from->key, from->key_len);
    set_bytes(&to->value, from->payload, from->len);
    to->headers = (__typeof__(to->headers)){0};
    ks_arena_reset(&inbox->headers);

    rd_kafka_headers_t *headers;
    rd_kafka_resp_err_t code = rd_kafka_message_headers(from, &headers);
    to->bad_cause = code && code != RD_KAFKA_RESP_ERR__NOENT ? KS_MALFORMED_HEADERS : NULL;
    const char *name;
    const void *bytes;
    size_t size;
    for (size_t i = 0; !code && !rd_kafka_header_get_all(headers, i, &name, &bytes, &size); i++)
        set_bytes(&ks_push(&inbox->headers, &to->headers, {.name = name})->value, bytes, size);
}

static enum ks_status next_in_batch(struct ks_inbox *inbox, struct ks_error *error)
{
    struct ks_message *message = &inbox->fetched.message;
    set_place(message, inbox->chunk[inbox->taken - 1]);
    if (ks_record_batch_next(&inbox->batch, message, &inbox->headers))
        return KS_OK;
    return ks_kafka_fail(inbox->kafka, RD_KAFKA_RESP_ERR__BAD_MSG, error,
                         "read topic %s, partition %d (the records from offset %" PRId64
                         " to %" PRId64 " are malformed)",
                         message->topic, message->partition, inbox->batch.first_offset,
                         inbox->batch.last_offset);
}

static struct ks_record_batch batch_in(const rd_kafka_message_t *message)
{
    rd_kafka_timestamp_type_t type;
    int64_t timestamp = rd_kafka_message_timestamp(message, &type);
    return (struct ks_record_batch){
        .at = message->payload,
        .end = (const ks_u8 *)message->payload + message->len,
        .first_offset = message->offset + 1 - rd_kafka_message_batch_span(message),
        .last_offset = message->offset,
        .timestamp = timestamp,
        .stamped_by_broker = type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME,
    };
}

enum ks_status ks_inbox_next(struct ks_inbox *inbox, struct ks_error *error)
{
    if (inbox->batch.at != inbox->batch.end)
        return next_in_batch(inbox, error);

    struct ks_fetched *out = &inbox->fetched;
    out->message.topic = out->outside_log = NULL;
    if (inbox->taken == inbox->count) {
        take_chunk(inbox);
        int replaced = rd_kafka_replaced_topics(inbox->kafka->rk);
        if (inbox->replaced_topics != replaced) {
            inbox->replaced_topics = replaced;
            return ks_fail(error, KS_FENCED, "a topic has been replaced by another of its name");
        }
        if (!inbox->count)
            return KS_OK;
    }

    const rd_kafka_message_t *message = inbox->chunk[inbox->taken++];
    if (message->err && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF)
        return fetch_failure(inbox, message, error);

    set_place(&out->message, message);
    out->is_record = !message->err;
    out->leader_epoch = out->is_record ? rd_kafka_message_leader_epoch(message)
                                       : rd_kafka_message_epoch_at_end(message);
    if (out->is_record && rd_kafka_message_batch_span(message)) {
        inbox->batch = batch_in(message);
        return next_in_batch(inbox, error);
    }
    if (out->is_record)
        read_record(inbox, message, &out->message);
    return KS_OK;
}
