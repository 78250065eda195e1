/* A group without offsets is usually new. But it may also be an old pipeline whose file was
 * renamed, or whose offsets the brokers have dropped, and starting afresh would write everything
 * twice. The evidence is outside the group: other groups' notes, and the messages in a Kafka sink's
 * topic. */
#include "runtime/offsets/first_start.h"

#include <string.h>

#include "runtime/offsets/belonging.h"
#include "runtime/offsets/claim.h"
#include "runtime/source/groups.h"
#include "runtime/source/record_times.h"

struct neighbour {
    const char *group, *topic, *topic_id;
    struct ks_note note;
};

struct start {
    const struct ks_run *run;
    struct ks_kafka *kafka;
    struct ks_sink *sink;
    struct ks_partitions *now;
    struct ks_error *error;

    KS_LIST(struct neighbour) neighbours; /* the offsets of other groups, once they are needed */
    bool knows_neighbours;
};

/* Comparing destinations takes long enough for a short run to end and leave its group, which then
 * accepts any commit. KS_FENCED if it has moved an offset that is about to be replaced. */
static enum ks_status check_unmoved(struct start *s)
{
    struct ks_partitions again;
    enum ks_status status =
        ks_partitions_read_group(&again, s->run, &s->run->reads, s->kafka, s->error);
    ks_each(partition, s->now) {
        const struct ks_partition *found =
            ks_partitions_find(&again, partition->position.topic, partition->position.partition);
        if (!status && partition->owned && found && found->group.offset != partition->group.offset)
            status = KS_FENCED;
    }
    ks_partitions_free(&again);
    return status;
}

/* A destination that was noted but never read for is most likely a slip that has been mended since.
 * It may be replaced, unless the pipeline that noted it is running. */
static enum ks_status replace_unread_notes(struct start *s)
{
    struct ks_error mismatch;
    bool any = false;
    ks_each(partition, s->now) {
        enum ks_status status = ks_belonging_check(s->run, s->sink, partition, s->error);
        if (status != KS_FAULT) {
            KS_TRY(status);
            continue;
        }
        mismatch = *s->error;
        partition->owned = any = true;
    }
    if (!any)
        return KS_OK;
    enum ks_status status = check_unmoved(s);
    if (status == KS_OK)
        status = ks_claim_notes(s->run, s->kafka, s->sink, s->now, true, s->error);
    ks_each(partition, s->now)
        partition->owned = false;
    if (status != KS_FENCED)
        return status;
    *s->error = mismatch;
    return KS_FAULT;
}

static void add_neighbour(struct start *s, const char *group, const char *topic,
                          const char *topic_id, const char *note)
{
    struct ks_arena *arena = &s->now->arena;
    struct ks_note parsed = ks_note_parse(arena, note);
    if (strcmp(group, s->run->group) != 0 && parsed.sink &&
        strcmp(parsed.sink, s->run->host->sink->name) == 0)
        ks_push(arena, &s->neighbours, {group, topic, topic_id, parsed});
}

static enum ks_status find_neighbours(struct start *s)
{
    struct ks_arena *arena = &s->now->arena;
    struct ks_positions stored = {0};
    struct ks_group_offsets committed = {0};
    if (s->knows_neighbours)
        return KS_OK;
    s->knows_neighbours = true;
    if (s->run->stores_offsets)
        KS_TRY(s->run->host->sink->offsets->read_all(s->sink, arena, &stored, s->error));
    else
        KS_TRY(ks_groups_read(s->kafka, arena, &committed, s->error));
    ks_each(row, &stored)
        add_neighbour(s, row->group, row->topic, row->topic_id, row->note);
    ks_each(offset, &committed)
        add_neighbour(s, offset->group, offset->topic, offset->noted.topic_id, offset->noted.note);
    return KS_OK;
}

/* A table that the group filled and that is gone since is free to be filled anew. */
static enum ks_status still_holds_rows(struct start *s, const char *group,
                                       struct ks_destination destination, bool *holds)
{
    *holds = !ks_fills_tables(s->run);
    ks_each(neighbour, &s->neighbours) {
        if (strcmp(neighbour->group, group) != 0)
            continue;
        ks_each(table, &neighbour->note.filled)
            if (!*holds && ks_destination_covers(destination, *table))
                KS_TRY(ks_table_exists(s->run, s->sink, *table, holds, s->error));
    }
    return KS_OK;
}

static bool has_read(const struct start *s, const struct neighbour *neighbour,
                     const struct ks_position *position)
{
    /* History by a backfill, and the rest from now on, is a plan and no mishap. */
    if (neighbour->note.unread || (neighbour->note.backfill && s->run->start_at_latest))
        return false;
    return strcmp(neighbour->topic, position->topic) == 0 &&
           (!neighbour->topic_id || !position->topic_id ||
            strcmp(neighbour->topic_id, position->topic_id) == 0);
}

/* Sets *group to another that has filled the destination from that topic, or to NULL. */
static enum ks_status find_filler(struct start *s, const struct ks_position *position,
                                  struct ks_destination destination, const char **group)
{
    KS_TRY(find_neighbours(s));
    *group = NULL;
    ks_each(neighbour, &s->neighbours) {
        bool holds = false;
        if (has_read(s, neighbour, position) &&
            ks_destinations_have(&neighbour->note.to, destination))
            KS_TRY(still_holds_rows(s, neighbour->group, destination, &holds));
        if (holds) {
            *group = neighbour->group;
            break;
        }
    }
    return KS_OK;
}

