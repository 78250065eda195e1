#include "runtime/loop/pending.h"

#include <stdlib.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"

void ks_pending_add(struct ks_pending *pending, const struct ks_entry *entry)
{
    size_t count = pending->entries.count;
    struct ks_entry before = count ? pending->entries.items[count - 1] : (struct ks_entry){0};
    if (!count)
        pending->started = ks_now_millis();
    if (!count || before.partition != entry->partition)
        ks_push(KS_HEAP, &pending->stretches, count);
    struct ks_entry *added = ks_push(KS_HEAP, &pending->entries, *entry);
    if (entry->message) {
        added->message = ks_message_copy(&pending->arena, entry->message, before.message);
        pending->message_bytes += ks_message_size(entry->message);
        pending->records++;
    }
}

void ks_pending_move(struct ks_pending *from, size_t first, struct ks_pending *to)
{
    for (size_t i = first; i < from->entries.count; i++) {
        ks_pending_add(to, &from->entries.items[i]);
        from->records -= from->entries.items[i].message != NULL;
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
    return pending->entries.count * sizeof(struct ks_entry) + pending->message_bytes +
           pending->batch.rows.count * sizeof(struct ks_batch_row) +
           ks_buffer_size(&pending->bytes);
}

void ks_pending_undo(struct ks_pending *pending, size_t first)
{
    struct ks_batch *batch = &pending->batch;
    while (batch->rows.count && batch->rows.items[batch->rows.count - 1].record >= first)
        ks_buffer_truncate(&pending->bytes, batch->rows.items[--batch->rows.count].start);
    pending->decoded = first;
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

void ks_pending_clear(struct ks_pending *pending)
{
    pending->entries.count = pending->stretches.count = pending->batch.rows.count = 0;
    pending->has_rejections = false;
    pending->decoded = pending->records = pending->message_bytes = 0;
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
    free(pending->batch.advances.items);
    free(pending->batch.dead_letters.items);
    free((void *)pending->batch.replayed.items);
}
