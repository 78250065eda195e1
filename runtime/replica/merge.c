/* Within a partition, a connector's events are in the source's order, but for the repeats that
 * follow a restart. So only heads are compared, and they go in this order:
 *
 * 1. What has no position, such as a tombstone. It is in order with its own partition.
 * 2. Snapshot rows. One at a head is as its key's last event left it, so it is never too early.
 * 3. Repeats, which are dropped.
 * 4. Events that no END at hand counts, the earliest first, once no partition can hide an earlier
 *    one. Without a transaction topic that is all of them. With one, it is MySQL's truncates, and
 *    events whose transaction has gone without them, as when a topic is added to the spec.
 * 5. The events of the first END, by their numbers, and then that END. Its counts tell exactly what
 *    is missing, so this needs no look at the logs' ends. */
#include "runtime/replica/merge.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"

enum {
    SEARCH_MILLIS = 500,
    PATIENCE = 10000, /* with an event that later ones have passed */
};

/* The queues whose heads matter, or NULL. */
struct heads {
    struct ks_queue *snapshot; /* of the lowest rank */
    struct ks_queue *earliest; /* event */
    struct ks_queue *member;   /* the earliest of the transaction at hand */
};

void ks_merge_clear(struct ks_merge *merge)
{
    free((void *)merge->tables.items);
    *merge = (struct ks_merge){.queues = merge->queues, .has_warned = merge->has_warned};
}

struct ks_passage ks_passage_of(const struct ks_change *change, bool is_dropped)
{
    struct ks_passage passage = {
        change->at,         change->kind,
        change->is_delete,  change->is_truncate,
        change->is_keyless, change->kind == KS_CHANGE_SNAPSHOT && !change->is_incremental,
        is_dropped};
    /* The statements of a compressed transaction share a position, and each numbers its rows. */
    bool is_row = change->kind == KS_CHANGE_EVENT && !change->is_truncate;
    if (change->is_binlog && (change->is_keyless || (is_row && !change->at.number)))
        passage.at.place = 0;
    return passage;
}

static bool is_at_last_place(const struct ks_source_position *at,
                             const struct ks_progress *progress)
{
    const struct ks_source_position *last = progress->logs;
    return at->log == last->log && at->order == last->order && at->place == last->place &&
           at->millis <= last->millis;
}

/* Rows can share a place, as those of a COPY do, so there only a count tells repeats from more. */
bool ks_is_repeat(const struct ks_change *event, const struct ks_progress *progress)
{
    struct ks_source_position at = ks_passage_of(event, false).at;
    return event->is_keyless && is_at_last_place(&at, progress) ? progress->due_again > 0
                                                                : ks_progress_covers(progress, &at);
}

void ks_passage_apply(const struct ks_passage *passage, struct ks_progress *progress)
{
    if (passage->kind != KS_CHANGE_NONE)
        progress->awaits_tombstone = passage->is_delete;
    if (passage->kind != KS_CHANGE_EVENT && passage->kind != KS_CHANGE_END)
        return;
    struct ks_source_position at = passage->at;
    bool stays = passage->is_keyless && is_at_last_place(&at, progress);
    if (passage->is_dropped) {
        if (stays)
            progress->due_again -= progress->due_again > 0;
        else if (!at.number && at.log == progress->logs->log)
            progress->due_again = progress->logs->number;
        return;
    }
    if (passage->is_keyless)
        at.number = stays ? progress->logs->number + 1 : 1;
    progress->due_again = 0;
    ks_progress_advance(progress, &at);
    if (passage->is_truncate)
        progress->truncated = passage->at.order;
}

static const struct ks_run *run_of(const struct ks_merge *merge)
{
    return merge->queues->run;
}

static enum ks_status fail_at(const struct ks_queue *queue, const char *why, struct ks_error *error)
{
    const struct ks_position *position = &queue->partition->position;
    return ks_fail(error, KS_FAULT, "topic %s, partition %d, offset %" PRId64 ": %s",
                   position->topic, position->partition, queue->head->next_offset - 1, why);
}

