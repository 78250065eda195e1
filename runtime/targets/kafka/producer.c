#include "runtime/targets/kafka/producer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/settings.h"
#include "runtime/source/offset_note.h"

enum {
    ABORT_TIMEOUT = 3000,
    QUEUE_WAIT = 10,
    FLUSH_WAIT = 50,
};

/* The good messages of a refused set may get the same code. */
static const struct {
    rd_kafka_resp_err_t code;
    enum ks_objection objection;
} objections[] = {
    {RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE, KS_TOO_LARGE},
    {RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE, KS_TOO_LARGE},
    {RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP, KS_UNTIMELY},
    {RD_KAFKA_RESP_ERR_INVALID_RECORD, KS_INVALID},
};

static void on_delivery(rd_kafka_t *rk, const rd_kafka_message_t *message, void *opaque)
{
    (void)rk;
    struct ks_producer *producer = opaque;
    size_t row = (uintptr_t)message->_private;
    if (!message->err)
        return;
    if (!producer->failure || row < producer->first_undelivered)
        producer->first_undelivered = row;
    for (size_t i = 0; i < KS_COUNT(objections); i++)
        if (objections[i].code == message->err)
            ks_push(&producer->arena, &producer->refusals, {row, objections[i].objection});

    /* Messages are purged because of another's failure. */
    if (!producer->failure || producer->failure == RD_KAFKA_RESP_ERR__PURGE_QUEUE) {
        producer->failure = message->err;
        snprintf(producer->failed_topic, sizeof producer->failed_topic, "%s",
                 rd_kafka_topic_name(message->rkt));
    }
}

static void add_callbacks(rd_kafka_conf_t *conf)
{
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
}

/* An error that librdkafka calls fatal finishes the producer, but not always the program: the next
 * producer may fare better, and one that was fenced asks the group where it stands. */
static enum ks_status fail(struct ks_producer *producer, rd_kafka_resp_err_t code,
                           const char *doing, const char *subject, struct ks_error *error)
{
    enum ks_status status = ks_kafka_fail(&producer->kafka, code, error, "%s%s", doing, subject);
    rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(producer->kafka.rk, NULL, 0);
    switch (fatal ? fatal : code) {
    case RD_KAFKA_RESP_ERR__FENCED:
    case RD_KAFKA_RESP_ERR_PRODUCER_FENCED:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH:
    case RD_KAFKA_RESP_ERR_INVALID_TXN_STATE:
        return KS_FENCED;
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_ID_MAPPING: /* the transactional id has expired */
    case RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID:
    case RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER:
    case RD_KAFKA_RESP_ERR__INCONSISTENT:
        return KS_OUTAGE;
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
        return KS_DENIED;
    default:
        return status;
    }
}

/* Before a call that blocks. Its `outcome` ends the wait. */
static void begin_to(struct ks_producer *producer, const char *doing)
{
    producer->doing = doing;
    ks_wait_begin(&producer->wait, KS_WAIT_SINK, "Kafka at %s to %s", producer->kafka.brokers,
                  doing);
}

static enum ks_status outcome(struct ks_producer *producer, rd_kafka_error_t *failure,
                              struct ks_error *error)
{
    ks_wait_end(&producer->wait);
    rd_kafka_resp_err_t code = rd_kafka_error_code(failure);
    rd_kafka_error_destroy(failure);
    return code ? fail(producer, code, producer->doing, "", error) : KS_OK;
}

/* Of two values for a property, the later counts. */
static const struct ks_setting *with_set_bytes(struct ks_arena *arena,
                                               const struct ks_setting *settings, size_t set_bytes)
{
    struct ks_properties all = {0};
    for (; settings->path; settings++)
        ks_push(arena, &all, *settings);
    if (set_bytes)
        ks_push(arena, &all, {"sink.properties.batch.size", ks_format(arena, "%zu", set_bytes)});
    ks_push(arena, &all, {0});
    return all.items;
}

static void note_properties(struct ks_producer *producer)
{
    const rd_kafka_conf_t *conf = rd_kafka_conf(producer->kafka.rk);
    producer->set_bytes = (size_t)ks_kafka_number(conf, "batch.size");
    producer->largest_message = (size_t)ks_kafka_number(conf, "message.max.bytes");
    char text[32];
    rd_kafka_conf_get(conf, "compression.codec", text, &(size_t){sizeof text});
    producer->compresses = strcmp(text, "none") != 0;
}

enum ks_status ks_producer_open(struct ks_producer *producer, const struct ks_setting *settings,
                                const char *transactional_id, size_t set_bytes,
                                struct ks_error *error)
{
    const struct ks_setting defaults[] = {
        {"partitioner", "murmur2_random"}, /* Java's */
        /* When a write is given up on, and a transaction that a crash left open is ended. */
        {transactional_id ? "transaction.timeout.ms" : "message.timeout.ms", "30000"},
        /* A transaction's first request often meets the last one, still being completed. */
        {"retry.backoff.ms", "10"},
        {0},
    };
    const struct ks_setting fixed[] = {
        {"acks", "all"},
        {"enable.idempotence", "true"},
        {transactional_id ? "transactional.id" : NULL, transactional_id},
        {0},
    };
    struct ks_kafka_role role = {RD_KAFKA_PRODUCER, defaults, fixed, add_callbacks, true};
    *producer = (struct ks_producer){0};
    settings = with_set_bytes(&producer->arena, settings, set_bytes);
    KS_TRY(ks_kafka_open(&producer->kafka, settings, &role, error));
    note_properties(producer);
    KS_TRY(ks_kafka_reach(&producer->kafka, error));
    if (!transactional_id)
        return KS_OK;
    begin_to(producer, "prepare for transactions");
    KS_TRY(
        outcome(producer, rd_kafka_init_transactions(producer->kafka.rk, KS_KAFKA_TIMEOUT), error));
    producer->is_transactional = true;
    return KS_OK;
}

