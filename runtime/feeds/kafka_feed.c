/* Feeds a worker from its share of the group's partitions, and keeps their positions.
 *
 * Anything that changes the partitions or their positions waits until the worker has written all
 * that it took: `attend` only notices such a thing and asks for `resume`, which acts on it. That
 * reads the state of the brokers, the group and the sink afresh. It then either audits what the
 * worker holds against that, or, after an assignment or a failure, claims the partitions and seeks
 * to their written offsets. */
#include "runtime/feeds/kafka_feed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/wait.h"
#include "runtime/feeds/sole_reader.h"
#include "runtime/feeds/static_member.h"
#include "runtime/letters/letter_opener.h"
#include "runtime/offsets/belonging.h"
#include "runtime/offsets/claim.h"
#include "runtime/offsets/first_start.h"
#include "runtime/run/retry.h"
#include "runtime/run/spellings.h"
#include "runtime/source/lag.h"

enum {
    COMMIT_INTERVAL = 1000,
    /* How often a bounded run with nothing left of its own looks at the others' progress. */
    WAITING_INTERVAL = 250,
};

struct kafka_feed {
    struct ks_kafka_feed shared;
    struct ks_run *run;
    struct ks_consumer consumer;
    struct ks_partitions partitions; /* as of the last claim */
    char *subscription;
    struct ks_wait joining;
    struct ks_sole_reader sole_reader;

    bool may_join; /* ks_first_start_check has passed */
    bool was_assigned;
    bool is_outdated; /* its first assignment is, and it has yet to ask for another */
    bool starting;    /* the positions have just been claimed */
    bool needs_seek;  /* the consumer may not be at the written positions */
    int64_t audited, committed, refresh_interval;
    uint64_t attempts;       /* to write a batch */
    struct ks_retry leaders; /* fails while one of its partitions has none */
    int64_t leader_interval; /* meanwhile, how soon to look again */
    enum ks_status failure;  /* met while attending */
    struct ks_error failure_error;

    struct ks_letter_opener opener; /* for a replay */

    struct ks_partition *last;
    const char *last_topic; /* librdkafka's own string for it */
};

/* With stored offsets the group's are only for monitors, so a failure loses nothing. Without, it
 * means that records will be written again. */
static enum ks_status commit(struct kafka_feed *self, bool wait, struct ks_error *error)
{
    self->committed = ks_now_millis();
    if (self->run->options.dry_run || self->shared.feed.is_open)
        return KS_OK;
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, &self->partitions) {
        /* A commit beside the sink's could undo one of those, so it only records a start. */
        bool is_due = self->run->sink_commits ? self->starting && partition->is_newly_bound
                                              : partition->uncommitted || wait;
        if (partition->owned && is_due)
            ks_partition_list(partition, self->run, list);
        partition->uncommitted = false;
    }
    enum ks_status status = KS_OK;
    if (wait)
        status = ks_kafka_commit(&self->consumer.kafka, list, error);
    else if (list->cnt)
        ks_consumer_commit_async(&self->consumer, list);
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static void commit_before_leaving(struct kafka_feed *self)
{
    struct ks_error error;
    if (!ks_consumer_lost_assignment(&self->consumer) && commit(self, true, &error) != KS_OK)
        ks_log(self->run->stores_offsets ? KS_DEBUG : KS_WARN, "%s", error.text);
}

static void show_positions(const struct kafka_feed *self)
{
    struct ks_lag *lag = self->run->metrics->lag;
    if (!lag || self->shared.feed.is_open)
        return;
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, &self->partitions)
        if (partition->owned)
            ks_position_list(&partition->position, list);
    ks_lag_note(lag, self, list);
}

/* Every rebalance ends in an assignment, if only an empty one. */
static void await_assignment(struct kafka_feed *self)
{
    if (*self->subscription)
        ks_wait_note(&self->joining, KS_WAIT_KAFKA,
                     "the coordinator of group %s to assign its partitions", self->run->group);
    else
        ks_wait_end(&self->joining);
}

