/* Kafka gives partitions in no useful order, so those that are ahead pile up here. Past a budget
 * they are paused, which costs what librdkafka had prefetched for them.
 *
 * An empty queue may be idle, or just behind. A connector sends its records in the source's order,
 * but to several brokers, where they land up to a moment apart. So the ends of all logs are
 * measured twice, that moment apart: what was produced before a record that the first measure
 * covers lies within the second. */
#include "runtime/replica/queues.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"
#include "runtime/replica/room.h"

enum {
    BLOCK_SIZE = 56 << 10, /* a record more fits before its arena doubles, at 60 KiB */
    LOOK_AHEAD = 64 << 20, /* twice what a Java producer buffers */
    FETCH_STRIDE = 256,
    LANDING_MILLIS = 100,
    FRESH_MILLIS = 1000,
};

/* Holds consecutive items of one queue. */
struct ks_queue_block {
    struct ks_arena arena;
    size_t items, bytes;
};

struct ks_change_format ks_change_format_of(const struct ks_run *run)
{
    const struct ks_stream *first = run->host->program->streams[0];
    const char *format = run->replica.format;
    return (struct ks_change_format){.encoding = strcmp(format, "avro") == 0 ? KS_CHANGES_IN_AVRO
                                                 : strcmp(format, "protobuf") == 0
                                                     ? KS_CHANGES_IN_PROTOBUF
                                                     : KS_CHANGES_IN_JSON,
                                     .file = first ? first->values->schema : NULL,
                                     .by_transactions = run->replica.transactions != NULL};
}

void ks_queues_open(struct ks_queues *queues, const struct ks_run *run, struct ks_kafka_feed *kafka)
{
    *queues = (struct ks_queues){.run = run,
                                 .kafka = kafka,
                                 .format = ks_change_format_of(run),
                                 .registry = ks_registry_open(run->settings)};
    queues->framing = ks_framing_open(run->settings, false, queues->registry);
    ks_framing_use_file(queues->framing, queues->format.file, NULL);
    queues->retakes = (struct ks_retakes){run, kafka->feed.kafka, kafka->feed.partitions,
                                          &queues->format, .framing = queues->framing};
}

static void free_block(struct ks_queue_block *block)
{
    if (block)
        ks_arena_free(&block->arena);
    free(block);
}

/* Returns the block, if that was its last item. */
static struct ks_queue_block *unlink_head(struct ks_queue *queue)
{
    struct ks_queued *head = queue->head;
    queue->head = head->next;
    if (!queue->head)
        queue->tail = NULL;
    return --head->block->items ? NULL : head->block;
}

void ks_queues_clear(struct ks_queues *queues)
{
    ks_each(queue, queues)
        while (queue->head)
            free_block(unlink_head(queue));
    ks_each(topic, &queues->topics)
        ks_change_reader_close(&topic->reader);
    free_block(queues->spent);
    ks_arena_free(&queues->arena);
    *queues = (struct ks_queues){.run = queues->run,
                                 .kafka = queues->kafka,
                                 .format = queues->format,
                                 .registry = queues->registry,
                                 .framing = queues->framing,
                                 .retakes = queues->retakes};
}

void ks_queues_close(struct ks_queues *queues)
{
    ks_queues_clear(queues);
    ks_retakes_close(&queues->retakes);
    ks_framing_close(queues->framing);
    ks_registry_close(queues->registry);
}

struct ks_source_table *ks_queues_table(struct ks_queues *queues, uint64_t hash)
{
    struct ks_source_table *table = ks_map_get(&queues->tables, &hash, sizeof hash);
    if (!table) {
        table = ks_new(&queues->arena, struct ks_source_table);
        ks_map_put(&queues->tables, &queues->arena, &hash, sizeof hash, table);
    }
    return table;
}

struct ks_queue *ks_queues_of(struct ks_queues *queues, const struct ks_partition *partition)
{
    return &queues->items[partition - queues->kafka->feed.partitions->items];
}

struct ks_queued_topic *ks_queues_topic(struct ks_queues *queues, const char *name)
{
    const struct ks_partition *first = ks_partitions_find(queues->kafka->feed.partitions, name, 0);
    return first && first->owned ? ks_queues_of(queues, first)->topic : NULL;
}

static enum ks_status measure(struct ks_queues *queues, struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)queues->count);
    ks_each(queue, queues)
        if (queue->partition->owned)
            ks_position_list(&queue->partition->position, list)->offset = RD_KAFKA_OFFSET_END;
    enum ks_status status = ks_kafka_look_up(queues->kafka->feed.kafka, list, error);
    for (int i = 0; i < list->cnt && status == KS_OK; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        struct ks_queue *queue =
            ks_queues_of(queues, ks_partitions_find(queues->kafka->feed.partitions, item->topic,
                                                    item->partition));
        queue->earlier_end = queue->end;
        queue->end = item->offset;
    }
    rd_kafka_topic_partition_list_destroy(list);
    queues->measured_at = ks_now_millis();
    queues->wants_measure = false;
    return status;
}