void ks_producer_close(struct ks_producer *producer)
{
    rd_kafka_t *rk = producer->kafka.rk;
    if (producer->is_transactional)
        rd_kafka_error_destroy(rd_kafka_abort_transaction(rk, ABORT_TIMEOUT));
    if (rk) {
        rd_kafka_purge(rk, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        rd_kafka_poll(rk, 0);
    }
    ks_kafka_close(&producer->kafka);
    ks_arena_free(&producer->arena);
    *producer = (struct ks_producer){0};
}

enum ks_status ks_producer_begin(struct ks_producer *producer, struct ks_error *error)
{
    if (!producer->is_transactional)
        return KS_OK;
    begin_to(producer, "begin a transaction");
    return outcome(producer, rd_kafka_begin_transaction(producer->kafka.rk), error);
}

static rd_kafka_headers_t *headers_of(struct ks_kafka_row *row)
{
    rd_kafka_headers_t *headers = NULL;
    for (struct ks_header header; ks_kafka_next_header(row, &header);) {
        if (!headers)
            headers = rd_kafka_headers_new(1);
        rd_kafka_header_add(headers, header.name, -1, header.value.p, (ssize_t)header.value.size);
    }
    return headers;
}

enum ks_status ks_producer_refuse_size(const char *topic, struct ks_error *error)
{
    return ks_fail(error, KS_REFUSED,
                   "the message for topic %s is larger than message.max.bytes, which "
                   "sink.properties can raise",
                   topic);
}

enum ks_status ks_producer_send(struct ks_producer *producer, rd_kafka_topic_t *topic,
                                struct ks_kafka_row *row, size_t number, struct ks_error *error)
{
    rd_kafka_t *rk = producer->kafka.rk;
    void *tag = (void *)number; /* NOLINT(performance-no-int-to-ptr) */
    rd_kafka_headers_t *headers = headers_of(row);
    rd_kafka_resp_err_t code;
    while ((code = rd_kafka_producev(rk, RD_KAFKA_V_RKT(topic),
                                     RD_KAFKA_V_KEY(row->key.p, row->key.size),
                                     RD_KAFKA_V_VALUE((void *)row->value.p, row->value.size),
                                     RD_KAFKA_V_TIMESTAMP(row->timestamp < 0 ? 0 : row->timestamp),
                                     RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_OPAQUE(tag),
                                     RD_KAFKA_V_END)) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
        rd_kafka_poll(rk, QUEUE_WAIT);
    if (!code)
        return KS_OK;
    if (headers)
        rd_kafka_headers_destroy(headers);
    if (code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE)
        return ks_producer_refuse_size(rd_kafka_topic_name(topic), error);
    KS_TRY(ks_producer_flush(producer, error)); /* an earlier failure would be the cause */
    return fail(producer, code, "write to topic ", rd_kafka_topic_name(topic), error);
}

/* Messages that were to be sent again then wait for their timeout. */
static bool is_spoilt(const struct ks_producer *producer)
{
    return producer->is_transactional && producer->failure &&
           producer->failure != RD_KAFKA_RESP_ERR__PURGE_QUEUE;
}

enum ks_status ks_producer_flush(struct ks_producer *producer, struct ks_error *error)
{
    begin_to(producer, "acknowledge a batch's messages");
    while (rd_kafka_flush(producer->kafka.rk, FLUSH_WAIT) && !is_spoilt(producer))
        continue;
    ks_wait_end(&producer->wait);
    if (!producer->failure)
        return KS_OK;
    enum ks_status status =
        fail(producer, producer->failure, "write to topic ", producer->failed_topic, error);
    return producer->refusals.count ? KS_REFUSED : status;
}

enum ks_status ks_producer_commit(struct ks_producer *producer, const struct ks_batch *batch,
                                  const rd_kafka_consumer_group_metadata_t *member,
                                  struct ks_error *error)
{
    if (!producer->is_transactional)
        return KS_OK;
    rd_kafka_t *rk = producer->kafka.rk;
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(0);
    ks_each(advance, &batch->advances) {
        rd_kafka_topic_partition_t *item =
            rd_kafka_topic_partition_list_add(offsets, advance->topic, advance->partition);
        item->offset = advance->to;
        rd_kafka_topic_partition_set_leader_epoch(item, advance->leader_epoch);
        ks_note_topic(item, advance->topic_id, advance->note);
    }
    begin_to(producer, "add the offsets to the transaction");
    rd_kafka_error_t *failure =
        rd_kafka_send_offsets_to_transaction(rk, offsets, member, KS_KAFKA_TIMEOUT);
    rd_kafka_topic_partition_list_destroy(offsets);
    KS_TRY(outcome(producer, failure, error));
    /* With no limit it would sit out an outage in silence. Whether one that timed out has taken
     * effect shows in the group's offsets, which are not given out until that is settled. */
    begin_to(producer, "commit the transaction");
    return outcome(producer, rd_kafka_commit_transaction(rk, KS_KAFKA_TIMEOUT), error);
}
