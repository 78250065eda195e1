/* Records go from Kafka into a queue for each partition (queues.c), and leave those in the source's
 * order (merge.c). The worker commits only where a source transaction ends (marks.c).
 *
 * Even in that order a foreign key can refuse a row: a snapshot has no order, and a source checks
 * its keys only when a statement or a transaction ends. The row is then parked (early.c), or the
 * check is deferred, and either way the sink's transaction stays open, with a debt. Between source
 * transactions, this file decides when to try to settle that, and when it is clear that nothing
 * will come to do so. Only then is a parked record bad. */
#include "runtime/replica/replica_feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"
#include "runtime/base/wait.h"
#include "runtime/replica/early.h"
#include "runtime/replica/marks.h"
#include "runtime/replica/repeats.h"
#include "runtime/replica/room.h"
#include "runtime/topics/key_change.h"

/* In milliseconds. */
enum {
    QUIET = 5000,          /* with no record for so long, a transaction has no more */
    LONG_PATIENCE = 60000, /* where nothing tells how far the source has got */
    STALLED = 2000,        /* an audit no longer waits for the transaction to end */
    RUN_PATIENCE = 15000,  /* of a run that is to end by itself */
    TOPIC_INTERVAL = 1000,
};

enum {
    LEAST_BETWEEN_RETRIES = 1000, /* records */
    USUAL_PARKING = 4, /* one part in so many; the rest only if no order of topics helps */
};

/* What keeps the sink's transaction open, though it ends with a whole one of the source's. */
struct debt {
    int64_t since; /* 0 for none */
    size_t fresh;  /* records given since the last try */
    size_t tried;  /* parked records in that */
    bool is_last_try;
    char unmet[256]; /* why a deferred check fails, or empty */

    /* Of all that the transaction holds. */
    bool has_snapshot, has_unplaced, has_uncounted;
};

struct replica_feed {
    struct ks_feed feed;
    struct ks_run *run;
    struct ks_kafka_feed *kafka;
    unsigned claims; /* Kafka's, when the queues were started */

    struct ks_queues queues;
    struct ks_merge merge;
    struct ks_marks marks;
    struct ks_early early;
    struct ks_repeats repeats; /* where it does not merge */
    struct debt debt;
    struct ks_queue *last; /* that gave an entry */
    bool follows_truncate, follows_snapshot;
    bool is_changing_key; /* the last event was the first half of that */
    int64_t listed_at;    /* when the brokers last had no further partition */

    /* These outlast a rewind. */
    struct ks_map ranks; /* by topic */
    bool snapshot_has_ended;
    bool checks_at_once;    /* to find the records that a deferred check has failed for */
    int64_t incremental_at; /* when a row of an incremental snapshot was last given */
    int64_t rebalanced_at;

    int64_t given_at;  /* 0 while records keep coming */
    int64_t open_from; /* the source's time of the first change in the open transaction */
    int64_t held[KS_OUTCOMES];
    bool must_restart, has_met_foreign_key, is_reporting;
    struct ks_wait wait;
    enum ks_status failure;
    struct ks_error failure_error;

    /* The batches' own callbacks. */
    bool (*refused)(struct ks_batch *batch, uint32_t record, const char *cause);
    enum ks_status (*settle)(struct ks_batch *batch, struct ks_error *error);
};

static bool merges(const struct replica_feed *self)
{
    return self->queues.count > 0;
}

static const struct ks_feed_positions *inner(const struct replica_feed *self)
{
    return self->kafka->feed.positions;
}

static void restart(struct replica_feed *self)
{
    self->must_restart = true;
    inner(self)->rewind(&self->kafka->feed);
}

/* A table's topic appears with its first row, long before the next audit would notice. */
static enum ks_status look_for_topics(struct replica_feed *self, struct ks_error *error)
{
    struct ks_partitions now;
    self->listed_at = ks_now_millis();
    enum ks_status status = ks_partitions_find_all(&now, self->run, self->feed.kafka, error);
    if (status == KS_OK && now.count > self->queues.count) {
        self->kafka->wants_rebalance = true;
        restart(self);
    }
    ks_partitions_free(&now);
    return status;
}

static size_t parked_size(const struct replica_feed *self)
{
    return ks_arena_size(&self->early.parked.arena);
}

