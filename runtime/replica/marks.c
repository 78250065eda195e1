#include "runtime/replica/marks.h"

#include <string.h>

#include "runtime/base/buffer.h"

bool ks_marks_are_whole(const struct ks_marks *marks, size_t count)
{
    return !count || count > marks->count || marks->items[count - 1].is_whole;
}

size_t ks_marks_cut(const struct ks_marks *marks, size_t count)
{
    size_t cut = 0;
    for (; !ks_marks_are_whole(marks, count); count--)
        if (!cut && marks->items[count - 1].is_cut)
            cut = count;
    return count ? count : cut;
}

/* The worker may write a step of its own in place of the entries that it was given. */
static bool is_mark_of(const struct ks_marks *marks, size_t index, const struct ks_entry *entry)
{
    const struct ks_passage *passage = index < marks->count ? &marks->items[index].passage : NULL;
    return passage && (entry->record || passage->is_dropped || passage->kind == KS_CHANGE_END);
}

void ks_marks_note(const struct ks_marks *marks, struct ks_queues *queues,
                   struct ks_pending *pending)
{
    ks_each(queue, queues)
        queue->writing_to = -1;
    for (size_t i = 0; i < pending->decoded; i++) {
        const struct ks_entry *entry = &pending->entries.items[i];
        struct ks_queue *queue = ks_queues_of(queues, entry->partition);
        if (queue->writing_to < 0)
            queue->writing = queue->written;
        queue->writing_to = entry->next_offset;
        if (is_mark_of(marks, i, entry))
            ks_passage_apply(&marks->items[i].passage, &queue->writing);
    }
    ks_each(queue, queues) {
        if (queue->writing_to < 0)
            continue;
        struct ks_buffer text = {0};
        ks_progress_print(&text, &queue->writing, queue->writing_to);
        queue->partition->note.source = ks_buffer_finish(&text, &pending->arena);
    }
}

void ks_marks_written(struct ks_marks *marks, struct ks_queues *queues,
                      const struct ks_pending *pending, int64_t outcomes[KS_OUTCOMES])
{
    ks_each(queue, queues)
        if (queue->writing_to >= 0)
            queue->written = queue->writing;
    size_t count = pending->decoded < marks->count ? pending->decoded : marks->count;
    for (size_t i = 0; i < count; i++) {
        const struct ks_passage *passage = &marks->items[i].passage;
        outcomes[KS_OUTCOME_SUPERSEDED] += passage->is_dropped && passage->kind == KS_CHANGE_EVENT;
        outcomes[KS_OUTCOME_TOMBSTONE] +=
            passage->is_dropped && passage->kind == KS_CHANGE_TOMBSTONE;
    }
    marks->count -= count;
    if (marks->count)
        memmove(marks->items, marks->items + count, marks->count * sizeof *marks->items);
}

int64_t ks_marks_oldest(const struct ks_marks *marks)
{
    ks_each(mark, marks)
        if (mark->passage.at.millis && !mark->passage.is_dropped)
            return mark->passage.at.millis;
    return 0;
}
