/* Kafka orders records only within a partition, and a backlog is read a large piece of one
 * partition at a time. So where one row's records are on several, an old one often comes last.
 *
 * The worker remembers, for the rows that it wrote most recently, from which partition and with
 * which timestamp. A record that is older than such a write from another partition is left out.
 * Within a partition the offsets decide, whatever the timestamps say.
 *
 * It cannot remember what it has dropped to save memory, what was written before it started, or
 * what other members of the group write. That is harmless while each row keeps to one partition,
 * as nearly all do. Once rows have been seen to scatter, a record that may be older than such a
 * write stops the program.
 *
 * Where the record's key names the row, rows scatter only when partitions are added or producers
 * deal keys differently, and then a good part of them do. A sample of the rows shows that, so past
 * the start of each partition the others cost no more than a hash until it has. */
#include "runtime/worker/ordering.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/settings.h"
#include "runtime/offsets/partitions.h"

/* Slots of 16 bytes. */
enum {
    FIRST_CAPACITY = 1 << 12,
    USUAL_CAPACITY = 1 << 17,
    FULL_CAPACITY = 1 << 21,
};

enum {
    BEFORE_SAMPLING = 2048, /* rows that each writer writes */
    SAMPLE_BITS = 5,        /* one row in 32 */
};

#define NEVER INT64_MIN

struct topic {
    bool is_shared;          /* other members read some of its partitions */
    int64_t scattered_until; /* as the notes of its offsets have it; or 0 */
};

struct partition {
    const char *topic;
    int32_t number;
    int64_t start; /* the offset from which this worker has read it; -1 while it does not */
    struct topic of_topic;
};

/* The rows of one table, as one list of key columns names them. The rest are timestamps. */
struct table {
    uint64_t seed;
    struct ks_map topics;    /* that write to it */
    int64_t scattered_until; /* the newest write that shared its row with another partition's */
    int64_t forgotten_until; /* the newest write that was dropped from memory */
    int64_t unchecked_until; /* that, when a record older than it was last let through */
    int64_t skipped_until;   /* the newest write that was not in the sample */
};

/* What a kind of write does to its row. Unlike a target, it outlives the code. */
struct ks_write_shape {
    struct table *table;
    enum ks_op op;
    bool has_version;
    bool is_keyed;             /* the record's key names its row */
    bool cannot_scatter;       /* its key holds the record's partition */
    struct ks_strings columns; /* but for the keys */
    struct ks_map fills;       /* the same, by name */
    struct ks_map writers;
    struct ks_row_writer *last;
};

/* A partition, and the shape of what it writes. */
struct ks_row_writer {
    const struct partition *partition;
    const struct ks_write_shape *shape;
    bool is_partial; /* it leaves some of the shape's columns unchanged */
    uint16_t number;
    int unsampled;        /* rows to go before a sample will do */
    int64_t checked_from; /* no other partition has a newer record before its start */
};

/* A row of the record at hand. */
struct incoming {
    struct ks_ordering *ordering;
    const struct ks_packed *record;
    struct ks_partition *source; /* NULL unless it came from Kafka */
    struct ks_row_writer *writer;
    struct ks_recent_write write;
    struct ks_error *error;
};

static struct partition *partition_for(struct ks_ordering *ordering, const char *topic,
                                       int32_t number)
{
    struct ks_buffer name = {0};
    ks_printf(&name, "%d %s", number, topic);
    struct partition *partition = ks_map_find(&ordering->partitions, ks_buffer_text(&name));
    if (!partition) {
        partition = ks_new(&ordering->arena, struct partition);
        *partition = (struct partition){
            .topic = ks_strdup(&ordering->arena, topic), .number = number, .start = -1};
        ks_map_set(&ordering->partitions, &ordering->arena, ks_buffer_text(&name), partition);
    }
    ks_buffer_free(&name);
    return partition;
}

