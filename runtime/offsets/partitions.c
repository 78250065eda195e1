#include "runtime/offsets/partitions.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/source/offset_note.h"

enum {
    LONGEST_TOPIC = 255
};

struct key {
    int32_t partition;
    char topic[LONGEST_TOPIC];
};

static size_t make_key(struct key *key, const char *topic, int32_t partition)
{
    size_t size = strnlen(topic, sizeof key->topic);
    key->partition = partition;
    memcpy(key->topic, topic, size);
    return offsetof(struct key, topic) + size;
}

static void *map_get(const struct ks_map *map, const char *topic, int32_t partition)
{
    struct key key;
    return ks_map_get(map, &key, make_key(&key, topic, partition));
}

static void map_put(struct ks_map *map, struct ks_arena *arena, const struct ks_position *position,
                    const void *value)
{
    struct key key;
    ks_map_put(map, arena, &key, make_key(&key, position->topic, position->partition), value);
}

struct ks_partition *ks_partitions_find(const struct ks_partitions *partitions, const char *topic,
                                        int32_t partition)
{
    return map_get(&partitions->index, topic, partition);
}

static void add_partitions(struct ks_partitions *out, const struct ks_cluster *cluster,
                           const struct ks_run *run)
{
    ks_each(topic, &cluster->topics) {
        ks_push(&out->arena, &out->topics, topic->name);
        struct ks_destinations destinations = {0};
        bool has_rows =
            !run->replica.transactions || strcmp(topic->name, run->replica.transactions);
        if (!ks_reads_letters(&run->options) && !run->options.dry_run && has_rows)
            destinations = ks_destinations_of(run, topic->name, &out->arena);
        for (int32_t i = 0; i < topic->partitions; i++)
            ks_push(&out->arena, out,
                    {.position = {.topic = topic->name,
                                  .partition = i,
                                  .offset = -1,
                                  .leader_epoch = -1,
                                  .cluster_id = cluster->id,
                                  .topic_id = topic->id},
                     .destinations = destinations,
                     .topic_partitions = topic->partitions,
                     .leaderless = topic->leaderless[i],
                     .end = map_get(&run->ends.by_partition, topic->name, i)});
    }
    ks_each(partition, out)
        map_put(&out->index, &out->arena, &partition->position, partition);
}

static rd_kafka_topic_partition_list_t *list_all(const struct ks_partitions *partitions,
                                                 int64_t offset)
{
    rd_kafka_topic_partition_list_t *list =
        rd_kafka_topic_partition_list_new((int)partitions->count);
    ks_each(partition, partitions)
        rd_kafka_topic_partition_list_add(list, partition->position.topic,
                                          partition->position.partition)
            ->offset = offset;
    return list;
}

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static enum ks_status take_committed(struct ks_partitions *partitions,
                                     const rd_kafka_topic_partition_t *item, struct ks_error *error)
{
    struct ks_partition *found = ks_partitions_find(partitions, item->topic, item->partition);
    struct ks_noted noted = ks_noted(&partitions->arena, item);
    if (noted.format > KS_OFFSETS_FORMAT && !noted.is_mirror)
        return ks_fail(error, KS_FAULT,
                       "the group's offset in topic %s has a note in format %d, and this kspec "
                       "knows formats up to %d: use the version that wrote it",
                       item->topic, noted.format, KS_OFFSETS_FORMAT);
    bool is_void = differ(noted.topic_id, found->position.topic_id);
    found->group.offset = is_void ? RD_KAFKA_OFFSET_INVALID : item->offset;
    found->group.leader_epoch = rd_kafka_topic_partition_get_leader_epoch(item);
    found->group.tagged = noted.is_mirror && !is_void;
    found->is_ours = noted.format && !is_void;
    found->note = ks_note_parse(&partitions->arena, is_void ? NULL : noted.note);
    return KS_OK;
}