static void release(struct kafka_feed *self)
{
    commit_before_leaving(self);
    if (self->run->replica.may_merge)
        ks_sole_reader_follow(&self->sole_reader, &self->consumer);
    const rd_kafka_topic_partition_list_t *lost =
        self->shared.has_sole_reader ? self->consumer.assigned : self->consumer.changing;
    for (int i = 0; i < lost->cnt; i++) {
        struct ks_partition *partition =
            ks_partitions_find(&self->partitions, lost->elems[i].topic, lost->elems[i].partition);
        if (partition)
            partition->owned = false;
    }
    show_positions(self);
    (self->shared.has_sole_reader ? ks_consumer_withdraw : ks_consumer_release)(&self->consumer);
    await_assignment(self);
    self->needs_seek = true;
}

static bool only_waits_for_others(const struct kafka_feed *self)
{
    ks_each(partition, &self->partitions)
        if (partition->owned && partition->end && !partition->end->reached)
            return false;
    return true;
}

static bool audit_is_due(const struct kafka_feed *self, int64_t now)
{
    int64_t age = now - self->audited;
    return age >= self->refresh_interval || self->consumer.kafka.all_down ||
           (self->leaders.failures && age >= self->leader_interval) ||
           (self->run->bounded && age >= WAITING_INTERVAL && only_waits_for_others(self));
}

static bool attend(struct ks_feed *feed, bool idle)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    if (self->failure == KS_OK)
        self->failure = ks_consumer_attend(&self->consumer, &self->failure_error);
    if (self->consumer.rebalance == KS_ASSIGNING)
        ks_wait_end(&self->joining);
    if (idle && self->consumer.rebalance == KS_REVOKING)
        release(self);

    int64_t now = ks_now_millis();
    if (now - self->committed >= COMMIT_INTERVAL && !self->needs_seek)
        commit(self, false, NULL);
    self->shared.only_audits =
        self->failure == KS_OK && !self->needs_seek && self->consumer.rebalance == KS_STEADY;
    return !self->shared.only_audits || audit_is_due(self, now);
}

static bool rebalancing(const struct ks_feed *feed)
{
    return ((const struct kafka_feed *)feed)->consumer.rebalance != KS_STEADY;
}

/* A dry run joins no group, and reads all the partitions that there are at its start. */
static enum ks_status subscribe(struct kafka_feed *self, struct ks_partitions *now,
                                struct ks_error *error)
{
    const char *topics = ks_join(&now->arena, &now->topics, ", ");
    if (self->shared.wants_rebalance) {
        self->shared.wants_rebalance = false;
        ks_map_free(&self->sole_reader.unrelated);
        KS_TRY(ks_consumer_subscribe(&self->consumer, &(struct ks_strings){0}, error));
        free(self->subscription);
        self->subscription = NULL;
    }
    if (self->subscription && (self->run->options.dry_run || !strcmp(self->subscription, topics)))
        return KS_OK;
    free(self->subscription);
    self->subscription = strdup(topics);
    if (self->run->topics.regex)
        ks_each(topic, &now->topics)
            ks_spellings_add_topic(self->run->spellings, *topic);
    if (!now->topics.count)
        ks_log(KS_WARN, "no topic matches source.topics_regex yet");
    else if (self->run->reads.regex)
        ks_log(KS_INFO, "source.topics_regex matches %s", topics);
    if (!self->run->options.dry_run) {
        await_assignment(self);
        return ks_consumer_subscribe(&self->consumer, &now->topics, error);
    }

    rd_kafka_topic_partition_list_t *all = rd_kafka_topic_partition_list_new((int)now->count);
    ks_each(partition, now)
        ks_position_list(&partition->position, all);
    ks_consumer_offer(&self->consumer, all);
    return KS_OK;
}

