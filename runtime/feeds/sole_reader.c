#include "runtime/feeds/sole_reader.h"

#include <string.h>

void ks_sole_reader_close(struct ks_sole_reader *reader)
{
    if (reader->granted)
        rd_kafka_topic_partition_list_destroy(reader->granted);
    ks_map_free(&reader->unrelated);
}

void ks_sole_reader_follow(struct ks_sole_reader *reader, const struct ks_consumer *consumer)
{
    if (reader->granted && consumer->is_whole)
        rd_kafka_topic_partition_list_destroy(reader->granted);
    if (!reader->granted || consumer->is_whole)
        reader->granted = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < consumer->changing->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &consumer->changing->elems[i];
        rd_kafka_topic_partition_list_del(reader->granted, item->topic, item->partition);
        if (consumer->rebalance == KS_ASSIGNING)
            rd_kafka_topic_partition_list_add(reader->granted, item->topic, item->partition);
    }
}

static bool is_written(const struct ks_partitions *now, const struct ks_foreign_key *key)
{
    ks_each(partition, now) {
        ks_each(table, &partition->destinations) {
            struct ks_destination parent = {table->schema ? key->parent_schema : NULL,
                                            key->parent_table};
            if (ks_destination_covers(*table, parent))
                return true;
        }
    }
    return false;
}

static enum ks_status look_at(struct ks_sole_reader *reader, const struct ks_run *run,
                              struct ks_sink *sink, struct ks_partitions *now,
                              struct ks_destination table, bool *is_needed, struct ks_error *error)
{
    const char *label = ks_destination_label(run, table, &now->arena);
    if (*is_needed || strchr(table.name, '*') || ks_map_find(&reader->unrelated, label))
        return KS_OK;
    struct ks_arena arena = {0};
    const struct ks_live_table *live;
    enum ks_status status =
        run->host->sink->tables->describe(sink, table.schema, table.name, &arena, &live, error);
    if (status == KS_OK && live && live->foreign_keys.count)
        ks_each(key, &live->foreign_keys)
            *is_needed |= is_written(now, key);
    else if (status == KS_OK)
        ks_map_set(&reader->unrelated, KS_HEAP, label, reader);
    ks_arena_free(&arena);
    /* What is wrong with a table is said when a record needs it. */
    return status == KS_FAULT ? KS_OK : status;
}

enum ks_status ks_sole_reader_is_needed(struct ks_sole_reader *reader, const struct ks_run *run,
                                        struct ks_sink *sink, struct ks_partitions *now,
                                        bool *is_needed, struct ks_error *error)
{
    *is_needed = run->replica.transactions != NULL;
    /* Several members have to come to the same answer. */
    if ((size_t)reader->granted->cnt < now->count)
        ks_map_free(&reader->unrelated);
    ks_each(partition, now)
        if (partition->position.partition == 0)
            ks_each(table, &partition->destinations)
                KS_TRY(look_at(reader, run, sink, now, *table, is_needed, error));
    return KS_OK;
}

static bool is_in(const rd_kafka_topic_partition_list_t *list, const struct ks_partition *partition)
{
    return rd_kafka_topic_partition_list_find(list, partition->position.topic,
                                              partition->position.partition) != NULL;
}

void ks_sole_reader_share(const struct ks_sole_reader *reader, const struct ks_run *run,
                          bool is_needed, struct ks_consumer *consumer, struct ks_partitions *now)
{
    /* The first partition changes as topics appear, so it is only the second choice. */
    const char *topic = run->replica.transactions;
    const struct ks_partition *decisive = topic ? ks_partitions_find(now, topic, 0) : NULL;
    decisive = decisive ? decisive : now->items;
    bool has_too_many = false;
    ks_each(partition, now) {
        partition->owned = is_in(reader->granted, is_needed ? decisive : partition);
        has_too_many |= !partition->owned && is_in(consumer->assigned, partition);
    }
    /* Only a cooperative rebalance leaves a member any. */
    if (has_too_many) {
        ks_consumer_withdraw(consumer);
        ks_consumer_offer(consumer, rd_kafka_topic_partition_list_new(0));
    }
}
