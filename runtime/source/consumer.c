#include "runtime/source/consumer.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/thread.h"
#include "runtime/source/oauth.h"

enum {
    START_WAIT = 10,
    LEAVE_SECONDS = 2,
    SMALLEST_FETCH = 32 << 10,
};

static const struct ks_setting defaults[] = {
    /* A small prefetch bounds memory. It keeps up because a full queue is looked at again soon,
     * where librdkafka's own back-off of a second would starve the writer. A worker's sizes are set
     * by share_prefetch instead. */
    {"queued.min.messages", "10000"},
    {"queued.max.messages.kbytes", "4096"},
    {"fetch.max.bytes", "1048576"},
    {"fetch.queue.backoff.ms", "5"},
    {"fetch.wait.max.ms", "100"},
    {"check.crcs", "true"},
    /* Fencing makes a hasty rebalance harmless, so a dead copy is given up on early. */
    {"session.timeout.ms", "10000"},
    {"heartbeat.interval.ms", "1000"},
    /* Range would give the first partition of every topic to one member. */
    {"partition.assignment.strategy", "roundrobin,range"},
    {"topic.metadata.refresh.interval.ms", "30000"},
    {0},
};

static bool is_cooperative(struct ks_consumer *consumer)
{
    if (!consumer->joined || consumer->kafka.has_consumer_protocol)
        return consumer->joined;
    const char *protocol = rd_kafka_rebalance_protocol(consumer->kafka.rk);
    return protocol && strcmp(protocol, "COOPERATIVE") == 0;
}

static void end_rebalance(struct ks_consumer *consumer)
{
    rd_kafka_topic_partition_list_destroy(consumer->changing);
    consumer->changing = NULL;
    consumer->rebalance = KS_STEADY;
    consumer->is_whole = false;
}

void ks_consumer_release(struct ks_consumer *consumer)
{
    if (ks_consumer_lost_assignment(consumer))
        consumer->epoch.heard = 0; /* it may come back to the same one */

    /* librdkafka refuses to take back a partition that was offered and not taken. */
    rd_kafka_topic_partition_list_t *lost = consumer->changing;
    for (int i = lost->cnt - 1; i >= 0; i--)
        if (!rd_kafka_topic_partition_list_del(consumer->assigned, lost->elems[i].topic,
                                               lost->elems[i].partition))
            rd_kafka_topic_partition_list_del_by_idx(lost, i);
    if (is_cooperative(consumer)) {
        /* The inbox is kept: the next start has to see its news of the partitions that stay. */
        rd_kafka_error_destroy(rd_kafka_incremental_unassign(consumer->kafka.rk, lost));
    } else {
        ks_inbox_drop(&consumer->inbox);
        rd_kafka_assign(consumer->kafka.rk, NULL);
    }
    end_rebalance(consumer);
}

static rd_kafka_resp_err_t take_code(rd_kafka_error_t *failure)
{
    rd_kafka_resp_err_t code = rd_kafka_error_code(failure);
    rd_kafka_error_destroy(failure);
    return code;
}

static void forward_to_inbox(struct ks_consumer *consumer, const rd_kafka_topic_partition_t *item)
{
    rd_kafka_queue_t *queue =
        rd_kafka_queue_get_partition(consumer->kafka.rk, item->topic, item->partition);
    rd_kafka_queue_forward(queue, consumer->inbox.queue);
    rd_kafka_queue_destroy(queue);
}

static rd_kafka_resp_err_t assign(struct ks_consumer *consumer,
                                  const rd_kafka_topic_partition_list_t *list)
{
    rd_kafka_t *rk = consumer->kafka.rk;
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        forward_to_inbox(consumer, item);
        rd_kafka_topic_partition_list_add(consumer->assigned, item->topic, item->partition);
    }
    end_rebalance(consumer);
    bool is_awaited = consumer->is_offered;
    consumer->is_offered = consumer->id_is_held = false;
    if (consumer->kafka.has_consumer_protocol) {
        ks_epoch_heard(&consumer->epoch, rk);
        /* librdkafka would take this for the answer to an offer that is still on its way here. */
        if (!is_awaited && !list->cnt)
            return RD_KAFKA_RESP_ERR_NO_ERROR;
    }
    return is_cooperative(consumer) ? take_code(rd_kafka_incremental_assign(rk, list))
                                    : rd_kafka_assign(rk, list);
}