static bool has_offsets(const struct ks_partition *partitions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (partitions[i].stored || partitions[i].group.offset >= 0)
            return true;
    return false;
}

/* Most new pipelines have a new destination, and need not look at every group of the cluster. */
static enum ks_status may_be_filled(struct start *s, struct ks_destination destination, bool *may)
{
    const struct ks_sink_kind *kind = s->run->host->sink;
    bool is_pattern =
        strchr(destination.name, '*') || (destination.schema && strchr(destination.schema, '*'));
    *may = true;
    if (kind->holds_since)
        return kind->holds_since(s->sink, destination.name, 0, may, s->error);
    if (ks_fills_tables(s->run) && !is_pattern)
        return ks_table_exists(s->run, s->sink, destination, may, s->error);
    return KS_OK;
}

static enum ks_status refuse_renamed(struct start *s, const struct ks_partition *first)
{
    ks_each(destination, &first->destinations) {
        bool may = true;
        const char *group = NULL;
        /* One look at the neighbours is then cheaper than one at each table. */
        if (!ks_fills_tables(s->run) || !(s->run->stores_offsets || s->knows_neighbours))
            KS_TRY(may_be_filled(s, *destination, &may));
        if (may)
            KS_TRY(find_filler(s, &first->position, *destination, &group));
        if (group)
            return ks_fail(s->error, KS_FAULT,
                           "group %s has filled %s from topic %s, and the new group %s would fill "
                           "it again. If the spec was renamed, set source.group to %s; if this is "
                           "meant, set it to %s",
                           group, ks_destination_label(s->run, *destination, &s->now->arena),
                           first->position.topic, s->run->group, group, s->run->group);
    }
    return KS_OK;
}

/* A message keeps its record's timestamp or gets a later one. So older messages than this are no
 * copies of what is about to be read. INT64_MAX if there is nothing to read. */
static enum ks_status oldest_record_time(struct start *s, const char *topic, int64_t *time)
{
    KS_TRY(ks_partitions_measure(s->now, s->kafka, s->error));
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, s->now)
        if (strcmp(partition->position.topic, topic) == 0 &&
            partition->log_start < partition->log_end)
            ks_position_list(&partition->position, list);

    /* A start at the end passes over records, whatever their age. */
    *time = list->cnt ? 0 : INT64_MAX;
    enum ks_status status = KS_OK;
    if (list->cnt && !s->run->start_at_latest)
        status = ks_first_record_time(s->kafka, list, time, s->error);
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static enum ks_status refuse_expired(struct start *s, const struct ks_partition *first,
                                     struct ks_destination destination)
{
    const struct ks_sink_kind *kind = s->run->host->sink;
    bool found;
    KS_TRY(may_be_filled(s, destination, &found));
    if (!found)
        return KS_OK;
    int64_t time;
    KS_TRY(oldest_record_time(s, first->position.topic, &time));
    if (time == INT64_MAX)
        return KS_OK;
    KS_TRY(kind->holds_since(s->sink, destination.name, time, &found, s->error));
    const char *group = NULL;
    if (found)
        KS_TRY(find_filler(s, &first->position, destination, &group));
    if (!found || group)
        return KS_OK;
    return ks_fail(s->error, KS_FAULT,
                   "group %s has no offsets, but %s has messages that may have come from topic %s: "
                   "the brokers drop the offsets of a group that is down for long. Go on with "
                   "`kspec offsets --reset TIME`, from when it stopped; or, if the pipeline is "
                   "new, start it with `kspec offsets --reset %s`",
                   s->run->group, ks_destination_label(s->run, destination, &s->now->arena),
                   first->position.topic, s->run->start_at_latest ? "latest" : "earliest");
}

static enum ks_status check(struct start *s)
{
    const struct ks_run *run = s->run;
    ks_each(partition, s->now)
        KS_TRY(ks_partition_check(partition, run, s->error));
    KS_TRY(ks_belonging_check_all(run, s->sink, s->now, false, s->error));
    KS_TRY(replace_unread_notes(s));

    /* A group's offsets expire together. */
    bool may_have_expired = run->host->sink->capabilities.dates_rows && !run->revisits &&
                            !has_offsets(s->now->items, s->now->count);
    ks_each(partition, s->now) {
        if (partition->position.partition != 0)
            continue;
        if (run->group_is_default && !has_offsets(partition, (size_t)partition->topic_partitions))
            KS_TRY(refuse_renamed(s, partition));
        if (may_have_expired)
            ks_each(destination, &partition->destinations)
                KS_TRY(refuse_expired(s, partition, *destination));
    }
    return KS_OK;
}

enum ks_status ks_first_start_check(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_sink *sink, struct ks_partitions *now,
                                    struct ks_error *error)
{
    struct start first = {.run = run, .kafka = kafka, .sink = sink, .now = now, .error = error};
    struct start second = first;
    enum ks_status status = check(&first);
    if (status != KS_FAULT)
        return status;

    /* The evidence may be the work of a copy that started meanwhile, whose offsets show by now. */
    ks_partitions_free(now);
    KS_TRY(ks_partitions_read(now, run, kafka, sink, error));
    return check(&second);
}
