#include "runtime/verify/ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/base/clock.h"

enum {
    LONGEST_NAME = 300, /* of a topic with a partition */
    TICK = 100,         /* milliseconds */
    PATIENCE = 3 * KS_KAFKA_TIMEOUT,
    STRIDE = 4096, /* records between two looks at the client's own news */
};

enum ks_status ks_range_reader_open(struct ks_range_reader *reader, struct ks_run *run,
                                    struct ks_error *error)
{
    *reader = (struct ks_range_reader){run, .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    KS_TRY(ks_consumer_open(&reader->consumer, run->settings, run->group, reader->wake, error));
    reader->consumer.prefetch = run->budget.prefetch;
    return ks_kafka_reach(&reader->consumer.kafka, error);
}

void ks_range_reader_close(struct ks_range_reader *reader)
{
    ks_consumer_close(&reader->consumer);
    if (reader->run)
        close(reader->wake);
}

static const char *name_of(char name[LONGEST_NAME], const char *topic, int32_t partition)
{
    snprintf(name, LONGEST_NAME, "%d %s", partition, topic);
    return name;
}

struct ks_range *ks_ranges_find(const struct ks_ranges *ranges, const char *topic,
                                int32_t partition)
{
    char name[LONGEST_NAME];
    return ks_map_find(&ranges->by_name, name_of(name, topic, partition));
}

static void add_range(struct ks_ranges *ranges, struct ks_position position)
{
    char name[LONGEST_NAME];
    struct ks_range *range = ks_new(&ranges->arena, struct ks_range);
    range->partition.position = position;
    range->number = (uint32_t)ranges->count;
    ks_push(&ranges->arena, ranges, range);
    ks_map_set(&ranges->by_name, &ranges->arena, name_of(name, position.topic, position.partition),
               range);
}

/* Of the ranges from `first` on, in their order. */
static enum ks_status look_up(struct ks_ranges *ranges, size_t first, struct ks_kafka *kafka,
                              int64_t time, int64_t **offsets, struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    for (size_t i = first; i < ranges->count; i++) {
        const struct ks_position *position = &ranges->items[i]->partition.position;
        rd_kafka_topic_partition_list_add(list, position->topic, position->partition)->offset =
            time;
    }
    enum ks_status status = list->cnt ? ks_kafka_look_up(kafka, list, error) : KS_OK;
    *offsets = ks_new_array(&ranges->arena, int64_t, ranges->count);
    for (const rd_kafka_topic_partition_t *item = list->elems; item < list->elems + list->cnt;
         item++)
        (*offsets)[ks_ranges_find(ranges, item->topic, item->partition)->number] = item->offset;
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static void start_at(struct ks_range *range, int64_t offset)
{
    if (offset > range->next)
        range->start = range->next = range->partition.resumed_at = offset;
}

static enum ks_status measure(struct ks_ranges *ranges, struct ks_kafka *kafka,
                              struct ks_error *error)
{
    int64_t *starts, *ends;
    KS_TRY(look_up(ranges, 0, kafka, RD_KAFKA_OFFSET_BEGINNING, &starts, error));
    KS_TRY(look_up(ranges, 0, kafka, RD_KAFKA_OFFSET_END, &ends, error));
    for (size_t i = 0; i < ranges->count; i++) {
        ranges->items[i]->partition.log_end = ends[i];
        start_at(ranges->items[i], starts[i]);
    }
    return KS_OK;
}

enum ks_status ks_ranges_survey(struct ks_ranges *ranges, struct ks_range_reader *reader,
                                const struct ks_topics *topics, int64_t from,
                                struct ks_error *error)
{
    struct ks_kafka *kafka = &reader->consumer.kafka;
    struct ks_cluster cluster;
    size_t known = ranges->count;
    KS_TRY(ks_topics_describe(topics, kafka, &ranges->arena, &cluster, error));
    ks_each(topic, &cluster.topics)
        for (int32_t i = 0; i < topic->partitions; i++)
            if (!ks_ranges_find(ranges, topic->name, i))
                add_range(ranges, (struct ks_position){topic->name, i, .cluster_id = cluster.id,
                                                       .topic_id = topic->id});
    KS_TRY(measure(ranges, kafka, error));
    if (from == KS_NO_TIME)
        return KS_OK;
    int64_t *offsets;
    KS_TRY(look_up(ranges, known, kafka, from, &offsets, error));
    for (size_t i = known; i < ranges->count; i++)
        start_at(ranges->items[i],
                 offsets[i] < 0 ? ranges->items[i]->partition.log_end : offsets[i]);
    return KS_OK;
}

struct reading {
    struct ks_ranges *ranges;
    struct ks_range_reader *reader;
    ks_record_taker *take;
    void *context;

    int unfinished; /* ranges */
    struct ks_range *last;
    const char *last_topic; /* librdkafka's own string for it */
};

static enum ks_status seek(struct reading *r, struct ks_error *error)
{
    struct ks_consumer *consumer = &r->reader->consumer;
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(each, r->ranges) {
        const struct ks_position *position = &(*each)->partition.position;
        if ((*each)->next < (*each)->stop)
            rd_kafka_topic_partition_list_add(list, position->topic, position->partition)->offset =
                (*each)->next;
    }
    enum ks_status status = KS_OK;
    r->unfinished = list->cnt;
    r->last = NULL;
    if (list->cnt) {
        ks_consumer_withdraw(consumer);
        ks_consumer_offer(consumer, rd_kafka_topic_partition_list_copy(list));
        status = ks_consumer_start(consumer, list, error);
    }
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static enum ks_status take_fetched(struct reading *r, const struct ks_fetched *fetched,
                                   struct ks_error *error)
{
    const struct ks_message *message = &fetched->message;
    if (!r->last || r->last_topic != message->topic ||
        r->last->partition.position.partition != message->partition) {
        r->last = ks_ranges_find(r->ranges, message->topic, message->partition);
        r->last_topic = message->topic;
    }
    struct ks_range *range = r->last;
    if (!range || range->next >= range->stop || message->offset < range->next)
        return KS_OK;
    range->has_gaps |= message->offset > range->next;
    range->next = MIN(message->offset + fetched->is_record, range->stop);
    if (range->next == range->stop) {
        ks_consumer_pause(&r->reader->consumer, message->topic, message->partition);
        r->unfinished--;
    }
    bool is_wanted = fetched->is_record && message->offset < range->stop;
    return is_wanted ? r->take(r->context, range, message, error) : KS_OK;
}

static enum ks_status read_on(struct reading *r, struct ks_error *error)
{
    struct ks_consumer *consumer = &r->reader->consumer;
    const struct ks_fetched *fetched = &consumer->inbox.fetched;
    KS_TRY(seek(r, error));
    for (int64_t dry_since = 0, count = 0; r->unfinished;) {
        KS_TRY(ks_inbox_next(&consumer->inbox, error));
        if (!fetched->message.topic || ++count % STRIDE == 0)
            rd_kafka_poll(consumer->kafka.rk, 0);
        if (fetched->message.topic) {
            dry_since = 0;
            KS_TRY(take_fetched(r, fetched, error));
            continue;
        }
        dry_since = dry_since ? dry_since : ks_now_millis();
        if (ks_now_millis() - dry_since > PATIENCE)
            return ks_kafka_fail(&consumer->kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, error,
                                 "read up to the stored offsets");
        ks_run_sleep(r->reader->run, r->reader->wake, TICK);
    }
    return KS_OK;
}

enum ks_status ks_ranges_read(struct ks_ranges *ranges, struct ks_range_reader *reader,
                              ks_record_taker *take, void *context, struct ks_error *error)
{
    const struct ks_fetched *fetched = &reader->consumer.inbox.fetched;
    struct reading reading = {ranges, reader, take, .context = context};
    for (;;) {
        enum ks_status status = read_on(&reading, error);
        if (status == KS_OK || !fetched->outside_log)
            return status;
        const struct ks_range *range =
            ks_ranges_find(ranges, fetched->message.topic, fetched->message.partition);
        int64_t before = range ? range->next : 0;
        KS_TRY(measure(ranges, &reader->consumer.kafka, error));
        if (!range || range->next == before)
            return status;
    }
}

void ks_ranges_free(struct ks_ranges *ranges)
{
    ks_each(range, ranges)
        free((*range)->letters.items);
    ks_arena_free(&ranges->arena);
}