/* A member that is leaving still has to answer. */
static void decline(struct ks_consumer *consumer)
{
    if (consumer->rebalance == KS_REVOKING) {
        ks_consumer_release(consumer);
    } else if (consumer->rebalance == KS_ASSIGNING) {
        rd_kafka_topic_partition_list_t *none = rd_kafka_topic_partition_list_new(0);
        assign(consumer, none);
        rd_kafka_topic_partition_list_destroy(none);
    }
}

static void begin_rebalance(struct ks_consumer *consumer, enum ks_rebalance kind,
                            rd_kafka_topic_partition_list_t *list)
{
    if (consumer->changing)
        end_rebalance(consumer);
    consumer->rebalance = kind;
    consumer->changing = list;
}

void ks_consumer_offer(struct ks_consumer *consumer, rd_kafka_topic_partition_list_t *list)
{
    begin_rebalance(consumer, KS_ASSIGNING, list);
}

void ks_consumer_withdraw(struct ks_consumer *consumer)
{
    begin_rebalance(consumer, KS_REVOKING, rd_kafka_topic_partition_list_copy(consumer->assigned));
    ks_consumer_release(consumer);
}

static void on_rebalance(rd_kafka_t *rk, rd_kafka_resp_err_t event,
                         rd_kafka_topic_partition_list_t *list, void *opaque)
{
    (void)rk;
    struct ks_consumer *consumer = opaque;
    consumer->is_offered = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    begin_rebalance(consumer, consumer->is_offered ? KS_ASSIGNING : KS_REVOKING,
                    rd_kafka_topic_partition_list_copy(list));

    /* If the topics change during an eager rebalance, librdkafka can join again without revoking.
     */
    consumer->is_whole = consumer->is_offered && !is_cooperative(consumer);
    while (consumer->is_whole && consumer->assigned->cnt)
        rd_kafka_topic_partition_list_del_by_idx(consumer->assigned, consumer->assigned->cnt - 1);
}

/* librdkafka refuses the small default beside a larger message.max.bytes. */
static void fit_fetches(rd_kafka_conf_t *conf)
{
    char message[16];
    rd_kafka_conf_get(conf, "message.max.bytes", message, &(size_t){sizeof message});
    if (ks_kafka_number(conf, "fetch.max.bytes") < strtol(message, NULL, 10))
        rd_kafka_conf_set(conf, "fetch.max.bytes", message, NULL, 0);
}

static void configure(rd_kafka_conf_t *conf)
{
    fit_fetches(conf);
    rd_kafka_conf_set_whole_batches(conf);
    rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
}

/* A command's consumer must not pass for the static member, whom the group may still count. */
static void configure_outsider(rd_kafka_conf_t *conf)
{
    configure(conf);
    rd_kafka_conf_set(conf, "group.instance.id", NULL, NULL, 0);
}

enum ks_status ks_consumer_open(struct ks_consumer *consumer, const struct ks_setting *settings,
                                const char *group, int wake, struct ks_error *error)
{
    const struct ks_setting fixed[] = {
        {"group.id", group},
        {"enable.auto.commit", "false"},
        {"enable.auto.offset.store", "false"},
        {"enable.partition.eof", "true"},
        {"auto.offset.reset", "error"},
        {"isolation.level", "read_committed"},
        {0},
    };
    struct ks_kafka_role role = {RD_KAFKA_CONSUMER, defaults, fixed,
                                 wake < 0 ? configure_outsider : configure, false};
    *consumer = (struct ks_consumer){0};
    KS_TRY(ks_kafka_open(&consumer->kafka, settings, &role, error));

    const uint64_t one = 1;
    consumer->assigned = rd_kafka_topic_partition_list_new(0);
    consumer->paused = rd_kafka_topic_partition_list_new(0);
    ks_inbox_open(&consumer->inbox, &consumer->kafka);
    consumer->group = rd_kafka_queue_get_consumer(consumer->kafka.rk);
    rd_kafka_queue_io_event_enable(consumer->inbox.queue, wake, &one, sizeof one);
    rd_kafka_queue_io_event_enable(consumer->group, wake, &one, sizeof one);
    return KS_OK;
}

/* While it closes, librdkafka takes any answer to a rebalance for giving everything up. */
static void *close_group(void *rk)
{
    rd_kafka_queue_t *group = rd_kafka_queue_get_consumer(rk);
    bool closing = !take_code(rd_kafka_consumer_close_queue(rk, group));
    while (closing && !rd_kafka_consumer_closed(rk)) {
        rd_kafka_event_t *event = rd_kafka_queue_poll(group, 5);
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE)
            rd_kafka_assign(rk, NULL);
        rd_kafka_event_destroy(event);
    }
    rd_kafka_queue_destroy(group);
    return NULL;
}

