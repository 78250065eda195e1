#include "runtime/run/pending.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"

enum {
    WORTH_SHEDDING = 64 << 10,
    IDLE_MILLIS = 2000,
};

void ks_pending_add(struct ks_pending *pending, const struct ks_arrival *arrival)
{
    size_t count = pending->entries.count;
    const struct ks_entry *before = count ? &pending->entries.items[count - 1] : NULL;
    if (!before) {
        pending->started = ks_now_millis();
        memset((void *)pending->neighbours, 0, sizeof pending->neighbours);
    }
    if (!before || before->partition != arrival->partition)
        ks_push(KS_HEAP, &pending->stretches, count);

    const struct ks_packed *record = NULL;
    if (arrival->message) {
        uint8_t slot = (uint8_t)((uintptr_t)arrival->partition * 0x9e3779b97f4a7c15 >> 56);
        record = pending->neighbours[slot] =
            ks_pack(&pending->arena, arrival->message, pending->neighbours[slot]);
    }
    pending->records += record != NULL;
    ks_push(KS_HEAP, &pending->entries,
            {.record = record,
             .partition = arrival->partition,
             .next_offset = arrival->next_offset,
             .leader_epoch = arrival->leader_epoch,
             .is_in_order = arrival->is_in_order});
}

void ks_pending_move(struct ks_pending *from, size_t first, struct ks_pending *to)
{
    for (size_t i = first; i < from->entries.count; i++) {
        const struct ks_entry *entry = &from->entries.items[i];
        struct ks_message message;
        if (entry->record)
            ks_unpack(entry->record, &message);
        ks_pending_add(to, &(struct ks_arrival){entry->record ? &message : NULL, entry->partition,
                                                entry->next_offset, entry->leader_epoch,
                                                entry->is_in_order});
        from->records -= entry->record != NULL;
    }
    from->entries.count = first;
    while (from->stretches.count && from->stretches.items[from->stretches.count - 1] >= first)
        from->stretches.count--;
}

const struct ks_entry *ks_pending_stretch_end(const struct ks_pending *pending, size_t stretch)
{
    const size_t *starts = pending->stretches.items, count = pending->stretches.count;
    if (stretch >= count || starts[stretch] >= pending->decoded)
        return NULL;
    bool is_whole = stretch + 1 < count && starts[stretch + 1] < pending->decoded;
    return &pending->entries.items[(is_whole ? starts[stretch + 1] : pending->decoded) - 1];
}

size_t ks_pending_size(const struct ks_pending *pending)
{
    return pending->entries.count * sizeof(struct ks_entry) + ks_arena_size(&pending->arena) +
           pending->batch.rows.count * sizeof(struct ks_batch_row) +
           pending->batch.items.count * sizeof(struct ks_item) + ks_buffer_size(&pending->bytes);
}

void ks_pending_undo(struct ks_pending *pending, size_t first)
{
    struct ks_batch *batch = &pending->batch;
    while (batch->rows.count && batch->rows.items[batch->rows.count - 1].record >= first) {
        const struct ks_batch_row *row = &batch->rows.items[--batch->rows.count];
        ks_buffer_truncate(&pending->bytes, row->start);
        if (row->item)
            batch->items.count = row->item - 1;
    }
    pending->decoded = first;
    pending->has_key_change &= pending->key_change < first;
    if (!first)
        pending->tables = 0;
}

void ks_pending_drop_row(struct ks_pending *pending, size_t index)
{
    struct ks_batch_row *rows = pending->batch.rows.items;
    uint32_t size = rows[index].size;
    ks_u8 *start = pending->bytes.start + rows[index].start;
    pending->bytes.at -= size;
    memmove(start, start + size, (size_t)(pending->bytes.at - start));
    pending->batch.rows.count--;
    for (size_t i = index; i < pending->batch.rows.count; i++) {
        rows[i] = rows[i + 1];
        rows[i].start -= size;
    }
}

void ks_pending_reject(struct ks_pending *pending, struct ks_entry *entry,
                       enum ks_fault_stage stage, const char *field, const char *cause)
{
    struct ks_rejection *rejection = ks_new(&pending->arena, struct ks_rejection);
    rejection->stage = stage;
    rejection->text = field && *field ? ks_format(&pending->arena, "field %s: %s", field, cause)
                                      : ks_strdup(&pending->arena, cause);
    entry->outcome = KS_OUTCOME_BAD;
    entry->rejection = rejection;
    pending->has_rejections = true;
}

const struct ks_message *ks_letter_of(const struct ks_run *run, const struct ks_entry *entry,
                                      struct ks_arena *arena)
{
    struct ks_message *letter = ks_new(arena, struct ks_message);
    ks_unpack(entry->record, letter);
    if (run->errors.keeps_coordinates)
        *letter = ks_message_coordinates(letter);
    return letter;
}

static size_t kept(const struct ks_pending *pending)
{
    return pending->kept_for_records + pending->kept_for_rows;
}

static void note_use(struct ks_pending *pending)
{
    size_t size = ks_pending_size(pending), rows = ks_buffer_size(&pending->bytes);
    if (pending->kept_for_records < size - rows)
        pending->kept_for_records = size - rows;
    if (pending->kept_for_rows < rows)
        pending->kept_for_rows = rows;
    if (size >= kept(pending) / 4)
        pending->needed_at = ks_now_millis();
}

void ks_pending_clear(struct ks_pending *pending)
{
    note_use(pending);
    pending->entries.count = pending->stretches.count = pending->batch.rows.count = 0;
    pending->batch.items.count = 0;
    pending->has_rejections = pending->has_key_change = false;
    pending->decoded = pending->records = pending->tables = pending->batch.unmatched = 0;
    pending->bytes.at = pending->bytes.start;
    ks_arena_reset(&pending->arena);
}

void ks_pending_free(struct ks_pending *pending)
{
    ks_buffer_free(&pending->bytes);
    ks_arena_free(&pending->arena);
    free(pending->entries.items);
    free(pending->stretches.items);
    free(pending->batch.rows.items);
    free(pending->batch.items.items);
    free(pending->batch.advances.items);
    free(pending->batch.dead_letters.items);
    free((void *)pending->batch.replayed.items);
}

#define FREE_LIST(list) (free((list).items), (list) = (__typeof__(list)){0})

bool ks_pending_shed(struct ks_pending *pending, size_t limit)
{
    if (pending->entries.count || kept(pending) < WORTH_SHEDDING)
        return false;
    if (kept(pending) <= limit + limit / 4 && ks_now_millis() - pending->needed_at < IDLE_MILLIS)
        return false;
    ks_buffer_free(&pending->bytes);
    ks_arena_free(&pending->arena);
    FREE_LIST(pending->entries);
    FREE_LIST(pending->stretches);
    FREE_LIST(pending->batch.rows);
    FREE_LIST(pending->batch.items);
    pending->kept_for_records = pending->kept_for_rows = 0;
    return true;
}