/* As Debezium names it, unless the connector has a router. */
static const char *usual_topic(const struct ks_merge *merge, const char *table, char *name,
                               size_t size)
{
    const char *boundaries = run_of(merge)->replica.transactions, *dot = strrchr(boundaries, '.');
    snprintf(name, size, "%.*s%s", dot ? (int)(dot + 1 - boundaries) : 0, boundaries, table);
    char *out = name;
    for (const char *at = name; *at; at++)
        if ((*at & 0xc0) != 0x80) /* a character has one stand-in, whatever its size */
            *out++ = isalnum((unsigned char)*at) || strchr(".-", *at) ? *at : '_';
    *out = '\0';
    return name;
}

static void look_for_topic(struct ks_merge *merge, struct ks_source_table *table, const char *name)
{
    char topic[256];
    usual_topic(merge, name, topic, sizeof topic);
    table->topic = ks_queues_topic(merge->queues, topic);
    table->is_read = table->is_known = ks_topics_match(&run_of(merge)->topics, topic);
}

/* PostgreSQL's connector counts pg_logical_emit_message under the name of a Java object. */
static bool is_message(const struct ks_table_count *count)
{
    return strcasestr(count->name, "LogicalDecodingMessage") ||
           strcmp(count->name, "LOGICAL_DECODING_MESSAGE") == 0;
}

static void begin_transaction(struct ks_merge *merge, const struct ks_queued *end)
{
    const struct ks_change *change = &end->change;
    merge->end = end;
    merge->last_number = merge->total = 0;
    merge->tables.count = 0;
    merge->is_uncertain =
        !merge->has_checked_start || (change->is_binlog && run_of(merge)->replica.truncates);
    for (const struct ks_table_count *count = change->tables;
         count < change->tables + change->table_count; count++) {
        merge->total += count->events;
        bool is_table = ks_map_get(&merge->queues->tables, &count->table, sizeof count->table) ||
                        !is_message(count);
        struct ks_source_table *table =
            *ks_push(KS_HEAP, &merge->tables,
                     is_table ? ks_queues_table(merge->queues, count->table) : NULL);
        if (!table)
            continue;
        if (!table->is_known)
            look_for_topic(merge, table, count->name);
        bool may_lack = table->topic && end->next_offset <= table->topic->progress.whole_from;
        merge->is_uncertain |= !table->is_known || may_lack;
        table->awaited = table->is_read && !may_lack ? count->events : 0;
        table->given = 0;
    }
}

static bool is_member(const struct ks_merge *merge, const struct ks_queued *item)
{
    const struct ks_change *end = merge->end ? &merge->end->change : NULL;
    return end && item->table && item->change.transaction == end->transaction &&
           item->change.at.log == end->at.log;
}

/* Counted events go in order across a topic's partitions, so there a repeat is known even if it has
 * gone to another partition, as one without a key may. */
static bool is_repeat(const struct ks_merge *merge, const struct ks_queue *queue,
                      const struct ks_queued *item)
{
    return ks_is_repeat(&item->change, merge->queues->format.by_transactions
                                           ? &queue->topic->progress
                                           : &queue->progress);
}

/* After a restart, PostgreSQL's connector may end its last transaction again, at a later LSN. */
static bool is_repeated_end(const struct ks_queue *queue)
{
    const struct ks_source_position *at = &queue->head->change.at, *last = queue->progress.logs;
    return ks_progress_covers(&queue->progress, at) ||
           (last->log == at->log && last->place == at->place);
}

static enum ks_status look_at_boundary(struct ks_merge *merge, struct ks_turn *turn,
                                       struct ks_error *error)
{
    struct ks_queue *queue = merge->queues->boundaries;
    if (merge->end || !queue || !queue->head)
        return KS_OK;
    enum ks_change_kind kind = queue->head->change.kind;
    if (kind == KS_CHANGE_OTHER)
        return fail_at(queue,
                       "it is no BEGIN or END in the format of source.value; set "
                       "debezium.transactions to the connector's <topic.prefix>.transaction",
                       error);
    if (kind == KS_CHANGE_UNPLACED)
        return fail_at(queue,
                       "kspec knows the transactions of PostgreSQL, MySQL and MariaDB, and this is "
                       "none of them; remove debezium.transactions",
                       error);
    if (kind == KS_CHANGE_END && !is_repeated_end(queue))
        begin_transaction(merge, queue->head);
    else
        *turn = (struct ks_turn){queue, .is_dropped = true};
    return KS_OK;
}