static bool is_overflowing(const struct replica_feed *self)
{
    return parked_size(self) > ks_room_for_parking(&self->run->budget);
}

/* What is being tried again may all be parked again. */
static void fit_batches(struct replica_feed *self)
{
    size_t parked = MAX(parked_size(self), ks_arena_size(&self->early.retried.arena));
    self->feed.batch_room = merges(self) ? ks_room_for_batch(&self->run->budget, parked) : 0;
}

static const char *cause_of_debt(const struct replica_feed *self)
{
    return self->early.parked.count || !*self->debt.unmet ? self->early.cause : self->debt.unmet;
}

/* Children that come before their parents fill the parking. It is better to read them again once
 * the other topics are written, than to keep one transaction open for all of those. */
static void put_children_last(struct replica_feed *self)
{
    unsigned rank = 0;
    ks_each(queue, &self->queues)
        if (!queue->topic->has_early && queue != self->queues.boundaries && queue->head &&
            queue->head->change.kind == KS_CHANGE_SNAPSHOT)
            rank = MAX(rank, queue->topic->rank + 1);
    ks_each(topic, &self->queues.topics) {
        topic->is_held = topic->has_early && is_overflowing(self);
        if (!topic->has_early || topic->rank >= rank || rank >= self->queues.topics.count)
            continue;
        ks_map_set(&self->ranks, KS_HEAP, topic->name, (void *)(uintptr_t)rank);
        restart(self);
    }
}

static void add_mark(struct replica_feed *self, struct ks_queue *queue, struct ks_mark mark,
                     const struct ks_packed *record, struct ks_arrival *arrival)
{
    if (record)
        ks_unpack(record, &self->queues.message);
    *arrival = (struct ks_arrival){record ? &self->queues.message : NULL, queue->partition,
                                   queue->given, .leader_epoch = queue->leader_epoch};
    ks_push(KS_HEAP, &self->marks, mark);
    self->last = queue;
}

static void give(struct replica_feed *self, const struct ks_turn *turn, struct ks_arrival *arrival)
{
    const struct ks_queued *head = turn->queue->head;
    const struct ks_change *change = &head->change;
    struct ks_passage passage = ks_merge_take(&self->merge, turn);
    add_mark(self, turn->queue, (struct ks_mark){passage, .is_whole = !self->merge.is_under_way},
             turn->is_dropped ? NULL : head->record, arrival);
    if (!arrival->message && change->kind != KS_CHANGE_END)
        return;

    arrival->is_in_order = change->kind == KS_CHANGE_EVENT || turn->queue->topic->count == 1;
    if (change->kind != KS_CHANGE_SNAPSHOT)
        self->is_changing_key = arrival->message && ks_leaves_key(arrival->message);
    self->debt.fresh++;
    self->follows_truncate = change->is_truncate;
    self->follows_snapshot |= passage.is_initial;
    self->debt.has_unplaced |= change->kind == KS_CHANGE_UNPLACED;
    self->debt.has_uncounted |= change->kind == KS_CHANGE_EVENT && !turn->is_member;
    self->debt.has_snapshot |= passage.is_initial;
    if (change->is_incremental)
        self->incremental_at = ks_now_millis();
    if (change->starts_snapshot || change->ends_snapshot || turn->starts_transaction)
        self->snapshot_has_ended = !change->starts_snapshot;
    if (self->given_at)
        ks_wait_end(&self->wait);
    self->given_at = 0;
}

/* With nothing parked, a step still makes a batch, and so has the deferred checks tried. */
static void give_parked(struct replica_feed *self, struct ks_arrival *arrival)
{
    const struct ks_parked *parked = ks_early_next(&self->early);
    bool is_last = !self->early.retried.count;
    struct ks_mark mark = {
        .is_whole = is_last && !self->merge.is_under_way, .is_cut = is_last, .is_retry = true};
    add_mark(self, parked ? parked->queue : self->last, mark, parked ? parked->record : NULL,
             arrival);
}

/* One statement may truncate a parent and then its children, so a truncate can be early too. It
 * would remove rows that passed it, and so has to be settled before any does. */
static bool would_pass_truncate(const struct replica_feed *self, const struct ks_turn *turn)
{
    const struct ks_queued *head = turn->queue ? turn->queue->head : NULL;
    return self->follows_truncate && head && !turn->is_dropped && !head->change.is_truncate &&
           (head->record || head->change.kind == KS_CHANGE_END);
}

