#include "runtime/triage/waiting.h"

#include <poll.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"
#include "runtime/letters/letter_opener.h"
#include "runtime/letters/letter_topic.h"
#include "runtime/offsets/recall.h"

enum {
    PAGE = 200,
    WAIT = 1,
};

struct visit {
    struct ks_waiting *waiting;
    ks_letter_visitor *visitor;
    void *context;
    struct ks_letter_opener opener;
    struct ks_arena arena;
};

/* Where the next replay would start in a measured partition of the topic. */
static int64_t start_of(const struct ks_partition *partition)
{
    int64_t offset = partition->stored ? partition->stored->offset : partition->group.offset;
    return MAX(offset, partition->log_start);
}

/* The pipeline creates the topic when it first starts, so without one there is no letter. */
static enum ks_status open_topic(struct ks_waiting *waiting, struct ks_error *error)
{
    struct ks_run *run = waiting->run;
    struct ks_kafka *kafka = &waiting->consumer.kafka;
    struct ks_partitions *partitions = &waiting->partitions;
    KS_TRY(ks_consumer_open(&waiting->consumer, run->settings, run->group, -1, error));
    enum ks_status status = ks_partitions_find_all(partitions, run, kafka, error);
    ks_partitions_free(partitions);
    if (status == KS_FAULT) {
        ks_log(KS_WARN, "%s", error->text);
        return KS_OK;
    }
    KS_TRY(status);
    KS_TRY(ks_partitions_read(partitions, run, kafka, waiting->sink, error));
    KS_TRY(ks_partitions_measure(partitions, kafka, error));
    ks_each(partition, partitions) {
        KS_TRY(ks_partition_check(partition, run, error));
        partition->position.offset = start_of(partition);
    }
    return KS_OK;
}

enum ks_status ks_waiting_open(struct ks_waiting *waiting, struct ks_run *run,
                               struct ks_error *error)
{
    const struct ks_sink_kind *kind = run->host->sink;
    *waiting = (struct ks_waiting){.run = run, .sink = kind->open(run->settings, run->group)};
    if (run->errors.table || run->stores_offsets)
        KS_TRY(kind->connect(waiting->sink, error));
    KS_TRY(ks_recall_first_ids(run, waiting->sink, error));
    return run->errors.topic ? open_topic(waiting, error) : KS_OK;
}

void ks_waiting_close(struct ks_waiting *waiting)
{
    ks_partitions_free(&waiting->partitions);
    ks_consumer_close(&waiting->consumer);
    waiting->run->host->sink->close(waiting->sink);
}

static enum ks_status visit_table(struct visit *v, struct ks_error *error)
{
    const struct ks_sink_kind *kind = v->waiting->run->host->sink;
    for (struct ks_message last = {0};; ks_arena_reset(&v->arena)) {
        struct ks_messages page;
        KS_TRY(kind->dead_letters(v->waiting->sink, &v->arena, last.letter ? &last : NULL, PAGE,
                                  &page, error));
        if (!page.count)
            return KS_OK;
        ks_each(record, &page) {
            last.letter = record->letter;
            record->letter_stage = record->letter_stage ? record->letter_stage : "";
            record->letter_error = record->letter_error ? record->letter_error : "";
            KS_TRY(v->visitor(v->context, &(struct ks_letter){record, true, NULL}, error));
        }
    }
}

static const char *stage_named(const char *connects)
{
    static const char *const stages[][2] = {
        {"KEY_CONVERTER", "key"},
        {"VALUE_CONVERTER", "value"},
        {"HEADER_CONVERTER", "value"},
        {"TRANSFORMATION", "transform"},
    };
    for (size_t i = 0; i < KS_COUNT(stages); i++)
        if (connects && strcmp(connects, stages[i][0]) == 0)
            return stages[i][1];
    return "write";
}

/* The sender's name would not tell, since a discard signs the letters that it moves. */
static bool is_from_kspec(const struct ks_message *letter)
{
    static const char name[] = KS_LETTER_HEADER "keep";
    return ks_message_header(letter, name, strlen(name));
}

static enum ks_status visit_message(struct visit *v, const struct ks_message *message,
                                    struct ks_error *error)
{
    struct ks_message copy = *message, *record = &v->opener.record;
    ks_arena_reset(&v->arena);
    if (copy.headers.count)
        copy.headers.items =
            ks_copy(&v->arena, copy.headers.items, copy.headers.count * sizeof(struct ks_header));
    enum ks_letter_kind kind = ks_letter_unwrap(&v->opener, &copy);
    if (kind == KS_LETTER_FOREIGN)
        return KS_OK;
    record->letter_stage = stage_named(record->letter_stage);
    record->letter_error = record->letter_error ? record->letter_error : "it gives no cause";
    struct ks_letter letter = {kind == KS_LETTER_DUE ? record : NULL, is_from_kspec(message),
                               message};
    return v->visitor(v->context, &letter, error);
}

static enum ks_status seek(struct ks_consumer *consumer, const struct ks_position *position,
                           struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    ks_position_list(position, list);
    ks_consumer_withdraw(consumer);
    ks_consumer_offer(consumer, rd_kafka_topic_partition_list_copy(list));
    enum ks_status status = ks_consumer_start(consumer, list, error);
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static enum ks_status visit_partition(struct visit *v, const struct ks_partition *partition,
                                      struct ks_error *error)
{
    struct ks_consumer *consumer = &v->waiting->consumer;
    const struct ks_fetched *fetched = &consumer->inbox.fetched;
    const struct ks_message *message = &fetched->message;
    KS_TRY(seek(consumer, &partition->position, error));
    for (int64_t heard = ks_now_millis(); ks_now_millis() - heard < KS_KAFKA_TIMEOUT;) {
        KS_TRY(ks_inbox_next(&consumer->inbox, error));
        if (!message->topic || message->partition != partition->position.partition) {
            poll(NULL, 0, WAIT);
            continue;
        }
        if (fetched->is_record && message->offset < partition->log_end)
            KS_TRY(visit_message(v, message, error));
        if (message->offset + fetched->is_record >= partition->log_end)
            return KS_OK;
        heard = ks_now_millis();
    }
    return ks_kafka_fail(&consumer->kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, error, "read topic %s",
                         partition->position.topic);
}

enum ks_status ks_waiting_visit(struct ks_waiting *waiting, ks_letter_visitor *visit, void *context,
                                struct ks_error *error)
{
    struct visit v = {.waiting = waiting, .visitor = visit, .context = context};
    ks_letter_opener_init(&v.opener, waiting->run);
    enum ks_status status = waiting->run->errors.table ? visit_table(&v, error) : KS_OK;
    ks_each(partition, &waiting->partitions)
        if (status == KS_OK && partition->position.offset < partition->log_end)
            status = visit_partition(&v, partition, error);
    ks_letter_opener_close(&v.opener);
    ks_arena_free(&v.arena);
    return status;
}
