#include "runtime/topics/truncate.h"

#include <string.h>

#include "runtime/catalogue/identifier.h"
#include "runtime/offsets/partitions.h"
#include "runtime/topics/compare.h"

struct ks_truncate_trial {
    struct ks_decoder *decoder;
    const char *shared; /* a table that the other topic writes to as well */
};

static enum ks_status check_partitions(const struct ks_message *message,
                                       const struct ks_partitions *all, struct ks_kafka *kafka,
                                       struct ks_error *error)
{
    ks_each(partition, all) {
        const struct ks_position *other = &partition->position;
        if (strcmp(other->topic, message->topic) != 0 || other->partition == message->partition)
            continue;
        bool is_empty;
        KS_TRY(ks_kafka_is_empty(kafka, other->topic, other->partition, &is_empty, error));
        if (!is_empty)
            return ks_fail(error, KS_REFUSED,
                           "the source table was truncated, and nothing tells which rows of "
                           "partition %d came before that; give the topic one partition, set "
                           "debezium.transactions, or set `debezium: {truncates: skip}` to keep "
                           "the rows",
                           other->partition);
    }
    return KS_OK;
}

void ks_truncate_try_row(struct ks_truncate_trial *trial, const struct ks_write *write,
                         const struct ks_value *topic)
{
    struct ks_decoder *decoder = trial->decoder;
    const struct ks_table *table = write->table;

    /* Listed topics each have code of their own, and the compiler has compared their tables. */
    bool is_listed = decoder->topic->code.stream->topic >= 0;
    if (topic->null || (is_listed && !strstr(table->name, "${topic}")))
        return;
    struct ks_error unused;
    struct ks_settings settings = {
        .list = decoder->cache.run->settings, .arena = &decoder->scratch, .error = &unused};
    const char *routed = ks_strndup(&decoder->scratch, topic->p, topic->size);
    const char *name = ks_resolve_name(&settings, "sink.table", table->name, routed);
    const char *schema = ks_resolve_name(&settings, "sink.schema", table->schema, routed);

    const struct ks_batch *batch = &decoder->pending->batch;
    for (size_t i = batch->rows.count;
         i-- > 0 && batch->rows.items[i].record == decoder->pending->decoded;) {
        const struct ks_target *target = batch->rows.items[i].target;
        if (target && ks_same_text(target->table, name) && ks_same_text(target->schema, schema))
            trial->shared = target->table;
    }
}

/* Only generated code knows where a router sends a topic, so it is run once for each. */
static enum ks_status check_topics(struct ks_decoder *decoder,
                                   const struct ks_value_version *version,
                                   const struct ks_strings *topics, struct ks_error *error)
{
    struct ks_truncate_trial trial = {.decoder = decoder};
    struct ks_record *rec = &decoder->rec;
    ks_each(topic, topics) {
        if (strcmp(*topic, decoder->message.topic) == 0 ||
            ks_same_text(*topic, decoder->cache.run->replica.transactions))
            continue;
        rec->topic = (struct ks_value){.p = (const ks_u8 *)*topic, .size = strlen(*topic)};
        decoder->trial = &trial;
        version->run(rec);
        decoder->trial = NULL;
        if (trial.shared)
            return ks_fail(error, KS_REFUSED,
                           "the source table was truncated, but table \"%s\" holds the rows of "
                           "topic %s too; give each topic a table of its own",
                           trial.shared, *topic);
    }
    return KS_OK;
}

enum ks_status ks_truncate_check(struct ks_decoder *decoder, const struct ks_value_version *version,
                                 struct ks_error *error)
{
    const struct ks_run *run = decoder->cache.run;
    if (!run->from_kafka || run->options.command == KS_COMMAND_REPLAY)
        return KS_OK;

    struct ks_kafka kafka = {0};
    struct ks_partitions partitions = {0};
    enum ks_status status = ks_kafka_open(&kafka, run->settings, NULL, error);
    if (status == KS_OK)
        status = ks_kafka_reach(&kafka, error);
    if (status == KS_OK)
        status = ks_partitions_find_all(&partitions, run, &kafka, error);
    if (status == KS_OK && !run->replica.transactions)
        status = check_partitions(&decoder->message, &partitions, &kafka, error);
    if (status == KS_OK && run->host->sink->capabilities.has_columns)
        status = check_topics(decoder, version, &partitions.topics, error);
    ks_partitions_free(&partitions);
    ks_kafka_close(&kafka);
    return status;
}