/* Could records that are yet to come settle the debt? `turn` is the next, if there is one. */
static bool has_hope(struct replica_feed *self, const struct ks_turn *turn)
{
    const struct debt *debt = &self->debt;
    int64_t now = ks_now_millis();
    if (self->early.parked.has_truncate && would_pass_truncate(self, turn))
        return false;
    if (debt->has_snapshot && !turn->starts_transaction &&
        (!self->snapshot_has_ended || turn->queue || self->merge.has_held))
        return true;
    bool has_time = now - debt->since < LONG_PATIENCE && !is_overflowing(self);
    if (self->incremental_at && now - self->incremental_at < LONG_PATIENCE)
        return has_time;
    if (turn->queue)
        return !turn->starts_transaction && (has_time || !debt->has_unplaced);
    if (self->run->replica.transactions && !debt->has_snapshot && !debt->has_uncounted)
        return false;
    return !self->given_at || now - self->given_at < QUIET ||
           !ks_queues_are_up_to_date(&self->queues);
}

/* Tries get rarer as more is parked, so that they cost no more than the records between them. */
static bool is_time_to_try(struct replica_feed *self, const struct ks_turn *turn)
{
    const struct debt *debt = &self->debt;
    size_t parked = self->early.parked.count;
    if (self->early.parked.has_truncate && would_pass_truncate(self, turn))
        return true;
    if (!self->feed.is_open || self->merge.is_under_way || !debt->since ||
        (self->is_changing_key && turn->queue))
        return false;
    if (!has_hope(self, turn))
        return true;
    if (!turn->queue)
        return self->given_at && (debt->fresh || parked < debt->tried);
    return parked && debt->fresh >= MAX(2 * parked, LEAST_BETWEEN_RETRIES);
}

static enum ks_status try_again(struct replica_feed *self, const struct ks_turn *turn,
                                struct ks_error *error)
{
    struct debt *debt = &self->debt;
    size_t parked = self->early.parked.count;
    debt->is_last_try = !debt->fresh && parked >= debt->tried && !has_hope(self, turn);
    if (debt->is_last_try && (debt->has_snapshot || debt->has_uncounted || debt->has_unplaced))
        KS_TRY(look_for_topics(self, error));
    if (self->must_restart)
        return KS_OK;
    if (debt->is_last_try && !parked && *debt->unmet) {
        if (self->checks_at_once || self->run->errors.action == KS_ACTION_STOP)
            return ks_fail(error, KS_FAULT,
                           "a deferred constraint fails though the source's transactions are "
                           "whole: %s",
                           debt->unmet);
        self->checks_at_once = true;
        restart(self);
    }
    debt->fresh = 0;
    debt->tried = parked;
    ks_each(topic, &self->queues.topics)
        topic->is_held = false;
    ks_early_retry(&self->early);
    return KS_OK;
}

static void say_what_is_awaited(struct replica_feed *self)
{
    if (self->merge.has_held)
        ks_wait_note(&self->wait, KS_WAIT_RECORDS,
                     "the parents of %zu rows, as many as it can hold; if they come later in their "
                     "own table, raise runtime.memory, drop the foreign key, or make it DEFERRABLE "
                     "INITIALLY DEFERRED: %s",
                     self->early.parked.count, cause_of_debt(self));
    else if (self->debt.since && !self->merge.is_under_way)
        ks_wait_note(&self->wait, KS_WAIT_RECORDS, "the parent of a row: %s", cause_of_debt(self));
    else if (*self->merge.awaited)
        ks_wait_note(&self->wait, KS_WAIT_RECORDS, "%s", self->merge.awaited);
    else
        ks_wait_end(&self->wait);
}

/* A transaction that the connector has yet to finish is left to the next run. */
static enum ks_status end_stalled_run(struct replica_feed *self, enum ks_supply *supply,
                                      struct ks_error *error)
{
    if (self->debt.since && self->debt.has_snapshot)
        return ks_fail(error, KS_FAULT, "the snapshot has not brought the parent of a row: %s",
                       cause_of_debt(self));
    if (self->merge.lacks_event)
        return ks_fail(error, KS_FAULT, "the run cannot end without %s", self->merge.awaited);
    if (!self->debt.since && *self->merge.awaited) {
        ks_log(KS_WARN, "ending the run without %s", self->merge.awaited);
        *supply = KS_SUPPLY_END;
    }
    return KS_OK;
}