static bool are_fetched(const struct ks_queues *queues)
{
    ks_each(queue, queues)
        if (!queue->head && queue->fetched < queue->end)
            return false;
    return true;
}

bool ks_queues_have_caught_up(struct ks_queues *queues, const struct ks_queue *queue)
{
    if (queue->head->next_offset <= queue->earlier_end)
        return are_fetched(queues);
    ks_each(other, queues)
        if (!other->head && other->partition->owned) {
            queues->wants_measure = true;
            return false;
        }
    return true;
}

bool ks_queues_are_up_to_date(struct ks_queues *queues)
{
    bool is_fresh = ks_now_millis() - queues->measured_at < FRESH_MILLIS;
    queues->wants_measure |= !is_fresh;
    return is_fresh && are_fetched(queues);
}

static size_t budget(const struct ks_queues *queues)
{
    return ks_room_for_queues(&queues->run->budget);
}

static bool is_too_long(const struct ks_queues *queues, const struct ks_queue *queue)
{
    if (queue->topic->looks_ahead && queues->bytes < budget(queues) + LOOK_AHEAD)
        return false;
    return queues->bytes > budget(queues) && queue->bytes > budget(queues) / queues->count;
}

static void set_paused(struct ks_queues *queues, struct ks_queue *queue, bool is_paused)
{
    const struct ks_position *position = &queue->partition->position;
    queue->is_paused = is_paused;
    (is_paused ? ks_consumer_pause : ks_consumer_resume)(queues->kafka->consumer, position->topic,
                                                         position->partition);
}

void ks_queues_pop(struct ks_queues *queues, struct ks_queue *queue)
{
    queue->given = queue->head->next_offset;
    queue->leader_epoch = queue->head->leader_epoch;
    if (queue->skip_to == queue->head)
        queue->skip_to = NULL;
    free_block(queues->spent);
    queues->spent = unlink_head(queue);
    if (!queues->spent)
        return;
    queue->bytes -= queues->spent->bytes;
    queues->bytes -= queues->spent->bytes;
    if (queue->is_paused && queue->bytes <= budget(queues) / queues->count / 2)
        set_paused(queues, queue, false);
}

/* A step forward says nothing that the next item does not, so that takes its place. */
static struct ks_queued *append(struct ks_queue *queue)
{
    struct ks_queued *tail = queue->tail;
    if (tail && tail->change.kind == KS_CHANGE_NONE)
        return tail;
    struct ks_queue_block *block = tail ? tail->block : NULL;
    if (!block || block->bytes >= BLOCK_SIZE) {
        block = ks_resize(NULL, sizeof *block);
        *block = (struct ks_queue_block){0};
    }
    queue->tail = ks_new(&block->arena, struct ks_queued);
    queue->tail->block = block;
    block->items++;
    *(tail ? &tail->next : &queue->head) = queue->tail;
    return queue->tail;
}

static enum ks_status read_record(struct ks_queues *queues, struct ks_queue *queue,
                                  const struct ks_message *message, const struct ks_queued *before,
                                  struct ks_error *error)
{
    struct ks_queued *item = queue->tail;
    struct ks_arena *arena = &item->block->arena;
    struct ks_change_reader *reader = &queue->topic->reader;
    if (queue == queues->boundaries)
        return ks_read_boundary(reader, &queues->format, message, arena, &item->change, error);

    KS_TRY(ks_read_change(reader, &queues->format, message, &item->change, error));
    item->record =
        ks_pack(arena, message, before && before->block == item->block ? before->record : NULL);
    if (item->change.table_number) {
        bool is_same = before && before->table && before->change.table == item->change.table;
        item->table = is_same ? before->table : ks_queues_table(queues, item->change.table);
        item->table->topic = queue->topic;
        item->table->is_read = item->table->is_known = true;
    }
    return KS_OK;
}

static enum ks_status push(struct ks_queues *queues, const struct ks_arrival *arrival,
                           struct ks_error *error)
{
    struct ks_queue *queue = ks_queues_of(queues, arrival->partition);
    const struct ks_queued *before = queue->tail;
    struct ks_queued *item = append(queue);
    item->next_offset = queue->fetched = arrival->next_offset;
    item->leader_epoch = arrival->leader_epoch;
    if (arrival->message)
        KS_TRY(read_record(queues, queue, arrival->message, before, error));