static enum ks_status mark_owned(const struct kafka_feed *self, struct ks_partitions *now,
                                 const rd_kafka_topic_partition_list_t *list,
                                 struct ks_error *error)
{
    bool may_have_others = self->run->reads.regex || ks_member_is_static(&self->consumer);
    for (int i = 0; list && i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        struct ks_partition *partition = ks_partitions_find(now, item->topic, item->partition);
        if (partition)
            partition->owned = true;
        else if (!may_have_others || ks_partitions_find(now, item->topic, 0))
            return ks_fail(error, KS_OUTAGE, "the brokers do not list topic %s, partition %d yet",
                           item->topic, item->partition);
    }
    return KS_OK;
}

/* librdkafka gives the offset when a fetch fails, but not when a check of its epoch does first. */
static enum ks_status explain(struct kafka_feed *self, enum ks_status status,
                              struct ks_error *error)
{
    const struct ks_fetched *fetched = &self->consumer.inbox.fetched;
    const struct ks_partition *partition =
        fetched->outside_log ? ks_partitions_find(&self->partitions, fetched->message.topic,
                                                  fetched->message.partition)
                             : NULL;
    if (!partition || !partition->owned)
        return status;
    return ks_partition_fail(partition, error,
                             "offset %" PRId64
                             " is outside the log, so records may have been lost (%s)",
                             partition->taken, fetched->outside_log);
}

static enum ks_status start_reading(struct kafka_feed *self, struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, &self->partitions) {
        if (!partition->owned)
            continue;
        const struct ks_position *position = &partition->position;
        partition->taken = partition->resumed_at = position->offset;
        partition->uncommitted = true;
        ks_position_list(position, list);
        ks_log(KS_DEBUG, "reading topic %s, partition %d from offset %" PRId64, position->topic,
               position->partition, position->offset);
    }
    if (self->consumer.rebalance == KS_ASSIGNING)
        ks_log(KS_INFO, "reading %d of %zu partitions", list->cnt, self->partitions.count);
    enum ks_status status = ks_consumer_start(&self->consumer, list, error);
    rd_kafka_topic_partition_list_destroy(list);
    return status == KS_OK ? KS_OK : explain(self, status, error);
}

/* Where the offsets are the group's, a start and its destination count only once they are in it. */
static enum ks_status record_start(struct kafka_feed *self, struct ks_sink *sink,
                                   struct ks_error *error)
{
    bool is_news = false;
    ks_each(partition, &self->partitions)
        is_news |= partition->owned && partition->is_newly_bound;
    self->starting = true;
    enum ks_status status = commit(self, is_news && !self->run->stores_offsets, error);
    self->starting = false;
    KS_TRY(status);
    return is_news ? ks_belonging_confirm(self->run, &self->consumer.kafka, sink, &self->partitions,
                                          error)
                   : KS_OK;
}

/* The membership is taken while the partitions are surely its own, and used until the next claim.
 * So the group refuses the transactions of a worker that has lost them since. */
static enum ks_status join_sink(struct kafka_feed *self, struct ks_sink *sink,
                                const struct ks_partitions *now, struct ks_error *error)
{
    const struct ks_position *first = NULL;
    ks_each(partition, now)
        if (partition->owned && !first)
            first = &partition->position;
    return self->run->host->sink->join(sink, first, ks_consumer_membership(&self->consumer), error);
}

static void approach_ends(struct kafka_feed *self)
{
    ks_each(partition, &self->partitions)
        if (partition->owned)
            ks_end_approach(self->run, partition->end, partition->position.offset);
}

static enum ks_status choose_reader(struct kafka_feed *self, struct ks_sink *sink,
                                    struct ks_partitions *now, struct ks_error *error)
{
    bool is_needed;
    ks_sole_reader_follow(&self->sole_reader, &self->consumer);
    KS_TRY(ks_sole_reader_is_needed(&self->sole_reader, self->run, sink, now, &is_needed, error));
    if (is_needed || self->shared.has_sole_reader)
        ks_sole_reader_share(&self->sole_reader, self->run, is_needed, &self->consumer, now);
    if (is_needed && !self->shared.has_sole_reader && !self->run->replica.transactions)
        ks_log(KS_INFO,
               "the tables have foreign keys, so events are written in the source's order");
    if (is_needed && now->count && !now->items->owned)
        ks_log(KS_INFO, "standing by, since one worker has to read all partitions");
    self->shared.has_sole_reader = is_needed;
    return KS_OK;
}

