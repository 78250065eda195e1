#include "runtime/replica/repeats.h"

#include <stdlib.h>

#include "runtime/base/buffer.h"

/* An event that has been given, and is not written yet. Without a kind, the table has got a key. */
struct step {
    int64_t next_offset;
    struct ks_passage passage;
};

struct ks_watched {
    struct ks_partition *partition;
    struct ks_change_reader reader;
    KS_LIST(struct step) steps;
    struct ks_progress given, written, writing;
    int64_t writing_to; /* 0 if the batch under way has none of its entries */
};

void ks_repeats_clear(struct ks_repeats *repeats)
{
    ks_each(watched, repeats) {
        ks_change_reader_close(&watched->reader);
        free(watched->steps.items);
    }
    free(repeats->items);
    *repeats = (struct ks_repeats){.queues = repeats->queues};
}

void ks_repeats_start(struct ks_repeats *repeats)
{
    const struct ks_partitions *partitions = repeats->queues->kafka->feed.partitions;
    ks_repeats_clear(repeats);
    if (partitions->count)
        repeats->items = ks_resize(NULL, partitions->count * sizeof *repeats->items);
    ks_each(partition, partitions) {
        struct ks_watched *watched = &repeats->items[repeats->count++];
        *watched = (struct ks_watched){
            partition, .reader = {repeats->queues->framing, partition->position.topic}};
        if (partition->topic_partitions == 1)
            ks_progress_parse(partition->note.source, partition->position.offset, &watched->given);
        watched->written = watched->given;
    }
}

static struct ks_watched *watched_of(struct ks_repeats *repeats,
                                     const struct ks_partition *partition)
{
    return &repeats->items[partition - repeats->items->partition];
}

static void apply(const struct ks_passage *passage, struct ks_progress *progress)
{
    if (passage->kind == KS_CHANGE_NONE)
        *progress = (struct ks_progress){0};
    else
        ks_passage_apply(passage, progress);
}

enum ks_status ks_repeats_drop(struct ks_repeats *repeats, struct ks_arrival *arrival,
                               struct ks_error *error)
{
    const struct ks_message *message = arrival->message;
    if (!message || message->value.null || arrival->partition->topic_partitions != 1)
        return KS_OK;
    struct ks_watched *watched = watched_of(repeats, arrival->partition);
    bool has_begun = watched->given.logs->log;
    struct ks_passage passage = {0};
    if (message->key.null) {
        struct ks_change change;
        KS_TRY(ks_read_change(&watched->reader, &repeats->queues->format, message, &change, error));
        /* No truncate has a key, and one has to be repeated if the events around it are. */
        if (change.kind != KS_CHANGE_EVENT || (change.is_truncate && !has_begun))
            return KS_OK;
        passage = ks_passage_of(&change, ks_is_repeat(&change, &watched->given));
    } else if (!has_begun) {
        return KS_OK;
    }
    apply(&passage, &watched->given);
    ks_push(KS_HEAP, &watched->steps, {arrival->next_offset, passage});
    if (passage.is_dropped)
        arrival->message = NULL;
    return KS_OK;
}

void ks_repeats_note(struct ks_repeats *repeats, struct ks_pending *pending)
{
    ks_each(watched, repeats)
        watched->writing_to = 0;
    const struct ks_entry *entry;
    for (size_t i = 0; repeats->count && (entry = ks_pending_stretch_end(pending, i)); i++)
        watched_of(repeats, entry->partition)->writing_to = entry->next_offset;
    ks_each(watched, repeats) {
        if (!watched->writing_to)
            continue;
        watched->writing = watched->written;
        ks_each(step, &watched->steps)
            if (step->next_offset <= watched->writing_to)
                apply(&step->passage, &watched->writing);
        if (!watched->writing.logs->log)
            continue;
        struct ks_buffer text = {0};
        ks_progress_print(&text, &watched->writing, watched->writing_to);
        watched->partition->note.source = ks_buffer_finish(&text, &pending->arena);
    }
}

void ks_repeats_unnote(struct ks_repeats *repeats)
{
    ks_each(watched, repeats)
        if (watched->writing_to && watched->writing.logs->log)
            watched->partition->note.source = NULL;
}

int64_t ks_repeats_written(struct ks_repeats *repeats)
{
    int64_t dropped = 0;
    ks_each(watched, repeats) {
        if (!watched->writing_to)
            continue;
        watched->written = watched->writing;
        size_t kept = 0;
        ks_each(step, &watched->steps) {
            if (step->next_offset > watched->writing_to)
                watched->steps.items[kept++] = *step;
            else
                dropped += step->passage.is_dropped;
        }
        watched->steps.count = kept;
    }
    return dropped;
}