/* The delete and the insert of a changed key have one position, unless events are counted. */
static void keep_earlier(struct ks_queue **best, struct ks_queue *queue)
{
    const struct ks_change *own = &queue->head->change,
                           *other = *best ? &(*best)->head->change : NULL;
    if (!other || ks_is_before(&own->at, &other->at) ||
        (own->is_delete && !ks_is_before(&other->at, &own->at)))
        *best = queue;
}

static void note_event(struct ks_merge *merge, struct ks_queue *queue, struct heads *heads)
{
    const struct ks_queued *head = queue->head;
    keep_earlier(&heads->earliest, queue);
    if (!is_member(merge, head))
        return;
    keep_earlier(&heads->member, queue);
    queue->topic->has_member = head->table->has_head = true;
    head->table->has_next |= head->change.table_number <= head->table->given + 1;
}

/* Returns a queue whose head can go whatever the others hold, or else fills in `heads`. */
static struct ks_queue *survey(struct ks_merge *merge, struct heads *heads)
{
    ks_each(table, &merge->tables) {
        if (*table)
            (*table)->has_head = (*table)->has_next = false;
        if (*table && (*table)->topic)
            (*table)->topic->has_member = false;
    }
    ks_each(queue, merge->queues) {
        if (!queue->head || queue == merge->queues->boundaries)
            continue;
        if (queue->head->change.kind == KS_CHANGE_SNAPSHOT) {
            merge->has_held |= queue->topic->is_held;
            if (!queue->topic->is_held &&
                (!heads->snapshot || queue->topic->rank < heads->snapshot->topic->rank))
                heads->snapshot = queue;
        } else if (queue->head->change.kind == KS_CHANGE_EVENT &&
                   (!queue->skip_to || queue->skip_to == queue->head)) {
            note_event(merge, queue, heads);
        } else {
            return queue;
        }
    }
    return NULL;
}

static enum ks_status choose_unordered(struct ks_merge *merge, struct ks_queue *queue,
                                       struct ks_turn *turn, struct ks_error *error)
{
    enum ks_change_kind kind = queue->head->change.kind;
    if (kind == KS_CHANGE_UNPLACED && merge->queues->format.by_transactions)
        return fail_at(queue,
                       "debezium.transactions needs whole change events from PostgreSQL, MySQL or "
                       "MariaDB, with their `source`; take ExtractNewRecordState out of the "
                       "connector, or this topic out of the spec",
                       error);
    *turn = (struct ks_turn){
        queue, .is_dropped = kind == KS_CHANGE_EVENT ||
                             (kind == KS_CHANGE_TOMBSTONE && queue->progress.awaits_tombstone)};
    return KS_OK;
}

static enum ks_status drop_repeat(struct ks_merge *merge, struct ks_queue *queue,
                                  struct ks_turn *turn, struct ks_error *error)
{
    const struct ks_change *change = &queue->head->change;
    if (change->is_truncate && change->is_binlog && merge->queues->format.by_transactions &&
        run_of(merge)->replica.truncates && change->at.order > queue->topic->progress.truncated)
        return fail_at(queue,
                       "this truncate reached Kafka only after later changes of its table had been "
                       "written; `kspec offsets --reset earliest` writes them again, in order",
                       error);
    *turn = (struct ks_turn){queue, .is_dropped = true, .is_member = is_member(merge, queue->head)};
    return KS_OK;
}

/* Of the earliest event: can it go without an END of its own? */
static bool goes_alone(const struct ks_merge *merge, const struct ks_queued *event)
{
    const struct ks_queue *boundaries = merge->queues->boundaries;
    const struct ks_source_position *at = &event->change.at;
    if (!event->table)
        return !merge->end || ks_is_before(at, &merge->end->change.at);
    if (!boundaries || is_member(merge, event))
        return false;
    struct ks_progress with_next = boundaries->progress;
    if (merge->end)
        ks_progress_advance(&with_next, &merge->end->change.at);
    return ks_progress_has_ended(&with_next, at);
}

static enum ks_status choose_alone(struct ks_merge *merge, struct ks_queue *queue,
                                   struct ks_turn *turn, struct ks_error *error)
{
    const struct ks_change *change = &queue->head->change;
    const struct ks_queue *boundaries = merge->queues->boundaries;
    if (!ks_queues_have_caught_up(merge->queues, queue))
        return KS_OK;
    bool is_torn = merge->queues->format.by_transactions && !change->is_truncate;
    if (is_torn && (!boundaries || !boundaries->fetched))
        return fail_at(queue,
                       "the event names no transaction; give the connector "
                       "provide.transaction.metadata=true",
                       error);
    if (is_torn && !merge->has_warned)
        ks_log(KS_WARN,
               "topic %s has events that topic %s has no END left for; until it has caught up, "
               "readers may see a part of a transaction",
               queue->topic->name, run_of(merge)->replica.transactions);
    merge->has_warned |= is_torn;
    turn->queue = queue;
    return KS_OK;
}