void ks_ordering_assigned(struct ks_ordering *ordering)
{
    const struct ks_partitions *all = ordering->feed->partitions;
    bool has_several = !all || all->count > 1;
    ordering->is_needed = ordering->run->host->sink->capabilities.replaces_rows && has_several &&
                          !ordering->run->replica.transactions;
    if (!all || !ordering->is_needed || ordering->run->options.command == KS_COMMAND_REPLAY)
        return;

    struct ks_arena arena = {0};
    struct ks_map topics = {0};
    ks_each(each, all) {
        struct topic *topic = ks_map_find(&topics, each->position.topic);
        if (!topic)
            ks_map_set(&topics, &arena, each->position.topic, topic = ks_new(&arena, struct topic));
        topic->is_shared |= !each->owned;
        if (each->note.scattered_until > topic->scattered_until)
            topic->scattered_until = each->note.scattered_until;
    }
    ks_each(each, all) {
        const struct ks_position *position = &each->position;
        struct partition *partition = partition_for(ordering, position->topic, position->partition);
        partition->of_topic = *(struct topic *)ks_map_find(&topics, position->topic);
        if (!each->owned || partition->start < 0)
            partition->start = each->owned ? position->offset : -1;
    }
    ks_arena_free(&arena);
}

void ks_ordering_open(struct ks_ordering *ordering, const struct ks_run *run,
                      const struct ks_feed *feed)
{
    *ordering = (struct ks_ordering){.run = run, .feed = feed, .generation = 1};
    struct ks_error unused;
    struct ks_settings settings = {run->settings, &ordering->arena, KS_OK, &unused};
    ordering->has_versions = ks_setting_text(&settings, "sink.newer_by");
    ks_ordering_assigned(ordering);
}

void ks_ordering_close(struct ks_ordering *ordering)
{
    free(ordering->recent.slots);
    ks_arena_free(&ordering->arena);
}

/* Afterwards it knows as little as after a restart. */
static void reset(struct ks_ordering *ordering)
{
    unsigned generation = ordering->generation;
    ks_ordering_close(ordering);
    ks_ordering_open(ordering, ordering->run, ordering->feed);
    ordering->generation = generation + 1;
}

static struct table *table_for(struct ks_ordering *ordering, const struct ks_buffer *name)
{
    size_t size = ks_buffer_size(name);
    struct table *table = ks_map_get(&ordering->tables, name->start, size);
    if (table)
        return table;
    table = ks_new(&ordering->arena, struct table);
    table->seed = ks_hash(name->start, size);
    table->scattered_until = table->forgotten_until = table->unchecked_until = NEVER;
    table->skipped_until = NEVER;
    ks_map_put(&ordering->tables, &ordering->arena, name->start, size, table);
    return table;
}

static const struct ks_column *column_at(const struct ks_write *write, int cell)
{
    return &write->table->columns[write->columns[cell]];
}

/* A parent's children count as one row, which the delete in front of them writes. */
static enum ks_op op_of(const struct ks_write *write)
{
    return write->clears ? KS_UPSERT : write->op;
}

static struct ks_write_shape *new_shape(struct ks_arena *arena, struct table *table,
                                        const struct ks_write *write)
{
    struct ks_write_shape *shape = ks_new(arena, struct ks_write_shape);
    *shape = (struct ks_write_shape){
        .table = table, .op = op_of(write), .has_version = write->newer_by >= 0};
    for (int cell = 0; cell < write->key_count; cell++) {
        int flags = column_at(write, cell)->flags;
        shape->cannot_scatter |= (flags & KS_COLUMN_PARTITION) != 0;
        shape->is_keyed |= (flags & KS_COLUMN_RECORD_KEY) != 0;
    }
    for (int cell = write->key_count; cell < write->column_count; cell++) {
        const char *name = ks_strdup(arena, column_at(write, cell)->name);
        ks_push(arena, &shape->columns, name);
        ks_map_set(&shape->fills, arena, name, name);
    }
    return shape;
}