static enum ks_status run_dry(struct replica_feed *self, enum ks_supply *supply,
                              struct ks_error *error)
{
    int64_t now = ks_now_millis();
    if (!self->given_at)
        self->given_at = now;
    say_what_is_awaited(self);
    if ((self->merge.lacks_topic || self->debt.since) &&
        now - MAX(self->listed_at, self->given_at) >= TOPIC_INTERVAL)
        KS_TRY(look_for_topics(self, error));
    bool is_stalled = self->run->bounded && now - self->given_at >= RUN_PATIENCE &&
                      ks_queues_are_up_to_date(&self->queues);
    return is_stalled ? end_stalled_run(self, supply, error) : KS_OK;
}

static enum ks_status next_in_order(struct replica_feed *self, struct ks_arrival *arrival,
                                    enum ks_supply *supply, struct ks_error *error)
{
    struct ks_turn turn;
    for (bool has_news = true; has_news;) {
        KS_TRY(ks_merge_choose(&self->merge, &turn, error));
        if (turn.queue)
            break;
        KS_TRY(ks_queues_fetch(&self->queues, &has_news, error));
    }

    /* All of a snapshot goes in before any change, which might otherwise remove a row's parent. */
    if (turn.starts_transaction && self->debt.has_snapshot && self->marks.count)
        return KS_OK;
    if (turn.starts_transaction && self->follows_snapshot) {
        self->follows_snapshot = false;
        KS_TRY(look_for_topics(self, error));
    }
    if (self->must_restart)
        return KS_OK;
    if (would_pass_truncate(self, &turn) && self->marks.count) {
        self->marks.items[self->marks.count - 1].is_cut = true;
        return KS_OK;
    }
    if (is_time_to_try(self, &turn)) {
        if (self->marks.count) /* what is on its way may change what is parked */
            return KS_OK;
        KS_TRY(try_again(self, &turn, error));
        if (self->must_restart)
            return KS_OK;
        give_parked(self, arrival);
    } else if (turn.queue) {
        give(self, &turn, arrival);
    } else {
        return run_dry(self, supply, error);
    }
    *supply = KS_SUPPLY_ENTRY;
    return KS_OK;
}

static enum ks_status next_as_it_comes(struct replica_feed *self, struct ks_arrival *arrival,
                                       enum ks_supply *supply, struct ks_error *error)
{
    KS_TRY(ks_queues_receive(&self->queues, arrival, supply, error));
    if (*supply != KS_SUPPLY_ENTRY)
        return KS_OK;
    arrival->is_in_order = arrival->partition->topic_partitions == 1;
    return ks_repeats_drop(&self->repeats, arrival, error);
}

static enum ks_status next(struct ks_feed *feed, struct ks_arrival *arrival, enum ks_supply *supply,
                           struct ks_error *error)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    *supply = KS_SUPPLY_DRY;
    if (self->failure != KS_OK) {
        *error = self->failure_error;
        return self->failure;
    }
    if (self->must_restart)
        return KS_OK;
    if (!self->kafka->has_sole_reader)
        return next_as_it_comes(self, arrival, supply, error);
    if (self->early.retried.count) {
        give_parked(self, arrival);
        *supply = KS_SUPPLY_ENTRY;
        return KS_OK;
    }
    /* Nothing may pass a try: what it refuses again has to be parked in front of that. */
    bool is_trying = self->marks.count && self->marks.items[self->marks.count - 1].is_retry;
    return is_trying ? KS_OK : next_in_order(self, arrival, supply, error);
}

static size_t whole(const struct ks_feed *feed, size_t count)
{
    const struct replica_feed *self = (const struct replica_feed *)feed;
    return merges(self) ? ks_marks_cut(&self->marks, count) : count;
}

static struct replica_feed *feed_of(struct ks_batch *batch)
{
    return (struct replica_feed *)((struct ks_pending *)batch)->feed;
}