/* On a thread that can be left behind. Without a coordinator, closing takes a whole session; and
 * if a rebalance began just before, librdkafka can drop the answer to it, which never returns. */
static bool leave(struct ks_consumer *consumer)
{
    decline(consumer);
    pthread_t thread;
    ks_thread_start(&thread, "kspec-leaver", close_group, consumer->kafka.rk);
    struct timespec deadline = ks_wall_deadline(LEAVE_SECONDS * 1000);
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

void ks_consumer_close(struct ks_consumer *consumer)
{
    if (!consumer->kafka.rk)
        return;
    ks_inbox_drop(&consumer->inbox);
    bool left = leave(consumer);
    rd_kafka_queue_io_event_enable(consumer->inbox.queue, -1, NULL, 0);
    rd_kafka_queue_io_event_enable(consumer->group, -1, NULL, 0);
    rd_kafka_queue_destroy(consumer->group);
    ks_inbox_close(&consumer->inbox);
    rd_kafka_topic_partition_list_destroy(consumer->assigned);
    rd_kafka_topic_partition_list_destroy(consumer->paused);
    /* Destroying the client would wait as well, so it is left to end with the process. */
    if (left)
        ks_kafka_close(&consumer->kafka);
    else
        ks_oauth_stop(&consumer->kafka);
}

enum ks_status ks_consumer_subscribe(struct ks_consumer *consumer, const struct ks_strings *topics,
                                     struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)topics->count);
    ks_each(topic, topics)
        rd_kafka_topic_partition_list_add(list, *topic, RD_KAFKA_PARTITION_UA);
    rd_kafka_t *rk = consumer->kafka.rk;
    rd_kafka_resp_err_t code = list->cnt ? rd_kafka_subscribe(rk, list) : rd_kafka_unsubscribe(rk);
    rd_kafka_topic_partition_list_destroy(list);
    consumer->joined = true;
    consumer->epoch = (struct ks_epoch_watch){0};
    return code ? ks_kafka_fail(&consumer->kafka, code, error, "join the group") : KS_OK;
}

enum ks_status ks_consumer_attend(struct ks_consumer *consumer, struct ks_error *error)
{
    rd_kafka_poll(consumer->kafka.rk, 0);
    rd_kafka_message_t *news;
    while ((news = rd_kafka_consumer_poll(consumer->kafka.rk, 0))) {
        enum ks_status status =
            ks_kafka_fail(&consumer->kafka, news->err, error, "take part in the group (%s)",
                          rd_kafka_message_errstr(news));
        if (!news->err)
            status = ks_fail(error, KS_FAULT, "librdkafka put a record in the wrong queue");
        if (news->err == RD_KAFKA_RESP_ERR_UNRELEASED_INSTANCE_ID && !consumer->id_is_held) {
            consumer->id_is_held = true;
            ks_log(KS_WARN, "the group still has a member with this group.instance.id; waiting for "
                            "it to leave, or for its session to end");
        }
        rd_kafka_message_destroy(news);
        if (status == KS_FAULT || status == KS_DENIED)
            return status;
        ks_log(KS_DEBUG, "%s", error->text); /* the client rejoins by itself */
    }
    if (consumer->kafka.has_consumer_protocol && consumer->joined &&
        consumer->rebalance == KS_STEADY &&
        ks_epoch_is_unheard(&consumer->epoch, consumer->kafka.rk))
        ks_consumer_offer(consumer, rd_kafka_topic_partition_list_new(0));
    return KS_OK;
}

static rd_kafka_resp_err_t seek(rd_kafka_t *rk, rd_kafka_topic_partition_list_t *list)
{
    if (!list->cnt)
        return RD_KAFKA_RESP_ERR_NO_ERROR;
    rd_kafka_resp_err_t code = take_code(rd_kafka_seek_partitions(rk, list, KS_KAFKA_TIMEOUT));
    for (int i = 0; i < list->cnt && !code; i++)
        code = list->elems[i].err;
    return code;
}

/* Only a seek makes librdkafka ask whether the log still has an offset's leader epoch. It refuses
 * one for a partition that it has yet to start, or has stopped for being outside the log. */
static enum ks_status seek_started(struct ks_consumer *consumer,
                                   rd_kafka_topic_partition_list_t *list, struct ks_error *error)
{
    int64_t deadline = ks_now_millis() + KS_KAFKA_TIMEOUT;
    rd_kafka_resp_err_t code;
    while ((code = seek(consumer->kafka.rk, list)) == RD_KAFKA_RESP_ERR__STATE &&
           ks_now_millis() < deadline) {
        KS_TRY(ks_inbox_skip_more(&consumer->inbox, error));
        poll(NULL, 0, START_WAIT);
    }
    return code ? ks_kafka_fail(&consumer->kafka, code, error, "start reading") : KS_OK;
}