static void put_name(struct ks_buffer *out, const char *name)
{
    ks_put(out, name, strlen(name) + 1);
}

/* In a sink without tables, the row's key says where it goes. */
static struct ks_write_shape *shape_for(struct ks_ordering *ordering,
                                        const struct ks_target *target)
{
    const struct ks_write *write = target->write;
    struct ks_buffer name = {0};
    put_name(&name, target->schema ? target->schema : "");
    put_name(&name, ordering->run->host->sink->capabilities.has_tables ? target->table : "");
    for (int cell = 0; cell < write->key_count; cell++)
        put_name(&name, column_at(write, cell)->name);
    struct table *table = table_for(ordering, &name);

    ks_printf(&name, "%d %d %d ", op_of(write), write->key_count, write->newer_by);
    for (int cell = write->key_count; cell < write->column_count; cell++)
        put_name(&name, column_at(write, cell)->name);
    struct ks_write_shape *shape = ks_map_get(&ordering->shapes, name.start, ks_buffer_size(&name));
    if (!shape) {
        shape = new_shape(&ordering->arena, table, write);
        ks_map_put(&ordering->shapes, &ordering->arena, name.start, ks_buffer_size(&name), shape);
    }
    ks_buffer_free(&name);
    return shape;
}

__attribute__((noinline)) static struct ks_row_writer *find_writer(struct ks_ordering *ordering,
                                                                   const struct ks_batch_row *row,
                                                                   const struct ks_message *from)
{
    struct ks_target *target = row->target;
    if (ordering->writers.count == KS_MAX_WRITERS)
        reset(ordering);
    if (target->shape_generation != ordering->generation)
        target->shape = shape_for(ordering, target);
    target->shape_generation = ordering->generation;

    struct ks_arena *arena = &ordering->arena;
    struct ks_write_shape *shape = target->shape;
    const struct partition *partition = partition_for(ordering, from->topic, from->partition);
    const uintptr_t name[] = {(uintptr_t)partition, row->partial};
    if ((shape->last = ks_map_get(&shape->writers, name, sizeof name)))
        return shape->last;

    shape->last = ks_new(arena, struct ks_row_writer);
    ks_push(arena, &ordering->writers, shape->last);
    *shape->last = (struct ks_row_writer){partition,       shape,
                                          row->partial,    (uint16_t)ordering->writers.count,
                                          BEFORE_SAMPLING, INT64_MAX};
    ks_map_put(&shape->writers, arena, name, sizeof name, shape->last);
    ks_map_set(&shape->table->topics, arena, partition->topic, partition);
    int64_t noted = ordering->has_versions ? 0 : partition->of_topic.scattered_until;
    if (noted && noted > shape->table->scattered_until)
        shape->table->scattered_until = noted;
    return shape->last;
}

static struct ks_row_writer *writer_for(struct ks_ordering *ordering,
                                        const struct ks_batch_row *row,
                                        const struct ks_message *from)
{
    const struct ks_target *target = row->target;
    struct ks_row_writer *last =
        target->shape_generation == ordering->generation ? target->shape->last : NULL;
    bool is_same = last && last->partition->number == from->partition &&
                   last->is_partial == row->partial &&
                   strcmp(last->partition->topic, from->topic) == 0;
    return is_same ? last : find_writer(ordering, row, from);
}

static const struct ks_row_writer *writer_of(const struct ks_ordering *ordering,
                                             const struct ks_recent_write *write)
{
    return ordering->writers.items[write->writer - 1];
}

/* What a write means for an older one to its row that comes after it. */
enum effect {
    UNRELATED,  /* their order makes no difference, or the database sees to it */
    SUPERSEDES, /* nothing of the older one would have remained */
    OVERLAPS,   /* only some of it would */
};