/* A record without a key may go to another partition when it is sent again, and so lie behind later
 * events. Those have then been sent again too. Returns whether it has found one like that. */
static bool search_behind_heads(struct ks_merge *merge, struct ks_queued_topic *topic)
{
    topic->looks_ahead = topic->count > 1;
    for (size_t i = 0; i < topic->count; i++) /* it may just be on its way */
        topic->looks_ahead &= topic->queues[i].head || topic->queues[i].partition->at_end_since;
    for (size_t i = 0; topic->looks_ahead && i < topic->count; i++) {
        struct ks_queue *queue = &topic->queues[i];
        for (const struct ks_queued *item = queue->head; item; item = item->next) {
            if (is_member(merge, item) && !is_repeat(merge, queue, item) &&
                ks_is_before(&item->change.at, &queue->head->change.at)) {
                queue->skip_to = item;
                return true;
            }
        }
    }
    return false;
}

static bool has_passed(const struct ks_queued_topic *topic)
{
    for (size_t i = 0; topic && i < topic->count; i++)
        if (!topic->queues[i].head)
            return false;
    return topic != NULL;
}

/* Returns whether it is worth choosing again. */
static bool await_event(struct ks_merge *merge, size_t index)
{
    struct ks_source_table *table = merge->tables.items[index];
    const struct ks_change *end = &merge->end->change;
    const char *name = end->tables[index].name;
    int64_t now = ks_now_millis();
    if (!merge->stuck_since)
        merge->stuck_since = merge->searched_at = now;
    merge->lacks_event = true;
    merge->lacks_topic = !table->topic;
    if (now - merge->searched_at < SEARCH_MILLIS)
        return false;
    merge->searched_at = now;
    if (table->topic && search_behind_heads(merge, table->topic))
        return true;

    bool is_lost = has_passed(table->topic);
    if (is_lost && run_of(merge)->replica.may_tear && now - merge->stuck_since >= PATIENCE) {
        ks_log(KS_WARN, "transaction %s is torn: event %" PRIu32 " of table %s never came", end->id,
               table->given + 1, name);
        table->awaited = 0;
        merge->is_uncertain = true;
        return true;
    }
    char usual[256];
    snprintf(merge->awaited, sizeof merge->awaited,
             "event %" PRIu32 " of %" PRIu32 " of table %s in transaction %s: topic %s %s",
             table->given + 1, table->awaited, name, end->id,
             table->topic ? table->topic->name : usual_topic(merge, name, usual, sizeof usual),
             is_lost        ? "has gone on without it, so it was compacted or filtered away; "
                              "`debezium: {torn_transactions: accept}` goes on too"
             : table->topic ? "does not have it yet"
                            : "does not exist yet");
    return false;
}

/* The index of a table that lacks its next event, or the number of tables. Where tables share a
 * topic, that may lie behind another's. */
static size_t first_lacking(const struct ks_merge *merge)
{
    for (size_t i = 0; i < merge->tables.count; i++) {
        const struct ks_source_table *table = merge->tables.items[i];
        if (table && table->given < table->awaited && !table->has_next &&
            (table->has_head || !table->topic || !table->topic->has_member))
            return i;
    }
    return merge->tables.count;
}

/* Returns whether it is worth choosing again. A gap in the numbers may be a table's that is not
 * read. */
static bool choose_in_transaction(struct ks_merge *merge, struct ks_queue *member,
                                  struct ks_turn *turn)
{
    struct ks_queues *queues = merge->queues;
    bool is_next = member ? member->head->change.at.number == merge->last_number + 1
                          : merge->total == merge->last_number;
    size_t lacking = member && is_next ? merge->tables.count : first_lacking(merge);
    if (lacking < merge->tables.count)
        return await_event(merge, lacking);
    if (merge->is_uncertain && !(is_next && merge->is_under_way) &&
        !ks_queues_have_caught_up(queues, queues->boundaries))
        return false;
    /* Snapshot rows that it removes may lie in other partitions. */
    if (member && member->head->change.is_truncate && member->topic->count > 1 &&
        !ks_queues_have_caught_up(queues, member))
        return false;
    *turn = (struct ks_turn){member ? member : queues->boundaries, .is_member = member != NULL};
    return false;
}

