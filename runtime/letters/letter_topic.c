#include "runtime/letters/letter_topic.h"

#include <inttypes.h>

#include "runtime/base/wait.h"
#include "runtime/source/topic_policy.h"

static const char *const connect_stages[] = {
    [KS_IN_KEY] = "KEY_CONVERTER",
    [KS_IN_VALUE] = "VALUE_CONVERTER",
    [KS_IN_TRANSFORM] = "TRANSFORMATION",
    [KS_IN_WRITE] = "TASK_PUT",
};

static void on_delivery(rd_kafka_t *rk, const rd_kafka_message_t *message, void *opaque)
{
    (void)rk;
    struct ks_letter_topic *letters = opaque;
    if (!letters->failure && message->err != RD_KAFKA_RESP_ERR__INVALID_DIFFERENT_RECORD)
        letters->failure = message->err;
}

static void add_callbacks(rd_kafka_conf_t *conf)
{
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
}

static enum ks_status create_topic(struct ks_kafka *kafka, const char *name, struct ks_error *error)
{
    /* One partition keeps the letters in order for a replay. */
    rd_kafka_NewTopic_t *topic = rd_kafka_NewTopic_new(name, 1, -1, NULL, 0);
    rd_kafka_NewTopic_set_config(topic, "cleanup.policy", "delete");
    rd_kafka_NewTopic_set_config(topic, "retention.ms", "-1");
    rd_kafka_NewTopic_set_config(topic, "retention.bytes", "-1");
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    rd_kafka_CreateTopics(kafka->rk, &topic, 1, NULL, queue);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    if (!code) {
        size_t count;
        code = rd_kafka_topic_result_error(*rd_kafka_CreateTopics_result_topics(
            rd_kafka_event_CreateTopics_result(answer), &count));
    }
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(queue);
    rd_kafka_NewTopic_destroy(topic);
    if (code && code != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
        return ks_kafka_fail(kafka, code, error, "create the dead-letter topic %s", name);
    return KS_OK;
}

static enum ks_status refuse_compaction(struct ks_kafka *kafka, const char *name,
                                        struct ks_error *error)
{
    enum ks_cleanup cleanup;
    KS_TRY(ks_topic_cleanup(kafka, name, &cleanup, error));
    if (cleanup != KS_CLEANUP_COMPACT)
        return KS_OK;
    return ks_fail(error, KS_FAULT,
                   "the dead-letter topic %s is compacted, so a letter would erase the others of "
                   "its key; set its cleanup.policy to delete, or name a new one in errors.topic",
                   name);
}

enum ks_status ks_letter_topic_open(struct ks_letter_topic *letters, const struct ks_run *run,
                                    int worker, struct ks_error *error)
{
    static const struct ks_setting defaults[] = {
        /* The batch's transaction stays open while its letters are on their way. */
        {"message.timeout.ms", "15000"},
        /* Only the broker knows what is too large. */
        {"message.max.bytes", "1000000000"},
        /* But it judges a whole set of messages, which librdkafka would fill to a megabyte. */
        {"batch.size", "16384"},
        {"partitioner", "murmur2_random"},
        {0},
    };
    static const struct ks_setting fixed[] = {{"acks", "all"}, {"max.in.flight", "1"}, {0}};
    static const struct ks_kafka_role role = {RD_KAFKA_PRODUCER, defaults, fixed, add_callbacks,
                                              false};
    *letters = (struct ks_letter_topic){.run = run, .worker = worker};
    KS_TRY(ks_kafka_open(&letters->kafka, run->settings, &role, error));

    const char *name = run->errors.topic;
    struct ks_topics topic = {.names = {.items = &name, .count = 1}};
    struct ks_arena arena = {0};
    struct ks_cluster cluster;
    enum ks_status status = ks_topics_describe(&topic, &letters->kafka, &arena, &cluster, error);
    ks_arena_free(&arena);
    if (status == KS_FAULT)
        return create_topic(&letters->kafka, name, error);
    KS_TRY(status);
    return refuse_compaction(&letters->kafka, name, error);
}

static const void *bytes_of(const struct ks_value *value)
{
    return value->null ? NULL : value->p;
}

static rd_kafka_headers_t *copy_headers(const struct ks_message *message, size_t more)
{
    rd_kafka_headers_t *headers = rd_kafka_headers_new(message->headers.count + more);
    ks_each(header, &message->headers)
        rd_kafka_header_add(headers, header->name, -1, bytes_of(&header->value),
                            (ssize_t)ks_part_size(&header->value));
    return headers;
}

static rd_kafka_headers_t *make_headers(const struct ks_letter_topic *letters,
                                        const struct ks_message *message,
                                        const struct ks_rejection *rejection,
                                        struct ks_arena *arena)
{
    const struct ks_setting context[] = {
        {KS_LETTER_HEADER "topic", message->topic},
        {KS_LETTER_HEADER "partition", ks_format(arena, "%d", message->partition)},
        {KS_LETTER_HEADER "offset", ks_format(arena, "%" PRId64, message->offset)},
        {KS_LETTER_HEADER "connector.name", letters->run->host->program->name},
        {KS_LETTER_HEADER "task.id", ks_format(arena, "%d", letters->worker)},
        {KS_LETTER_HEADER "stage", connect_stages[rejection->stage]},
        {KS_LETTER_HEADER "class.name", KS_LETTER_SENDER},
        {KS_LETTER_HEADER "exception.class.name", "kspec.BadRecord"},
        {KS_LETTER_HEADER "exception.message", rejection->text},
        {KS_LETTER_HEADER "exception.stacktrace", rejection->text},
        {KS_LETTER_HEADER "timestamp",
         ks_format(arena, "%" PRId64, message->timestamp.null ? -1 : message->timestamp.i)},
        {KS_LETTER_HEADER "keep", message->only_coordinates ? "coordinates" : "bytes"},
    };
    rd_kafka_headers_t *headers = copy_headers(message, KS_COUNT(context));
    for (size_t i = 0; i < KS_COUNT(context); i++)
        rd_kafka_header_add(headers, context[i].path, -1, context[i].text, -1);
    return headers;
}

/* Takes the headers. A time of 0 is now. */
static rd_kafka_resp_err_t produce(struct ks_letter_topic *letters,
                                   const struct ks_message *message, rd_kafka_headers_t *headers,
                                   int32_t partition, int64_t time)
{
    rd_kafka_resp_err_t code;
    while ((code = rd_kafka_producev(
                letters->kafka.rk, RD_KAFKA_V_TOPIC(letters->run->errors.topic),
                RD_KAFKA_V_PARTITION(partition), RD_KAFKA_V_TIMESTAMP(time),
                RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                RD_KAFKA_V_KEY(bytes_of(&message->key), ks_part_size(&message->key)),
                RD_KAFKA_V_VALUE((void *)bytes_of(&message->value), ks_part_size(&message->value)),
                RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END)) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
        rd_kafka_flush(letters->kafka.rk, -1);
    if (code)
        rd_kafka_headers_destroy(headers);
    return code;
}

static enum ks_status judge(const struct ks_letter_topic *letters, rd_kafka_resp_err_t code,
                            struct ks_error *error)
{
    if (!code && !letters->failure)
        return KS_OK;
    return ks_kafka_fail(&letters->kafka, code ? code : letters->failure, error,
                         "write a dead letter to topic %s", letters->run->errors.topic);
}

/* Other pipelines would take a copy of one of Connect's letters for a new one, so it is signed. */
enum ks_status ks_letter_topic_forward(struct ks_letter_topic *letters,
                                       const struct ks_message *letter, struct ks_error *error)
{
    const struct ks_setting signature[] = {
        {KS_LETTER_HEADER "connector.name", letters->run->host->program->name},
        {KS_LETTER_HEADER "class.name", KS_LETTER_SENDER},
    };
    rd_kafka_headers_t *headers = copy_headers(letter, KS_COUNT(signature));
    for (size_t i = 0; i < KS_COUNT(signature); i++) {
        rd_kafka_header_remove(headers, signature[i].path);
        rd_kafka_header_add(headers, signature[i].path, -1, signature[i].text, -1);
    }
    int64_t time = letter->timestamp.null ? 0 : letter->timestamp.i;
    return judge(letters, produce(letters, letter, headers, letter->partition, time), error);
}

enum ks_status ks_letter_topic_flush(struct ks_letter_topic *letters, struct ks_error *error)
{
    rd_kafka_flush(letters->kafka.rk, -1);
    return judge(letters, RD_KAFKA_RESP_ERR_NO_ERROR, error);
}

/* The letter is stamped now: with its record's time, retention might delete it at once. */
static rd_kafka_resp_err_t produce_for(struct ks_letter_topic *letters,
                                       const struct ks_entry *entry, struct ks_arena *arena)
{
    const struct ks_message *message = ks_letter_of(letters->run, entry, arena);
    return produce(letters, message, make_headers(letters, message, entry->rejection, arena),
                   RD_KAFKA_PARTITION_UA, 0);
}

enum ks_status ks_letter_topic_send(struct ks_letter_topic *letters, struct ks_pending *pending,
                                    struct ks_error *error)
{
    rd_kafka_resp_err_t code = letters->failure = RD_KAFKA_RESP_ERR_NO_ERROR;
    struct ks_wait wait = {0};
    ks_wait_begin(&wait, KS_WAIT_KAFKA, "Kafka at %s to take dead letters for topic %s",
                  letters->kafka.brokers, letters->run->errors.topic);
    ks_each_decoded(entry, pending)
        if (entry->rejection && !code)
            code = produce_for(letters, entry, &pending->arena);
    rd_kafka_flush(letters->kafka.rk, -1);
    ks_wait_end(&wait);
    return judge(letters, code, error);
}