/* Sets *common to a column that both fill, if their effect depends on columns. */
static enum effect effect_on(const struct ks_row_writer *newer, const struct ks_row_writer *older,
                             const char **common)
{
    const struct ks_write_shape *a = newer->shape, *b = older->shape;
    if (b->op == KS_DELETE)
        return a->op == KS_UPSERT && !b->has_version ? SUPERSEDES : UNRELATED;
    if (a->has_version)
        return UNRELATED;
    if (a->op == KS_DELETE || (a == b && !newer->is_partial))
        return SUPERSEDES;

    /* An update does not make the row that the older upsert would have. */
    bool covers = !newer->is_partial && (a->op == KS_UPSERT || b->op == KS_UPDATE);
    ks_each(column, &b->columns) {
        if (ks_map_find(&a->fills, *column))
            *common = *column;
        else
            covers = false;
    }
    return covers ? SUPERSEDES : *common ? OVERLAPS : UNRELATED;
}

static const char *usual_way_out(const struct ks_ordering *ordering)
{
    return ordering->run->host->sink->capabilities.has_tables
               ? "set sink.newer_by to a column that grows with each change, such as "
                 "connect_timestamp with `coordinates: true`"
               : "give each record its object's id as its key, or read them from one partition";
}

static enum ks_status stop_with(const struct incoming *a, const char *why, const char *way_out)
{
    const struct partition *partition = a->writer->partition;
    return ks_fail(a->error, KS_FAULT, "topic %s, partition %d, offset %" PRId64 ": %s; %s",
                   partition->topic, partition->number, a->record->offset, why, way_out);
}

static enum ks_status stop(const struct incoming *a, const char *why)
{
    return stop_with(a, why, usual_way_out(a->ordering));
}

static enum ks_status stop_unordered(const struct incoming *a)
{
    return stop(a, "the records of one row come on several partitions, and these have been read "
                   "too far apart to tell which is the latest");
}

/* sink.newer_by would leave out the columns that only the older topic fills. */
static enum ks_status stop_at_overlap(const struct incoming *a, const struct ks_row_writer *newer,
                                      const char *column)
{
    const char *topic = newer->partition->topic;
    if (strcmp(topic, a->writer->partition->topic) == 0)
        return stop(a, "a newer record from another partition has written a part of its row");
    struct ks_arena *arena = &a->ordering->arena;
    return stop_with(
        a, ks_format(arena, "a newer record of topic %s has written a part of its row", topic),
        ks_format(arena, "let only one of the two topics fill \"%s\"", column));
}

/* Compares with an earlier write to the same row, from another partition. */
static enum ks_status compare_writes(const struct incoming *a,
                                     const struct ks_recent_write *earlier, bool *is_superseded)
{
    struct ks_ordering *ordering = a->ordering;
    const struct ks_row_writer *other = writer_of(ordering, earlier);
    bool is_late = earlier->timestamp > a->write.timestamp;
    const char *common = NULL;
    enum effect effect =
        is_late ? effect_on(other, a->writer, &common) : effect_on(a->writer, other, &common);
    if (effect == UNRELATED)
        return KS_OK;
    ordering->may_grow = true;
    *is_superseded |= is_late && effect == SUPERSEDES;
    if (ordering->has_versions)
        return KS_OK;

    struct table *table = a->writer->shape->table;
    int64_t latest = is_late ? earlier->timestamp : a->write.timestamp;
    bool was_sampling = table->skipped_until != NEVER && table->scattered_until == NEVER;
    if (latest > table->scattered_until)
        table->scattered_until = latest;

    /* So that a restart is as wary. Without sink.newer_by to turn to, it would never get past. */
    if (a->source && ordering->run->host->sink->capabilities.has_tables)
        a->source->note.scattered_until = table->scattered_until;

    /* What has happened to this row has then happened unseen to others. */
    if (latest <= table->unchecked_until ||
        (is_late && (was_sampling || latest <= table->skipped_until)))
        return stop_unordered(a);
    if (is_late && effect == OVERLAPS)
        return stop_at_overlap(a, other, common);
    if (is_late && a->writer->partition->of_topic.is_shared)
        return stop(a, "the records of one row come on several partitions, which several members "
                       "of the group read in no common order");
    return KS_OK;
}

