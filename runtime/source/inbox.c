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
    ks_decompressor_free(&inbox->decompressor);
}

void ks_inbox_drop(struct ks_inbox *inbox)
{
    for (size_t i = 0; i < inbox->count; i++)
        rd_kafka_message_destroy(inbox->chunk[i]);
    inbox->taken = inbox->count = 0;
    inbox->in_batch = false;
}

/* Goes by the size of the last message, since a call for each small one would be slow. */
static void take_chunk(struct ks_inbox *inbox)
{
    size_t size = inbox->count ? inbox->chunk[inbox->count - 1]->len : CHUNK_BYTES;
    size_t most = 1 + CHUNK_BYTES / (size + CHUNK_BYTES / KS_INBOX_CHUNK + 1);
    ks_inbox_drop(inbox);
    ssize_t count = rd_kafka_consume_batch_queue(inbox->queue, 0, inbox->chunk, most);
    inbox->count = count > 0 ? (size_t)count : 0;
    if (!inbox->count)
        ks_decompressor_free(&inbox->decompressor);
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

static enum ks_status batch_failure(const struct ks_inbox *inbox, rd_kafka_resp_err_t code,
                                    const char *problem, struct ks_error *error)
{
    const struct ks_message *message = &inbox->fetched.message;
    return ks_kafka_fail(inbox->kafka, code, error,
                         "read topic %s, partition %d (the records from offset %" PRId64
                         " to %" PRId64 " %s)",
                         message->topic, message->partition, inbox->batch.first_offset,
                         inbox->batch.last_offset, problem);
}

static enum ks_status enter_batch(struct ks_inbox *inbox, const rd_kafka_message_t *message,
                                  const rd_kafka_batch_t *about, struct ks_error *error)
{
    rd_kafka_timestamp_type_t type;
    int64_t timestamp = rd_kafka_message_timestamp(message, &type);
    struct ks_cursor payload = {message->payload, (const ks_u8 *)message->payload + message->len};
    inbox->is_compressed = about->codec != KS_UNCOMPRESSED;
    inbox->batch = (struct ks_record_batch){
        .at = payload.at,
        .end = inbox->is_compressed ? payload.at : payload.end,
        .first_offset = message->offset + 1 - about->span,
        .last_offset = message->offset,
        .timestamp = timestamp,
        .stamped_by_broker = type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME,
    };
    inbox->first_wanted = inbox->batch.first_offset + about->unwanted;
    if (about->codec >= KS_CODECS)
        return batch_failure(inbox, RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED,
                             "are compressed in a way that kspec does not know", error);
    if (inbox->is_compressed)
        ks_decompressor_start(&inbox->decompressor, (enum ks_codec)about->codec, payload);
    inbox->in_batch = true;
    return KS_OK;
}

/* No whole record is at hand. Gets more bytes, or leaves the batch if it has ended. */
static enum ks_status refill_batch(struct ks_inbox *inbox, struct ks_error *error)
{
    struct ks_record_batch *batch = &inbox->batch;
    struct ks_decompressor *decompressor = &inbox->decompressor;
    bool has_more = inbox->is_compressed && decompressor->has_more;
    if (batch->at != batch->end && !(has_more && ks_record_batch_is_cut_short(batch)))
        return batch_failure(inbox, RD_KAFKA_RESP_ERR__BAD_MSG, "are malformed", error);
    inbox->in_batch = has_more;
    if (!has_more)
        return KS_OK;

    const char *problem = ks_decompress_more(decompressor, (size_t)(batch->end - batch->at));
    batch->at = decompressor->window.start;
    batch->end = decompressor->window.at;
    if (!problem)
        return KS_OK;
    return batch_failure(inbox, RD_KAFKA_RESP_ERR__BAD_COMPRESSION,
                         ks_format(&inbox->headers, "are not valid %s: %s",
                                   ks_codec_name(decompressor->codec), problem),
                         error);
}

/* Finds a record, unless it leaves the batch. */
static enum ks_status next_in_batch(struct ks_inbox *inbox, struct ks_error *error)
{
    struct ks_message *message = &inbox->fetched.message;
    set_place(message, inbox->chunk[inbox->taken - 1]);
    while (inbox->in_batch) {
        if (!ks_record_batch_next(&inbox->batch, message, &inbox->headers))
            KS_TRY(refill_batch(inbox, error));
        else if (message->offset >= inbox->first_wanted)
            break;
    }
    return KS_OK;
}

/* Enters the message, if it is a batch. */
static enum ks_status next_message(struct ks_inbox *inbox, struct ks_error *error)
{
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
    if (!out->is_record) {
        out->leader_epoch = rd_kafka_message_epoch_at_end(message);
        return KS_OK;
    }
    out->leader_epoch = rd_kafka_message_leader_epoch(message);
    const rd_kafka_batch_t *batch = rd_kafka_message_batch(message);
    if (batch)
        return enter_batch(inbox, message, batch, error);
    read_record(inbox, message, &out->message);
    return KS_OK;
}

enum ks_status ks_inbox_next(struct ks_inbox *inbox, struct ks_error *error)
{
    do {
        if (!inbox->in_batch)
            KS_TRY(next_message(inbox, error));
        if (!inbox->in_batch)
            return KS_OK;
        KS_TRY(next_in_batch(inbox, error));
    } while (!inbox->in_batch);
    return KS_OK;
}