/* The assignment has to be taken before another can be asked for. */
static void replace_outdated_assignment(struct kafka_feed *self)
{
    ks_log(KS_INFO, "asking for a rebalance, since the topics may have changed since the last");
    self->is_outdated = false;
    self->shared.wants_rebalance = true;
    self->audited -= self->refresh_interval;
}

/* Afterwards `now` holds the partitions from before. */
static enum ks_status claim_and_seek(struct kafka_feed *self, struct ks_sink *sink,
                                     struct ks_partitions *now, struct ks_error *error)
{
    self->needs_seek = true;
    if (self->consumer.rebalance == KS_ASSIGNING && !self->was_assigned) {
        self->was_assigned = true;
        self->is_outdated = !self->consumer.kafka.has_consumer_protocol &&
                            ks_member_is_static(&self->consumer) &&
                            ks_assignment_is_outdated(&self->consumer, self->run->group, now);
    }
    KS_TRY(mark_owned(self, now, self->consumer.assigned, error));
    KS_TRY(mark_owned(self, now, self->consumer.changing, error));
    if (self->run->replica.may_merge && self->consumer.rebalance == KS_ASSIGNING)
        KS_TRY(choose_reader(self, sink, now, error));
    KS_TRY(ks_claim(self->run, &self->consumer.kafka, sink, now, &self->partitions, error));
    if (self->run->sink_commits)
        KS_TRY(join_sink(self, sink, now, error));

    struct ks_partitions before = self->partitions;
    self->partitions = *now;
    *now = before;
    self->last = NULL;
    self->shared.claims++;
    self->shared.feed.is_open = false;
    show_positions(self);
    KS_TRY(start_reading(self, error));
    KS_TRY(record_start(self, sink, error));
    self->needs_seek = false;
    approach_ends(self);
    if (self->is_outdated)
        replace_outdated_assignment(self);
    return KS_OK;
}

/* librdkafka waits for a leader in silence. The other partitions go on meanwhile. */
static void watch_leaders(struct kafka_feed *self, const struct ks_partitions *now)
{
    ks_each(partition, now) {
        const struct ks_position *place = &partition->position;
        if (!partition->leaderless || !rd_kafka_topic_partition_list_find(
                                          self->consumer.assigned, place->topic, place->partition))
            continue;
        struct ks_error outage;
        ks_kafka_fail(&self->consumer.kafka, RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE, &outage,
                      "read topic %s, partition %d", place->topic, place->partition);
        self->leader_interval = ks_retry_failed(&self->leaders, KS_OUTAGE, &outage);
        return;
    }
    ks_retry_succeeded(&self->leaders);
}

static enum ks_status review(struct kafka_feed *self, struct ks_sink *sink,
                             struct ks_partitions *now, struct ks_error *error)
{
    KS_TRY(ks_partitions_read(now, self->run, &self->consumer.kafka, sink, error));
    if (!self->may_join)
        KS_TRY(ks_first_start_check(self->run, &self->consumer.kafka, sink, now, error));
    self->may_join = true;
    self->audited = ks_now_millis();
    if (!self->needs_seek && self->consumer.rebalance == KS_STEADY) {
        KS_TRY(ks_audit(self->run, &self->consumer.kafka, sink, now, &self->partitions, error));
        watch_leaders(self, now);
    }
    if (self->run->stopping)
        return KS_OK;
    KS_TRY(subscribe(self, now, error));
    if (self->needs_seek || self->consumer.rebalance == KS_ASSIGNING)
        return claim_and_seek(self, sink, now, error);
    return KS_OK;
}

