#include "runtime/source/lag.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/buffer.h"

enum {
    TIMEOUT = 1000
};

/* Not among the role's fixed properties, since source.properties may repeat the consumer's. */
static void see_open_transactions(rd_kafka_conf_t *conf)
{
    rd_kafka_conf_set(conf, "isolation.level", "read_uncommitted", NULL, 0);
}

enum ks_status ks_lag_client_open(struct ks_kafka *kafka, const struct ks_setting *settings,
                                  struct ks_error *error)
{
    static const struct ks_kafka_role role = {RD_KAFKA_CONSUMER,
                                              .add_callbacks = see_open_transactions};
    return ks_kafka_open(kafka, settings, &role, error);
}

int64_t ks_lag_last_known_end(const struct ks_kafka *consumer, const char *topic, int32_t partition)
{
    int64_t start, end = -1;
    rd_kafka_get_watermark_offsets(consumer->rk, topic, partition, &start, &end);
    return end;
}

enum ks_status ks_lag_open(struct ks_lag *lag, const struct ks_setting *settings,
                           struct ks_error *error)
{
    *lag = (struct ks_lag){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .behind = rd_kafka_topic_partition_list_new(0)};
    return ks_lag_client_open(&lag->kafka, settings, error);
}

void ks_lag_close(struct ks_lag *lag)
{
    ks_kafka_close(&lag->kafka);
    ks_each(share, &lag->shares)
        rd_kafka_topic_partition_list_destroy(share->written);
    rd_kafka_topic_partition_list_destroy(lag->behind);
    ks_arena_free(&lag->arena);
}

static struct ks_lag_share *share_of(struct ks_lag *lag, const void *reader)
{
    ks_each(share, &lag->shares)
        if (share->reader == reader)
            return share;
    return ks_push(&lag->arena, &lag->shares, {reader, rd_kafka_topic_partition_list_new(0)});
}

void ks_lag_note(struct ks_lag *lag, const void *reader, rd_kafka_topic_partition_list_t *written)
{
    pthread_mutex_lock(&lag->lock);
    struct ks_lag_share *share = share_of(lag, reader);
    rd_kafka_topic_partition_list_destroy(share->written);
    share->written = written;
    pthread_mutex_unlock(&lag->lock);
}

static void add(rd_kafka_topic_partition_list_t *list, const rd_kafka_topic_partition_t *like,
                int64_t offset)
{
    rd_kafka_topic_partition_list_add(list, like->topic, like->partition)->offset = offset;
}

/* Sorted, and each once: a worker that the group has dropped may not have heard so yet. */
static rd_kafka_topic_partition_list_t *gather(struct ks_lag *lag)
{
    rd_kafka_topic_partition_list_t *all = rd_kafka_topic_partition_list_new(0);
    pthread_mutex_lock(&lag->lock);
    ks_each(share, &lag->shares)
        for (int i = 0; i < share->written->cnt; i++)
            add(all, &share->written->elems[i], share->written->elems[i].offset);
    pthread_mutex_unlock(&lag->lock);

    rd_kafka_topic_partition_list_sort(all, NULL, NULL);
    for (int i = all->cnt - 1; i > 0; i--) {
        const rd_kafka_topic_partition_t *item = &all->elems[i], *before = item - 1;
        if (item->partition == before->partition && strcmp(item->topic, before->topic) == 0)
            rd_kafka_topic_partition_list_del_by_idx(all, i - (before->offset < item->offset));
    }
    return all;
}

void ks_lag_measure(struct ks_lag *lag)
{
    rd_kafka_topic_partition_list_t *written = gather(lag);
    rd_kafka_topic_partition_list_t *ends = rd_kafka_topic_partition_list_new(written->cnt);
    for (int i = 0; i < written->cnt; i++)
        add(ends, &written->elems[i], RD_KAFKA_OFFSET_END);
    if (ends->cnt)
        rd_kafka_offsets_for_times(lag->kafka.rk, ends, TIMEOUT);
    rd_kafka_poll(lag->kafka.rk, 0);
    rd_kafka_topic_partition_list_sort(ends, NULL, NULL);

    pthread_mutex_lock(&lag->lock);
    rd_kafka_topic_partition_list_destroy(lag->behind);
    lag->behind = rd_kafka_topic_partition_list_new(ends->cnt);
    for (int i = 0; i < ends->cnt; i++) {
        const rd_kafka_topic_partition_t *end = &ends->elems[i];
        int64_t behind = end->offset - written->elems[i].offset;
        if (!end->err && end->offset >= 0)
            add(lag->behind, end, behind > 0 ? behind : 0);
    }
    pthread_mutex_unlock(&lag->lock);
    rd_kafka_topic_partition_list_destroy(written);
    rd_kafka_topic_partition_list_destroy(ends);
}

/* Kafka allows no character in a topic's name that a label would have to escape. */
void ks_lag_print(struct ks_lag *lag, const char *name, struct ks_buffer *out)
{
    pthread_mutex_lock(&lag->lock);
    for (int i = 0; i < lag->behind->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &lag->behind->elems[i];
        ks_printf(out, "%s{topic=\"%s\",partition=\"%d\"} %" PRId64 "\n", name, item->topic,
                  item->partition, item->offset);
    }
    pthread_mutex_unlock(&lag->lock);
}