/* Asks the brokers whether another partition has a newer record before this worker's start. */
static enum ks_status check_before_start(const struct incoming *a)
{
    struct ks_ordering *ordering = a->ordering;
    const struct ks_feed *feed = ordering->feed;
    if (!feed->partitions || a->write.timestamp >= a->writer->checked_from)
        return KS_OK;

    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(each, feed->partitions) {
        const struct ks_position *position = &each->position;
        const struct partition *other =
            partition_for(ordering, position->topic, position->partition);
        if (other != a->writer->partition && other->start > 0 &&
            ks_map_find(&a->writer->shape->table->topics, other->topic))
            rd_kafka_topic_partition_list_add(list, other->topic, other->number)->offset =
                a->write.timestamp + 1;
    }
    enum ks_status status = list->cnt ? ks_kafka_look_up(feed->kafka, list, a->error) : KS_OK;
    for (int i = 0; i < list->cnt && status == KS_OK; i++) {
        const rd_kafka_topic_partition_t *newer = &list->elems[i];
        if (newer->offset >= 0 &&
            newer->offset < partition_for(ordering, newer->topic, newer->partition)->start)
            status = stop_unordered(a);
    }
    rd_kafka_topic_partition_list_destroy(list);
    if (status == KS_OK)
        a->writer->checked_from = a->write.timestamp;
    return status;
}

/* No write to its row is remembered, which need not mean that there was none. */
static enum ks_status check_unknown(const struct incoming *a)
{
    struct table *table = a->writer->shape->table;
    bool may_be_forgotten = a->write.timestamp < table->forgotten_until;
    if (a->write.timestamp < table->scattered_until)
        return may_be_forgotten ? stop_unordered(a) : check_before_start(a);
    if (may_be_forgotten)
        table->unchecked_until = table->forgotten_until;
    return KS_OK;
}

static void forget(void *ordering, const struct ks_recent_write *write)
{
    struct table *table = writer_of(ordering, write)->shape->table;
    if (write->timestamp > table->forgotten_until)
        table->forgotten_until = write->timestamp;
}

static void make_room(struct ks_ordering *ordering)
{
    size_t capacity = ordering->recent.capacity;
    bool can_afford =
        2 * ks_recent_size(&ordering->recent) <= ks_budget_for_ordering(&ordering->run->budget);
    if (capacity < (ordering->may_grow && can_afford ? FULL_CAPACITY : USUAL_CAPACITY))
        ks_recent_grow(&ordering->recent, capacity ? 2 * capacity : FIRST_CAPACITY);
    else
        ks_recent_halve(&ordering->recent, forget, ordering);
}

/* Compares the write with those that its row has had, and remembers it unless it is superseded. */
__attribute__((noinline)) static enum ks_status record_write(const struct incoming *a,
                                                             bool *is_superseded)
{
    struct ks_ordering *ordering = a->ordering;
    struct ks_recent_writes *recent = &ordering->recent;
    if (ks_recent_is_full(recent))
        make_room(ordering);

    bool is_known = false;
    struct ks_recent_write *alike = NULL, *slot = ks_recent_first(recent, a->write.row);
    for (; slot->writer; slot = ks_recent_next(recent, slot)) {
        if (slot->row != a->write.row)
            continue;
        is_known = true;
        const struct ks_row_writer *other = writer_of(ordering, slot);
        if (other->partition != a->writer->partition)
            KS_TRY(compare_writes(a, slot, is_superseded));
        if (other->shape == a->writer->shape && other->is_partial == a->writer->is_partial)
            alike = slot;
    }
    if (!is_known)
        KS_TRY(check_unknown(a));

    bool is_outdated = alike && alike->timestamp > a->write.timestamp &&
                       writer_of(ordering, alike)->partition != a->writer->partition;
    if (!*is_superseded && !is_outdated) {
        recent->count += !alike;
        *(alike ? alike : slot) = a->write;
    }
    return KS_OK;
}