static enum ks_status resume(struct ks_feed *feed, struct ks_sink *sink, struct ks_error *error)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    attend(feed, true);
    if (self->failure != KS_OK) {
        *error = self->failure_error;
        return self->failure;
    }
    struct ks_partitions now;
    enum ks_status status = review(self, sink, &now, error);
    ks_partitions_free(&now);
    return status;
}

static void rewind_feed(struct ks_feed *feed)
{
    ((struct kafka_feed *)feed)->needs_seek = true;
}

static struct ks_partition *partition_of(struct kafka_feed *self, const struct ks_message *message)
{
    if (!self->last || self->last_topic != message->topic ||
        self->last->position.partition != message->partition) {
        self->last = ks_partitions_find(&self->partitions, message->topic, message->partition);
        self->last_topic = message->topic;
    }
    return self->last && self->last->owned ? self->last : NULL;
}

/* Returns false if what was fetched moves no position. */
static bool make_arrival(struct kafka_feed *self, struct ks_arrival *arrival)
{
    struct ks_fetched *fetched = &self->consumer.inbox.fetched;
    struct ks_message *message = &fetched->message;
    struct ks_partition *partition = partition_of(self, message);
    if (!partition)
        return false;
    partition->at_end_since = fetched->is_record ? 0 : ks_now_millis();

    *arrival = (struct ks_arrival){.message = fetched->is_record ? message : NULL,
                                   .partition = partition,
                                   .next_offset = message->offset + fetched->is_record,
                                   .leader_epoch = fetched->leader_epoch};
    int64_t end = partition->end ? partition->end->offset : 0;
    /* A transaction that begins before the run's ends may go on after them. */
    if (self->run->bounded && !self->shared.has_sole_reader && arrival->next_offset > end) {
        ks_consumer_pause(&self->consumer, message->topic, message->partition);
        arrival->message = NULL;
        arrival->next_offset = end;
    }
    if (arrival->next_offset <= partition->taken)
        return false;
    partition->taken = arrival->next_offset;
    return true;
}

static enum ks_status next(struct ks_feed *feed, struct ks_arrival *arrival, enum ks_supply *supply,
                           struct ks_error *error)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    do {
        enum ks_status status = ks_inbox_next(&self->consumer.inbox, error);
        if (status != KS_OK)
            return explain(self, status, error);
        *supply = self->consumer.inbox.fetched.message.topic ? KS_SUPPLY_ENTRY : KS_SUPPLY_DRY;
    } while (*supply == KS_SUPPLY_ENTRY && !make_arrival(self, arrival));
    bool is_letter = self->run->options.command == KS_COMMAND_REPLAY &&
                     *supply == KS_SUPPLY_ENTRY && arrival->message;
    return is_letter ? ks_letter_open(&self->opener, &arrival->message, error) : KS_OK;
}

static void writing(struct ks_feed *feed, struct ks_pending *pending)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    struct ks_batch *batch = &pending->batch;
    batch->advances.count = 0;
    const struct ks_run *run = self->run;
    ks_belonging_foresee(run, &self->partitions, pending, ++self->attempts);
    if (!run->stores_offsets && !run->sink_commits)
        return;
    const struct ks_entry *entry;
    for (size_t i = 0; (entry = ks_pending_stretch_end(pending, i)); i++) {
        struct ks_partition *partition = entry->partition;
        const struct ks_position *from = &partition->position;
        struct ks_advance *advance = partition->advance < batch->advances.count
                                         ? &batch->advances.items[partition->advance]
                                         : NULL;
        if (!advance || advance->topic != from->topic || advance->partition != from->partition) {
            partition->advance = batch->advances.count;
            advance = ks_push(KS_HEAP, &batch->advances,
                              {.topic = from->topic,
                               .topic_id = from->topic_id,
                               .partition = from->partition,
                               .owner_epoch = from->owner_epoch,
                               .from = from->offset,
                               .note = ks_note_print(&pending->arena, &partition->next_note)});
            advance->note_is_new = ks_note_hash(advance->note) != partition->stored_note;
        }
        advance->to = entry->next_offset;
        advance->leader_epoch = entry->leader_epoch;
    }
}