static enum ks_status assign_new(struct ks_consumer *consumer,
                                 const rd_kafka_topic_partition_list_t *list,
                                 struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *added = rd_kafka_topic_partition_list_copy(list);
    for (int i = 0; i < consumer->assigned->cnt; i++)
        rd_kafka_topic_partition_list_del(added, consumer->assigned->elems[i].topic,
                                          consumer->assigned->elems[i].partition);
    rd_kafka_resp_err_t code = assign(consumer, added);
    rd_kafka_topic_partition_list_destroy(added);
    return code ? ks_kafka_fail(&consumer->kafka, code, error, "start reading") : KS_OK;
}

/* A fetch stays in memory until all of it is read, and the next is asked for when half is left, so
 * there are two. Every broker that leads one of the partitions is asked for a part. */
static void share_prefetch(struct ks_consumer *consumer, int partitions)
{
    const struct ks_kafka *kafka = &consumer->kafka;
    int leaders = partitions < kafka->broker_count ? partitions : kafka->broker_count;
    if (!consumer->prefetch || !leaders)
        return;
    int32_t queued = (int32_t)(consumer->prefetch / 4), fetched = 2 * queued / leaders;
    if (fetched < SMALLEST_FETCH)
        fetched = SMALLEST_FETCH;

    struct ks_arena arena = {0};
    struct ks_error ignored; /* the client was made from these same settings */
    struct ks_settings settings = {.list = kafka->settings, .arena = &arena, .error = &ignored};
    rd_kafka_set_prefetch(
        kafka->rk, ks_kafka_given(kafka, &settings, "queued.max.messages.kbytes") ? 0 : queued,
        ks_kafka_given(kafka, &settings, "fetch.max.bytes") ? 0 : fetched);
    ks_arena_free(&arena);
}

enum ks_status ks_consumer_start(struct ks_consumer *consumer,
                                 rd_kafka_topic_partition_list_t *list, struct ks_error *error)
{
    KS_TRY(ks_inbox_skip(&consumer->inbox, error));
    share_prefetch(consumer, list->cnt);
    if (consumer->paused->cnt) {
        rd_kafka_resume_partitions(consumer->kafka.rk, consumer->paused);
        rd_kafka_topic_partition_list_destroy(consumer->paused);
        consumer->paused = rd_kafka_topic_partition_list_new(0);
    }
    if (consumer->rebalance == KS_ASSIGNING)
        KS_TRY(assign_new(consumer, list, error));
    KS_TRY(seek_started(consumer, list, error));

    /* Stopping a partition undoes its forwarding, and a withdrawal does not wait for that. So one
     * that was withdrawn just now may have lost it again, though not after the seek. */
    for (int i = 0; i < list->cnt; i++)
        forward_to_inbox(consumer, &list->elems[i]);
    return KS_OK;
}

void ks_consumer_pause(struct ks_consumer *consumer, const char *topic, int32_t partition)
{
    if (rd_kafka_topic_partition_list_find(consumer->paused, topic, partition))
        return;
    rd_kafka_topic_partition_list_add(consumer->paused, topic, partition);
    rd_kafka_pause_partitions(consumer->kafka.rk, consumer->paused);
}

void ks_consumer_resume(struct ks_consumer *consumer, const char *topic, int32_t partition)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, topic, partition);
    if (rd_kafka_topic_partition_list_del(consumer->paused, topic, partition))
        rd_kafka_resume_partitions(consumer->kafka.rk, list);
    rd_kafka_topic_partition_list_destroy(list);
}

void ks_consumer_commit_async(struct ks_consumer *consumer,
                              const rd_kafka_topic_partition_list_t *list)
{
    rd_kafka_commit(consumer->kafka.rk, list, true);
}

bool ks_consumer_lost_assignment(const struct ks_consumer *consumer)
{
    return rd_kafka_assignment_lost(consumer->kafka.rk);
}

rd_kafka_consumer_group_metadata_t *ks_consumer_membership(const struct ks_consumer *consumer)
{
    return rd_kafka_consumer_group_metadata(consumer->kafka.rk);
}

int64_t ks_consumer_refresh_interval(const struct ks_consumer *consumer)
{
    int64_t interval =
        ks_kafka_number(rd_kafka_conf(consumer->kafka.rk), "topic.metadata.refresh.interval.ms");
    return interval > 0 ? interval : INT32_MAX;
}