    size_t growth = ks_arena_size(&item->block->arena) - item->block->bytes;
    item->block->bytes += growth;
    queue->bytes += growth;
    queues->bytes += growth;
    if (!queue->is_paused && is_too_long(queues, queue))
        set_paused(queues, queue, true);
    return KS_OK;
}

enum ks_status ks_queues_receive(struct ks_queues *queues, struct ks_arrival *arrival,
                                 enum ks_supply *supply, struct ks_error *error)
{
    KS_TRY(queues->kafka->feed.next(&queues->kafka->feed, arrival, supply, error));
    return *supply == KS_SUPPLY_ENTRY ? ks_retakes_watch(&queues->retakes, arrival, error) : KS_OK;
}

enum ks_status ks_queues_fetch(struct ks_queues *queues, bool *has_news, struct ks_error *error)
{
    *has_news = queues->wants_measure && ks_now_millis() - queues->measured_at >= LANDING_MILLIS;
    if (*has_news)
        return measure(queues, error);
    /* While a measure is all that is missing, the queues that are not empty would only grow. */
    if (queues->wants_measure && queues->bytes > budget(queues) / 2)
        return KS_OK;

    for (int i = 0; i < FETCH_STRIDE; i++) {
        struct ks_arrival arrival;
        enum ks_supply supply;
        KS_TRY(ks_queues_receive(queues, &arrival, &supply, error));
        if (supply != KS_SUPPLY_ENTRY)
            break;
        KS_TRY(push(queues, &arrival, error));
        *has_news = true;
    }
    ks_each(queue, queues)
        if (queue->is_paused && queue->topic->looks_ahead && !is_too_long(queues, queue))
            set_paused(queues, queue, false);
    return KS_OK;
}

/* A partition that was not read in order up to its offset may lack the first events of any
 * transaction that has ended by now. The step has that noted with its offset. */
static enum ks_status note_starts(struct ks_queues *queues, struct ks_error *error)
{
    const struct ks_partition *own = queues->boundaries->partition;
    struct ks_progress unused;
    bool has_moved = !ks_progress_parse(own->note.source, own->position.offset, &unused);
    ks_each(queue, queues) {
        const struct ks_partition *partition = queue->partition;
        bool is_noted = ks_progress_parse(partition->note.source, queue->given, &unused);
        bool starts_within = is_noted ? has_moved && queue->progress.logs->log : queue->given > 0;
        if (queue == queues->boundaries || !partition->owned || !starts_within)
            continue;
        if (!queues->measured_at)
            KS_TRY(measure(queues, error));
        queue->progress.whole_from = queues->boundaries->end;
        KS_TRY(push(queues,
                    &(struct ks_arrival){NULL, queue->partition, queue->given,
                                         .leader_epoch = queue->leader_epoch},
                    error));
    }
    return KS_OK;
}

static void add_queues(struct ks_queues *queues, const struct ks_partitions *partitions)
{
    queues->items = ks_new_array(&queues->arena, struct ks_queue, partitions->count);
    queues->topics.items =
        ks_new_array(&queues->arena, struct ks_queued_topic, partitions->topics.count);
    struct ks_queued_topic *topic = NULL;
    ks_each(partition, partitions) {
        const struct ks_position *position = &partition->position;
        struct ks_queue *queue = &queues->items[queues->count++];
        if (!topic || position->partition == 0) {
            topic = &queues->topics.items[queues->topics.count++];
            *topic = (struct ks_queued_topic){position->topic, queue,
                                              .reader = {queues->framing, position->topic}};
        }
        topic->count++;
        *queue =
            (struct ks_queue){partition, topic, .fetched = MAX(position->offset, 0),
                              .given = position->offset, .leader_epoch = position->leader_epoch};
        ks_progress_parse(partition->note.source, position->offset, &queue->progress);
    }
}

enum ks_status ks_queues_start(struct ks_queues *queues, struct ks_error *error)
{
    ks_queues_clear(queues);
    add_queues(queues, queues->kafka->feed.partitions);
    const char *name = queues->run->replica.transactions;
    const struct ks_queued_topic *boundaries = name ? ks_queues_topic(queues, name) : NULL;
    if (boundaries && boundaries->count > 1)
        return ks_fail(error, KS_FAULT,
                       "topic %s has %zu partitions, and so does not keep the order of the "
                       "source's commits; create it again with one",
                       name, boundaries->count);
    if (boundaries) {
        queues->boundaries = boundaries->queues;
        KS_TRY(note_starts(queues, error));
    }
    ks_each(queue, queues) {
        queue->written = queue->progress;
        ks_progress_join(&queue->topic->progress, &queue->progress);
    }
    return KS_OK;
}