static bool is_outside_sample(const struct incoming *a)
{
    struct ks_row_writer *writer = a->writer;
    struct table *table = writer->shape->table;
    if (writer->unsampled) {
        writer->unsampled--;
        return false;
    }
    if (!writer->shape->is_keyed || a->record->key_size < 0 || a->ordering->has_versions ||
        table->topics.count > 1 || table->scattered_until != NEVER ||
        !(a->write.row >> (64 - SAMPLE_BITS)))
        return false;
    if (a->write.timestamp > table->skipped_until)
        table->skipped_until = a->write.timestamp;
    return true;
}

static enum ks_status check_row(struct ks_ordering *ordering, const struct ks_pending *pending,
                                const struct ks_batch_row *row, bool *is_superseded,
                                struct ks_error *error)
{
    const struct ks_write *write = row->target->write;
    if (write->op != KS_UPSERT && write->op != KS_UPDATE && write->op != KS_DELETE)
        return KS_OK;
    if (write->one_of_equals) /* it names no row, so no other record can supersede it */
        return KS_OK;
    if (ordering->has_versions && !write->table->deletes)
        return KS_OK;
    const struct ks_entry *entry = &pending->entries.items[row->record];
    const struct ks_packed *record = entry->record;
    struct incoming a = {ordering, record, entry->partition,
                         writer_for(ordering, row, record->rest), .error = error};
    if (a.writer->shape->cannot_scatter)
        return KS_OK;

    if (record->key_size < 0 && !ordering->has_versions) {
        ordering->may_grow = true;
        if (a.writer->partition->of_topic.is_shared)
            return stop(&a, "it has no key, so its row's records may be on any partition, and "
                            "several members of the group read those in no common order");
    }
    if (record->rest->timestamp.null || record->timestamp < 0 ||
        record->timestamp > KS_MAX_WRITE_TIME)
        return KS_OK;

    struct ks_cursor key =
        ordering->run->host->sink->row_key(write, pending->bytes.start + row->start);
    a.write = (struct ks_recent_write){.row = ks_hash(key.at, (size_t)(key.end - key.at)) ^
                                              a.writer->shape->table->seed,
                                       .timestamp = record->timestamp,
                                       .writer = a.writer->number};
    return is_outside_sample(&a) ? KS_OK : record_write(&a, is_superseded);
}

/* Drops the rows that were to take the place of what this one deletes. */
static void drop_children(struct ks_pending *pending, size_t clear)
{
    const struct ks_target *cleared = pending->batch.rows.items[clear].target;
    for (size_t i = pending->batch.rows.count; --i > clear;) {
        const struct ks_target *target = pending->batch.rows.items[i].target;
        if (target->write->table == cleared->write->table &&
            strcmp(target->table, cleared->table) == 0)
            ks_pending_drop_row(pending, i);
    }
}

enum ks_status ks_ordering_apply(struct ks_ordering *ordering, struct ks_pending *pending,
                                 size_t first, struct ks_error *error)
{
    for (size_t i = first; i < pending->batch.rows.count;) {
        bool is_superseded = false;
        enum ks_status status =
            check_row(ordering, pending, &pending->batch.rows.items[i], &is_superseded, error);
        if (status != KS_OK) {
            ks_pending_undo(pending, pending->decoded - 1);
            return status;
        }
        if (is_superseded && pending->batch.rows.items[i].target->write->clears)
            drop_children(pending, i);
        if (is_superseded)
            ks_pending_drop_row(pending, i);
        else
            i++;
    }
    if (pending->batch.rows.count == first)
        pending->entries.items[pending->decoded - 1].outcome = KS_OUTCOME_SUPERSEDED;
    return KS_OK;
}
