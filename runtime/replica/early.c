/* Later records of a parked one's key are written as they come. An event holds its whole row, so
 * one that the sink takes leaves the parked one nothing to do. One that depends on the stored row,
 * as when it leaves a large value out, is parked behind it, and written again in its turn. */
#include "runtime/replica/early.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void free_parking(struct ks_parking *parking)
{
    ks_arena_free(&parking->arena);
    *parking = (struct ks_parking){0};
}

void ks_early_clear(struct ks_early *early)
{
    free_parking(&early->parked);
    free_parking(&early->retried);
    free(early->refused.items);
    *early = (struct ks_early){0};
}

/* Records without a key all count as one's. */
struct key {
    uint64_t topic, hash;
};

static struct key key_of(const struct ks_packed *record)
{
    const char *topic = record->rest->topic;
    return (struct key){ks_hash(topic, strlen(topic)),
                        record->key_size < 0 ? 0
                                             : ks_hash(record->bytes, (size_t)record->key_size)};
}

static struct ks_parked *last_parked(const struct ks_early *early, const struct ks_packed *record)
{
    struct key key = key_of(record);
    struct ks_parked *last = ks_map_get(&early->parked.by_key, &key, sizeof key);
    return last && last->record ? last : NULL;
}

/* A record may be refused for want of a parked one, as when it takes over a unique value. */
bool ks_early_refused(struct ks_early *early, const struct ks_batch *batch, uint32_t record,
                      const char *cause)
{
    if (!early->parks || !(batch->breaks_reference || early->has_others || early->refused.count))
        return false;
    if (batch->breaks_reference)
        snprintf(early->cause, sizeof early->cause, "%s", cause);
    ks_push(KS_HEAP, &early->refused, record);
    return true;
}

static struct ks_parked *park(struct ks_early *early, struct ks_entry *entry,
                              struct ks_queue *queue)
{
    struct ks_parking *parking = &early->parked;
    struct ks_message message;
    struct key key = key_of(entry->record);
    struct ks_parked *parked = ks_new(&parking->arena, struct ks_parked);
    ks_unpack(entry->record, &message);
    *parked = (struct ks_parked){ks_pack(&parking->arena, &message, NULL), queue,
                                 .before = last_parked(early, entry->record)};
    ks_map_put(&parking->by_key, &parking->arena, &key, sizeof key, parked);
    ks_push(&parking->arena, &parking->records, parked);
    parking->count++;
    queue->topic->has_early = true;
    entry->record = NULL;
    return parked;
}

static uint64_t hash_cells(const struct ks_sink_kind *sink, const struct ks_batch *batch,
                           const struct ks_batch_row *row, const struct ks_foreign_key *key,
                           const struct ks_strings *columns)
{
    uint64_t hash =
        ks_hash(key->name, strlen(key->name)) ^ ks_hash(key->parent_id, strlen(key->parent_id));
    ks_each(name, columns) {
        int cell = ks_cell_named(row->target->write, *name);
        if (cell < 0)
            return 0;
        struct ks_cursor value = sink->row_cell(batch->bytes + row->start, cell);
        hash = 31 * hash + ks_hash(value.at, (size_t)(value.end - value.at));
    }
    return hash;
}

/* Rows of one table may form a chain of any length, which tries in any other order than the
 * chain's would settle a row at a time. */
static void note_links(struct ks_parking *parking, struct ks_parked *parked,
                       const struct ks_sink_kind *sink, const struct ks_batch *batch,
                       const struct ks_batch_row *row)
{
    const struct ks_live_table *live = row->target->live;
    ks_each(key, &live->foreign_keys) {
        if (row->target->write->op >= KS_DELETE || strcmp(key->parent_id, live->id) != 0)
            continue;
        uint64_t value = hash_cells(sink, batch, row, key, &key->parent_columns);
        ks_map_put(&parking->by_value, &parking->arena, &value, sizeof value, parked);
        ks_push(&parking->arena, &parked->needs, hash_cells(sink, batch, row, key, &key->columns));
    }
}

static int64_t drop(struct ks_early *early, struct ks_parked *parked)
{
    if (!parked->record)
        return 0;
    parked->record = NULL;
    early->parked.count--;
    return 1;
}

/* What a written record does to the earlier ones of its key. The last that applies counts. */
enum effect {
    ADDS,
    REPLACES,
    AMENDS,
    TRUNCATES,
};

static enum effect effect_of(const struct ks_batch_row *row)
{
    switch (row->target->write->op) {
    case KS_INSERT:
    case KS_INSERT_IGNORE:
        return ADDS;
    case KS_TRUNCATE:
        return TRUNCATES;
    case KS_UPDATE:
        return AMENDS;
    default:
        return row->partial ? AMENDS : REPLACES;
    }
}