static bool refused(struct ks_batch *batch, uint32_t record, const char *cause)
{
    struct replica_feed *self = feed_of(batch);
    bool may_be_new = !self->rebalanced_at || ks_now_millis() - self->rebalanced_at > LONG_PATIENCE;
    if (!merges(self) && batch->breaks_reference && may_be_new)
        return self->has_met_foreign_key = true;
    return ks_early_refused(&self->early, batch, record, cause) ||
           self->refused(batch, record, cause);
}

static enum ks_status settle(struct ks_batch *batch, struct ks_error *error)
{
    struct replica_feed *self = feed_of(batch);
    if (self->has_met_foreign_key)
        return ks_fail(error, KS_FENCED,
                       "a foreign key refuses a row, which may only have come too early");
    batch->stays_open |= self->early.refused.count > 0;
    return self->settle(batch, error);
}

static void writing(struct ks_feed *feed, struct ks_pending *pending)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    struct ks_batch *batch = &pending->batch;
    if (batch->refused != refused) {
        self->refused = batch->refused;
        self->settle = batch->settle;
        batch->refused = refused;
        batch->settle = settle;
        pending->feed = feed;
    }
    bool is_retry = self->marks.count && self->marks.items->is_retry;
    self->early.refused.count = 0;
    self->early.parks = merges(self) && !(is_retry && self->debt.is_last_try);
    self->early.has_others = is_retry || self->early.parked.count;
    batch->continues = feed->is_open;
    batch->stays_open =
        !ks_marks_are_whole(&self->marks, pending->decoded) || self->early.parked.count;
    batch->defers = merges(self) && !self->checks_at_once;
    batch->unmet = NULL;

    if (merges(self))
        ks_marks_note(&self->marks, &self->queues, pending);
    ks_repeats_note(&self->repeats, pending);
    inner(self)->writing(&self->kafka->feed, pending);
    ks_repeats_unnote(&self->repeats);
    ks_each(queue, &self->queues)
        queue->partition->note.source = NULL; /* it has been printed, and goes with the batch */
}

static void note_debt(struct replica_feed *self, const struct ks_batch *batch)
{
    struct debt *debt = &self->debt;
    if (!debt->since && (batch->unmet || self->early.parked.count))
        debt->since = ks_now_millis();
    snprintf(debt->unmet, sizeof debt->unmet, "%s", batch->unmet ? batch->unmet : "");
    if (debt->has_snapshot &&
        parked_size(self) > ks_room_for_parking(&self->run->budget) / USUAL_PARKING)
        put_children_last(self);
    if (self->merge.is_under_way && is_overflowing(self))
        self->failure =
            ks_fail(&self->failure_error, KS_FAULT,
                    "more rows of one transaction wait for their parents than kspec can "
                    "hold; raise runtime.memory, drop the foreign key, or make it DEFERRABLE "
                    "INITIALLY DEFERRED: %s",
                    self->early.cause);
}

static void note_commit(struct replica_feed *self)
{
    for (int i = 0; i < KS_OUTCOMES; i++)
        self->run->outcomes[i] += self->held[i];
    memset(self->held, 0, sizeof self->held);
    self->checks_at_once &= !self->debt.is_last_try;
    self->open_from = 0;
    if (self->debt.since)
        ks_wait_end(&self->wait);
    self->debt = (struct debt){.fresh = self->marks.count};
    ks_each(mark, &self->marks) {
        self->debt.has_snapshot |= mark->passage.is_initial;
        self->debt.has_uncounted |=
            mark->passage.kind == KS_CHANGE_EVENT && !mark->passage.at.number;
        self->debt.has_unplaced |= mark->passage.kind == KS_CHANGE_UNPLACED;
    }
}

static void written(struct ks_feed *feed, struct ks_pending *pending)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    inner(self)->written(&self->kafka->feed, pending);
    feed->is_open = pending->batch.stays_open;
    self->run->outcomes[KS_OUTCOME_SUPERSEDED] += ks_repeats_written(&self->repeats);
    if (!merges(self))
        return;
    if (!self->open_from)
        self->open_from = ks_marks_oldest(&self->marks);
    ks_marks_written(&self->marks, &self->queues, pending, self->held);
    if (self->failure == KS_OK)
        self->failure = ks_early_written(&self->early, pending, &self->queues,
                                         &self->held[KS_OUTCOME_SUPERSEDED], &self->failure_error);
    if (feed->is_open)
        note_debt(self, &pending->batch);
    else
        note_commit(self);
    fit_batches(self);
}