static void await_end(struct ks_merge *merge, const struct ks_queue *queue)
{
    merge->lacks_topic = !merge->queues->boundaries;
    if (!*merge->awaited)
        snprintf(merge->awaited, sizeof merge->awaited,
                 "the END of the transaction at topic %s, partition %d, offset %" PRId64
                 ": topic %s %s",
                 queue->topic->name, queue->partition->position.partition,
                 queue->head->next_offset - 1, run_of(merge)->replica.transactions,
                 merge->lacks_topic ? "does not exist" : "does not have it yet");
}

static enum ks_status choose(struct ks_merge *merge, struct ks_turn *turn, struct ks_error *error)
{
    KS_TRY(look_at_boundary(merge, turn, error));
    if (turn->queue)
        return KS_OK;
    struct heads heads = {0};
    struct ks_queue *unordered = survey(merge, &heads), *earliest = heads.earliest;
    if (unordered)
        return choose_unordered(merge, unordered, turn, error);
    merge->oldest = earliest     ? earliest->head->change.at.millis
                    : merge->end ? merge->end->change.at.millis
                                 : 0;

    if (heads.snapshot &&
        (!heads.snapshot->topic->rank || ks_queues_have_caught_up(merge->queues, heads.snapshot)))
        turn->queue = heads.snapshot;
    if (heads.snapshot || merge->has_held)
        return KS_OK;
    if (earliest && is_repeat(merge, earliest, earliest->head))
        return drop_repeat(merge, earliest, turn, error);
    if (earliest && goes_alone(merge, earliest->head))
        return choose_alone(merge, earliest, turn, error);
    if (merge->end)
        return choose_in_transaction(merge, heads.member, turn) ? choose(merge, turn, error)
                                                                : KS_OK;
    if (earliest)
        await_end(merge, earliest);
    return KS_OK;
}

enum ks_status ks_merge_choose(struct ks_merge *merge, struct ks_turn *turn, struct ks_error *error)
{
    *turn = (struct ks_turn){0};
    merge->lacks_event = merge->lacks_topic = merge->has_held = false;
    KS_TRY(choose(merge, turn, error));
    if (!turn->queue || turn->is_dropped || merge->is_under_way)
        return KS_OK;
    const struct ks_change *change = &turn->queue->head->change;
    turn->starts_transaction = (change->kind == KS_CHANGE_EVENT || change->kind == KS_CHANGE_END) &&
                               change->transaction != merge->last_transaction;
    return KS_OK;
}

static void end_transaction(struct ks_merge *merge)
{
    ks_each(table, &merge->tables) {
        if (!*table)
            continue;
        (*table)->is_known = true;
        if ((*table)->topic)
            (*table)->topic->looks_ahead = false;
    }
    merge->has_checked_start |= merge->is_uncertain;
    merge->end = NULL;
    merge->tables.count = 0;
    merge->is_under_way = false;
}

struct ks_passage ks_merge_take(struct ks_merge *merge, const struct ks_turn *turn)
{
    struct ks_queue *queue = turn->queue;
    const struct ks_queued *head = queue->head;
    const struct ks_change *change = &head->change;
    struct ks_passage passage = ks_passage_of(change, turn->is_dropped);
    ks_passage_apply(&passage, &queue->progress);
    ks_passage_apply(&passage, &queue->topic->progress);
    if (turn->is_member && change->table_number > head->table->given)
        head->table->given = change->table_number;
    if (turn->is_member && !turn->is_dropped) {
        merge->last_number = change->at.number;
        merge->is_under_way = true;
    }
    if (turn->starts_transaction)
        merge->last_transaction = change->transaction;
    if (change->kind == KS_CHANGE_SNAPSHOT) {
        merge->has_checked_start = false;
        merge->is_uncertain = true;
        merge->total = 0;
    }
    if (head == merge->end)
        end_transaction(merge);
    if (turn->is_member || !merge->end) {
        merge->stuck_since = 0;
        *merge->awaited = '\0';
    }
    ks_queues_pop(merge->queues, queue);
    return passage;
}
