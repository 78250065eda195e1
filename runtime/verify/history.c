/* Which records the tables should reflect, and which of those Kafka no longer has. */
#include <inttypes.h>

#include "runtime/offsets/belonging.h"
#include "runtime/source/topic_policy.h"
#include "runtime/verify/verification.h"

static enum ks_status end_range(struct ks_verification *v, struct ks_range *range,
                                const struct ks_position *stored, struct ks_error *error)
{
    struct ks_partition *partition = &range->partition;
    KS_TRY(ks_partition_check_identity(partition, stored, error));
    if (stored->offset > partition->log_end)
        return ks_partition_fail(partition, error,
                                 "offset %" PRId64 " is outside the log, which ends at %" PRId64,
                                 stored->offset, partition->log_end);
    if (stored->offset < range->stored)
        return ks_fail(
            error, KS_FAULT,
            "the offset in topic %s, partition %d was moved back meanwhile; verify again",
            stored->topic, stored->partition);
    range->stop = range->stored = stored->offset;
    partition->note = ks_note_parse(&v->arena, stored->note);
    ks_first_ids_load(v->run->first_ids, stored->topic, partition->note.first_ids);
    return partition->note.unread ? KS_OK : ks_belonging_check(v->run, v->sink, partition, error);
}

enum ks_status ks_history_end(struct ks_verification *v, struct ks_error *error)
{
    const struct ks_run *run = v->run;
    size_t known = v->ranges.count;
    KS_TRY(ks_ranges_survey(&v->ranges, &v->reader, &run->topics, run->options.verify.from, error));
    for (size_t i = known; i < v->ranges.count; i++) {
        struct ks_partition *partition = &v->ranges.items[i]->partition;
        partition->destinations =
            partition->position.partition && i > known
                ? v->ranges.items[i - 1]->partition.destinations
                : ks_destinations_of(run, partition->position.topic, &v->arena);
    }
    bool has_run = false;
    ks_each(stored, &v->offsets) {
        struct ks_range *range = ks_ranges_find(&v->ranges, stored->topic, stored->partition);
        if (range && strcmp(stored->group, run->group) == 0) {
            KS_TRY(end_range(v, range, stored, error));
            has_run = true;
        }
    }
    if (has_run)
        return KS_OK;
    return ks_fail(error, KS_FAULT,
                   "the database holds no offsets of group %s in the spec's topics, so there is "
                   "nothing to verify yet; run the pipeline first, or name its group with --group",
                   run->group);
}

/* One that the spec names outright is missed even after its records have expired. Those that a
 * pattern covers may have been dropped for their age. */
static bool must_exist(const struct ks_verification *v, struct ks_destination table)
{
    if (v->run->options.verify.from != KS_NO_TIME || (table.schema && strchr(table.schema, '*')))
        return false;
    ks_each(range, &v->ranges)
        ks_each(filled, &(*range)->partition.note.filled)
            if (ks_destination_covers(table, *filled))
                return true;
    return false;
}

static enum ks_status add_table(struct ks_verification *v, struct ks_map *seen,
                                const struct ks_destination *table, bool is_named,
                                struct ks_error *error)
{
    const struct ks_table_ops *ops = v->run->host->sink->tables;
    const char *label = ks_destination_label(v->run, *table, &v->arena);
    if (ks_map_find(seen, label) || strchr(table->name, '*') ||
        strlen(table->name) > ops->longest_name)
        return KS_OK;
    ks_map_set(seen, &v->arena, label, label);
    const struct ks_live_table *live;
    KS_TRY(ops->describe(v->sink, table->schema, table->name, &v->arena, &live, error));
    if (live || (is_named && must_exist(v, *table)))
        ks_verified_table(v, table->schema, table->name, live);
    return KS_OK;
}

enum ks_status ks_history_add_tables(struct ks_verification *v, struct ks_error *error)
{
    struct ks_map seen = {0};
    ks_each(table, &v->tables) {
        struct ks_destination known = {(*table)->schema, (*table)->name};
        ks_map_set(&seen, &v->arena, ks_destination_label(v->run, known, &v->arena), *table);
    }
    ks_each(range, &v->ranges) {
        const struct ks_partition *partition = &(*range)->partition;
        ks_each(table, &partition->destinations) {
            KS_TRY(add_table(v, &seen, table, true, error));
            ks_each(filled, &partition->note.filled)
                if (ks_destination_covers(*table, *filled))
                    KS_TRY(add_table(v, &seen, filled, false, error));
        }
    }
    return KS_OK;
}

static void doubt_tables(struct ks_verification *v, const struct ks_destinations *destinations,
                         enum ks_doubt doubt)
{
    ks_each(table, &v->tables)
        ks_each(pattern, destinations) {
            const char *schema = (*table)->live ? (*table)->live->schema : (*table)->schema;
            if (ks_destination_covers(*pattern, (struct ks_destination){schema, (*table)->name}) ||
                ks_destination_covers(*pattern,
                                      (struct ks_destination){(*table)->schema, (*table)->name}))
                (*table)->doubts |= 1U << doubt;
        }
}

/* Compaction removes a record for a later one, which the pipeline may not have reached. */
static enum ks_status find_compaction(struct ks_verification *v, struct ks_map *policies,
                                      struct ks_range *range, struct ks_error *error)
{
    const char *topic = range->partition.position.topic;
    enum ks_cleanup *policy = ks_map_find(policies, topic);
    if (!policy) {
        ks_map_set(policies, &v->arena, topic, policy = ks_new(&v->arena, enum ks_cleanup));
        KS_TRY(ks_topic_cleanup(&v->reader.consumer.kafka, topic, policy, error));
    }
    range->is_compacted = *policy != KS_CLEANUP_DELETE;
    if (range->is_compacted) {
        range->stop = range->partition.log_end;
        doubt_tables(v, &range->partition.destinations, KS_DOUBT_COMPACTED);
    }
    return KS_OK;
}

enum ks_status ks_history_find_holes(struct ks_verification *v, struct ks_error *error)
{
    struct ks_map policies = {0};
    ks_each(each, &v->ranges) {
        struct ks_range *range = *each;
        if (range->start && range->stored)
            doubt_tables(v, &range->partition.destinations, KS_DOUBT_EXPIRED);
        if (range->has_gaps)
            KS_TRY(find_compaction(v, &policies, range, error));
    }
    ks_each(stored, &v->offsets) {
        const char *letters = v->run->errors.topic;
        if (ks_ranges_find(&v->ranges, stored->topic, stored->partition) ||
            (letters && strcmp(stored->topic, letters) == 0))
            continue;
        struct ks_note note = ks_note_parse(&v->arena, stored->note);
        doubt_tables(v, &note.filled, KS_DOUBT_OTHER_TOPICS);
    }
    return KS_OK;
}