static void report_delay(struct replica_feed *self)
{
    bool reads = merges(self) && self->queues.items->partition->owned;
    int64_t oldest = self->open_from ? self->open_from : ks_marks_oldest(&self->marks);
    if (reads || self->is_reporting)
        self->run->metrics->oldest_change = !reads ? 0 : oldest ? oldest : self->merge.oldest;
    self->is_reporting = reads;
}

/* An audit uses the sink, and so undoes what is not committed. It waits for that to end. */
static bool attend(struct ks_feed *feed, bool idle)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    bool wants_resume = inner(self)->attend(&self->kafka->feed, idle);
    if (merges(self) || !self->must_restart) /* a rewind leaves the delay as it was */
        report_delay(self);
    if (!wants_resume || !self->kafka->only_audits || !(feed->is_open || self->merge.is_under_way))
        return wants_resume;
    return self->given_at && ks_now_millis() - self->given_at >= STALLED && !self->debt.since;
}

static bool rebalancing(const struct ks_feed *feed)
{
    const struct replica_feed *self = (const struct replica_feed *)feed;
    return inner(self)->rebalancing(&self->kafka->feed);
}

static void forget_entries(struct replica_feed *self)
{
    ks_merge_clear(&self->merge);
    ks_early_clear(&self->early);
    ks_repeats_clear(&self->repeats);
    ks_queues_clear(&self->queues);
    memset(self->held, 0, sizeof self->held);
    self->marks.count = 0;
    self->debt = (struct debt){0};
    self->open_from = 0;
    self->feed.batch_room = 0;
    self->feed.is_open = self->follows_truncate = self->is_changing_key = false;
    self->must_restart = true;
}

static void rewind_feed(struct ks_feed *feed)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    forget_entries(self);
    inner(self)->rewind(&self->kafka->feed);
    /* Every member then looks at the tables' foreign keys again. */
    if (self->has_met_foreign_key) {
        self->kafka->wants_rebalance = true;
        self->rebalanced_at = ks_now_millis();
    }
    self->has_met_foreign_key = false;
}

static enum ks_status resume(struct ks_feed *feed, struct ks_sink *sink, struct ks_error *error)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    enum ks_status status = inner(self)->resume(&self->kafka->feed, sink, error);
    if (self->claims == self->kafka->claims)
        return status;
    self->claims = self->kafka->claims;
    forget_entries(self);
    KS_TRY(status);
    self->must_restart = false;
    if (!self->kafka->has_sole_reader) {
        ks_repeats_start(&self->repeats);
        return KS_OK;
    }
    /* A reader that lacks a new partition is about to be given it. */
    ks_each(partition, feed->partitions)
        self->must_restart |= !partition->owned;
    KS_TRY(ks_queues_start(&self->queues, error));
    fit_batches(self);
    ks_each(topic, &self->queues.topics)
        topic->rank = (unsigned)(uintptr_t)ks_map_find(&self->ranks, topic->name);
    return KS_OK;
}

static void close_feed(struct ks_feed *feed)
{
    struct replica_feed *self = (struct replica_feed *)feed;
    ks_wait_end(&self->wait);
    forget_entries(self);
    ks_queues_close(&self->queues);
    self->kafka->feed.close(&self->kafka->feed);
    ks_map_free(&self->ranks);
    free(self->marks.items);
    free(self);
}

enum ks_status ks_replica_feed_open(struct ks_run *run, int wake, struct ks_feed **feed,
                                    struct ks_error *error)
{
    static const struct ks_feed_positions positions = {attend,      rebalancing, resume,
                                                       rewind_feed, writing,     written};
    struct ks_feed *kafka;
    enum ks_status status = ks_kafka_feed_open(run, wake, &kafka, error);
    struct replica_feed *self = ks_resize(NULL, sizeof *self);
    *self = (struct replica_feed){
        .feed = {next, close_feed, &positions, kafka->partitions, kafka->kafka, whole},
        .run = run,
        .kafka = (struct ks_kafka_feed *)kafka,
        .merge.queues = &self->queues,
        .repeats.queues = &self->queues,
    };
    ks_queues_open(&self->queues, run, self->kafka);
    *feed = &self->feed;
    return status;
}