static enum ks_status read_group(struct ks_partitions *partitions, struct ks_kafka *kafka,
                                 struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = list_all(partitions, RD_KAFKA_OFFSET_INVALID);
    enum ks_status status = ks_kafka_committed(kafka, list, error);
    for (int i = 0; i < list->cnt && status == KS_OK; i++)
        status = take_committed(partitions, &list->elems[i], error);
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static enum ks_status read_stored(struct ks_partitions *partitions, const struct ks_run *run,
                                  struct ks_sink *sink, struct ks_error *error)
{
    struct ks_positions stored = {0};
    KS_TRY(run->host->sink->offsets->read(sink, &partitions->arena, &stored, error));
    ks_each(position, &stored) {
        struct ks_partition *found =
            ks_partitions_find(partitions, position->topic, position->partition);
        if (!found)
            continue;
        found->stored = position;
        found->is_ours = true;
        found->note = ks_note_parse(&partitions->arena, position->note);
    }
    return KS_OK;
}

static enum ks_status find_all(struct ks_partitions *out, const struct ks_run *run,
                               const struct ks_topics *topics, struct ks_kafka *kafka,
                               struct ks_error *error)
{
    *out = (struct ks_partitions){0};
    struct ks_cluster cluster;
    KS_TRY(ks_topics_describe(topics, kafka, &out->arena, &cluster, error));
    add_partitions(out, &cluster, run);
    return KS_OK;
}

enum ks_status ks_partitions_find_all(struct ks_partitions *out, const struct ks_run *run,
                                      struct ks_kafka *kafka, struct ks_error *error)
{
    return find_all(out, run, &run->reads, kafka, error);
}

enum ks_status ks_partitions_read_group(struct ks_partitions *out, const struct ks_run *run,
                                        const struct ks_topics *topics, struct ks_kafka *kafka,
                                        struct ks_error *error)
{
    KS_TRY(find_all(out, run, topics, kafka, error));
    return read_group(out, kafka, error);
}

enum ks_status ks_partitions_read(struct ks_partitions *out, const struct ks_run *run,
                                  struct ks_kafka *kafka, struct ks_sink *sink,
                                  struct ks_error *error)
{
    /* In this order: a copy stores an offset before it tags one, so a tagged offset with none
     * stored afterwards cannot be a race with that copy. */
    KS_TRY(ks_partitions_read_group(out, run, &run->reads, kafka, error));
    return run->stores_offsets ? read_stored(out, run, sink, error) : KS_OK;
}

void ks_partitions_free(struct ks_partitions *partitions)
{
    ks_arena_free(&partitions->arena);
    *partitions = (struct ks_partitions){0};
}

struct ks_positions ks_partitions_owned(struct ks_partitions *partitions)
{
    struct ks_arena *arena = &partitions->arena;
    struct ks_positions positions = {0};
    ks_each(partition, partitions)
        if (partition->owned)
            ks_push(arena, &positions, partition->position)->note =
                ks_note_print(arena, &partition->note);
    return positions;
}

/* The offsets are in the order of the partitions. */
static enum ks_status look_up(struct ks_partitions *partitions, struct ks_kafka *kafka,
                              int64_t time, int64_t **offsets, struct ks_error *error)
{
    *offsets = ks_new_array(&partitions->arena, int64_t, partitions->count);
    rd_kafka_topic_partition_list_t *list = list_all(partitions, time);
    enum ks_status status = ks_kafka_look_up(kafka, list, error);
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        struct ks_partition *found = ks_partitions_find(partitions, item->topic, item->partition);
        (*offsets)[found - partitions->items] = item->offset;
        if (time == RD_KAFKA_OFFSET_END)
            found->log_epoch = rd_kafka_topic_partition_get_leader_epoch(item);
    }
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

enum ks_status ks_partitions_measure(struct ks_partitions *partitions, struct ks_kafka *kafka,
                                     struct ks_error *error)
{
    int64_t *starts, *ends;
    KS_TRY(look_up(partitions, kafka, RD_KAFKA_OFFSET_BEGINNING, &starts, error));
    KS_TRY(look_up(partitions, kafka, RD_KAFKA_OFFSET_END, &ends, error));
    for (size_t i = 0; i < partitions->count; i++) {
        partitions->items[i].log_start = starts[i];
        partitions->items[i].log_end = ends[i];
    }
    return KS_OK;
}

enum ks_status ks_partitions_at_time(struct ks_partitions *partitions, struct ks_kafka *kafka,
                                     int64_t time, const int64_t **offsets, struct ks_error *error)
{
    int64_t *found;
    KS_TRY(look_up(partitions, kafka, time, &found, error));
    for (size_t i = 0; i < partitions->count; i++)
        if (found[i] < 0)
            found[i] = partitions->items[i].log_end;
    *offsets = found;
    return KS_OK;
}

/* Whoever wrote the records before it, a later leader starts below it only by losing some. */
void ks_partition_place(struct ks_partition *partition, int64_t offset)
{
    partition->position.offset = offset;
    partition->position.leader_epoch = offset > partition->log_start ? partition->log_epoch : -1;
}

enum ks_status ks_partition_fail(const struct ks_partition *partition, struct ks_error *error,
                                 const char *format, ...)
{
    char why[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    return ks_fail(error, KS_FAULT,
                   "topic %s, partition %d: %s; choose where to go on with `kspec offsets --set`, "
                   "or for every partition with `kspec offsets --reset`",
                   partition->position.topic, partition->position.partition, why);
}

enum ks_status ks_partition_check_identity(const struct ks_partition *partition,
                                           const struct ks_position *earlier,
                                           struct ks_error *error)
{
    const struct ks_position *now = &partition->position;
    if (differ(earlier->cluster_id, now->cluster_id))
        return ks_partition_fail(partition, error,
                                 "its offset belongs to cluster %s, but the brokers are cluster %s",
                                 earlier->cluster_id, now->cluster_id);
    if (differ(earlier->topic_id, now->topic_id))
        return ks_partition_fail(partition, error,
                                 "the topic was deleted and created again (its id was %s, and is "
                                 "now %s), so its offset means nothing",
                                 earlier->topic_id, now->topic_id);
    return KS_OK;
}

enum ks_status ks_partition_check(const struct ks_partition *partition, const struct ks_run *run,
                                  struct ks_error *error)
{
    const struct ks_position *stored = partition->stored;
    if (!stored && run->stores_offsets && partition->group.tagged)
        return ks_partition_fail(partition, error,
                                 "group %s has written up to offset %" PRId64 ", but the database "
                                 "holds no offset: it was lost, or is another one",
                                 run->group, partition->group.offset);
    if (!stored)
        return KS_OK;
    KS_TRY(ks_partition_check_identity(partition, stored, error));
    if (!partition->group.tagged && partition->group.offset > stored->offset)
        return ks_partition_fail(partition, error,
                                 "another consumer has moved group %s to offset %" PRId64
                                 ", past the stored offset %" PRId64,
                                 run->group, partition->group.offset, stored->offset);
    return KS_OK;
}

rd_kafka_topic_partition_t *ks_position_list(const struct ks_position *position,
                                             rd_kafka_topic_partition_list_t *list)
{
    rd_kafka_topic_partition_t *item =
        rd_kafka_topic_partition_list_add(list, position->topic, position->partition);
    item->offset = position->offset;
    rd_kafka_topic_partition_set_leader_epoch(item, position->leader_epoch);
    return item;
}

void ks_partition_list(const struct ks_partition *partition, const struct ks_run *run,
                       rd_kafka_topic_partition_list_t *list)
{
    struct ks_arena arena = {0};
    (run->stores_offsets ? ks_note_mirror : ks_note_topic)(
        ks_position_list(&partition->position, list), partition->position.topic_id,
        ks_note_print(&arena, &partition->note));
    ks_arena_free(&arena);
}

enum ks_status ks_ends_fix(struct ks_run *run, struct ks_partitions *partitions,
                           struct ks_kafka *kafka, struct ks_error *error)
{
    const int64_t *at_time = NULL;
    if (run->bounded)
        KS_TRY(ks_partitions_measure(partitions, kafka, error));
    if (run->options.to != KS_NO_TIME)
        KS_TRY(ks_partitions_at_time(partitions, kafka, run->options.to, &at_time, error));
    for (size_t i = 0; i < partitions->count; i++) {
        struct ks_end *end = ks_new(&run->arena, struct ks_end);
        end->offset = at_time        ? at_time[i]
                      : run->bounded ? partitions->items[i].log_end
                                     : INT64_MAX;
        map_put(&run->ends.by_partition, &run->arena, &partitions->items[i].position, end);
    }
    run->ends.remaining = partitions->count;
    run->ends.fixed = true;
    if (run->bounded && !partitions->count)
        ks_run_stop(run);
    return KS_OK;
}

void ks_end_approach(struct ks_run *run, struct ks_end *end, int64_t offset)
{
    if (end && offset >= end->offset && !atomic_exchange(&end->reached, true) &&
        --run->ends.remaining == 0)
        ks_run_stop(run);
}

void ks_end_recede(struct ks_run *run, struct ks_end *end, int64_t offset)
{
    if (end && offset < end->offset && atomic_exchange(&end->reached, false))
        run->ends.remaining++;
}