static void drop_topic(struct ks_early *early, const struct ks_queued_topic *topic,
                       int64_t *superseded)
{
    ks_each(parked, &early->parked.records)
        if ((*parked)->queue->topic == topic)
            *superseded += drop(early, *parked);
}

static enum ks_status follow(struct ks_early *early, struct ks_entry *entry, struct ks_queue *queue,
                             enum effect effect, int64_t *superseded, struct ks_error *error)
{
    struct ks_parked *last = effect == ADDS ? NULL : last_parked(early, entry->record);
    if (last && entry->record->key_size < 0)
        return ks_fail(error, KS_FAULT,
                       "topic %s, offset %" PRId64 ": the record has no key, and may change a row "
                       "that waits for its parent (%s); drop that foreign key, or make it "
                       "DEFERRABLE INITIALLY DEFERRED",
                       queue->topic->name, entry->record->offset, early->cause);
    if (last && effect == AMENDS)
        park(early, entry, queue);
    for (; last && effect == REPLACES; last = last->before)
        *superseded += drop(early, last);
    return KS_OK;
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

enum ks_status ks_early_written(struct ks_early *early, struct ks_pending *pending,
                                struct ks_queues *queues, int64_t *superseded,
                                struct ks_error *error)
{
    /* Batches have their own copies of what was given again. */
    if (!early->retried.count)
        free_parking(&early->retried);
    if (!early->refused.count && !early->parked.count) {
        free_parking(&early->parked);
        return KS_OK;
    }
    if (early->refused.count)
        qsort(early->refused.items, early->refused.count, sizeof(uint32_t), by_number);
    const struct ks_batch *batch = &pending->batch;
    size_t row = 0, refused = 0;
    for (uint32_t i = 0; i < pending->decoded; i++) {
        struct ks_entry *entry = &pending->entries.items[i];
        struct ks_queue *queue = ks_queues_of(queues, entry->partition);
        enum effect effect = ADDS;
        size_t first = row;
        for (; row < batch->rows.count && batch->rows.items[row].record == i; row++)
            if (effect_of(&batch->rows.items[row]) > effect)
                effect = effect_of(&batch->rows.items[row]);
        if (effect == TRUNCATES && !entry->rejection)
            drop_topic(early, queue->topic, superseded);
        if (refused < early->refused.count && early->refused.items[refused] == i) {
            refused++;
            early->parked.has_truncate |= effect == TRUNCATES;
            struct ks_parked *parked = park(early, entry, queue);
            for (; first < row; first++)
                note_links(&early->parked, parked, queues->run->host->sink, batch,
                           &batch->rows.items[first]);
        } else if (entry->record && !entry->rejection) {
            KS_TRY(follow(early, entry, queue, effect, superseded, error));
        }
    }
    return KS_OK;
}

static bool is_unlisted(const struct ks_parked *parked)
{
    return parked && parked->record && !parked->is_listed;
}

/* One that has to go before it, and has no place yet; or NULL. */
static struct ks_parked *next_needed(const struct ks_parking *parking,
                                     const struct ks_parked *parked)
{
    if (is_unlisted(parked->before))
        return parked->before;
    ks_each(value, &parked->needs) {
        struct ks_parked *parent = ks_map_get(&parking->by_value, value, sizeof *value);
        if (is_unlisted(parent))
            return parent;
    }
    return NULL;
}

/* What a record is known to need goes before it. Otherwise each try goes the other way from the
 * last, since a parent's delete waits for those that came after it. */
void ks_early_retry(struct ks_early *early)
{
    struct ks_parking *parking = &early->retried;
    free_parking(parking);
    *parking = early->parked;
    early->parked = (struct ks_parking){0};
    early->next = 0;

    __typeof__(parking->records) unordered = parking->records, path = {0};
    parking->records = path;
    while (unordered.count || path.count) {
        struct ks_parked *parked = path.count ? next_needed(parking, path.items[path.count - 1])
                                              : unordered.items[--unordered.count];
        if (path.count && !parked) {
            ks_push(&parking->arena, &parking->records, path.items[--path.count]);
            continue;
        }
        parked->queue->topic->has_early = false;
        if (is_unlisted(parked))
            (*ks_push(&parking->arena, &path, parked))->is_listed = true;
    }
}

const struct ks_parked *ks_early_next(struct ks_early *early)
{
    if (!early->retried.count)
        return NULL;
    early->retried.count--;
    return early->retried.records.items[early->next++];
}