static void written(struct ks_feed *feed, struct ks_pending *pending)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    bool has_news = false, was_open = feed->is_open;
    const struct ks_entry *entry;
    for (size_t i = 0; (entry = ks_pending_stretch_end(pending, i)); i++) {
        struct ks_partition *partition = entry->partition;
        partition->position.offset = entry->next_offset;
        partition->position.leader_epoch = entry->leader_epoch;
        partition->uncommitted = true;
        has_news |= ks_belonging_settle(partition);
        if (!was_open && !pending->batch.stays_open)
            ks_end_approach(self->run, partition->end, entry->next_offset);
    }
    feed->is_open = pending->batch.stays_open;
    if (was_open && !feed->is_open)
        approach_ends(self);
    ks_each(advance, &pending->batch.advances)
        ks_partitions_find(&self->partitions, advance->topic, advance->partition)->stored_note =
            ks_note_hash(advance->note);

    /* The worker itself may ask the group about these tables at the next record. */
    struct ks_error error;
    if (has_news && !self->run->stores_offsets && !self->run->sink_commits &&
        commit(self, true, &error) != KS_OK)
        ks_log(KS_DEBUG, "%s", error.text);
    show_positions(self);
}

static void close_feed(struct ks_feed *feed)
{
    struct kafka_feed *self = (struct kafka_feed *)feed;
    ks_wait_end(&self->joining);
    if (self->consumer.joined)
        commit_before_leaving(self);
    ks_consumer_close(&self->consumer);
    ks_letter_opener_close(&self->opener);
    ks_partitions_free(&self->partitions);
    ks_sole_reader_close(&self->sole_reader);
    free(self->subscription);
    free(self);
}

static enum ks_status fix_ends(struct kafka_feed *self, struct ks_error *error)
{
    struct ks_partitions now;
    enum ks_status status = ks_partitions_find_all(&now, self->run, &self->consumer.kafka, error);
    if (status == KS_OK)
        status = ks_ends_fix(self->run, &now, &self->consumer.kafka, error);
    ks_partitions_free(&now);
    return status;
}

/* The brokers have answered, so what can be missing is a leader, as in any restart of one. */
static enum ks_status wait_for_ends(struct kafka_feed *self, struct ks_error *error)
{
    enum ks_status status;
    while ((status = fix_ends(self, error)) == KS_OUTAGE && !self->run->stopping)
        ks_run_sleep(self->run, -1, ks_retry_failed(&self->leaders, status, error));
    if (status == KS_OK)
        ks_retry_succeeded(&self->leaders);
    return status;
}

enum ks_status ks_kafka_feed_open(struct ks_run *run, int wake, struct ks_feed **feed,
                                  struct ks_error *error)
{
    static const struct ks_feed_positions positions = {attend,      rebalancing, resume,
                                                       rewind_feed, writing,     written};
    struct kafka_feed *self = ks_resize(NULL, sizeof *self);
    *self = (struct kafka_feed){
        .shared = {{next, close_feed, &positions, &self->partitions, &self->consumer.kafka},
                   &self->consumer},
        .run = run,
        .leaders.metrics = run->metrics};
    *feed = &self->shared.feed;
    ks_letter_opener_init(&self->opener, run);
    KS_TRY(ks_consumer_open(&self->consumer, run->settings, run->group, wake, error));
    self->consumer.prefetch = run->budget.prefetch;
    self->refresh_interval = ks_consumer_refresh_interval(&self->consumer);
    if (self->refresh_interval < run->batch.linger) /* an audit ends the batch that is filling */
        self->refresh_interval = run->batch.linger;
    self->audited = ks_now_millis() - self->refresh_interval;
    KS_TRY(ks_kafka_reach(&self->consumer.kafka, error));
    return run->ends.fixed ? KS_OK : wait_for_ends(self, error);
}
