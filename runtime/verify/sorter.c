/* A merge sort. Whenever memory is full, its items become a sorted run on a tape; and whenever
 * there are many runs of one length, they become a longer one. */
#include "runtime/verify/sorter.h"

#include <stdlib.h>
#include <string.h>

enum {
    FAN_IN = 64,
    LOOK_AHEAD = 8, /* items, which lie all over the memory */
};

static struct ks_sorted item_at(const ks_u8 *at)
{
    struct ks_sorted item;
    memcpy(&item, at, sizeof item);
    return item;
}

static bool is_before(const struct ks_sorted *a, const struct ks_sorted *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->sequence < b->sequence;
}

static void sift_down(struct ks_sorter *sorter, size_t at)
{
    struct ks_sorted_run **heap = sorter->heap.items, *run = heap[at];
    for (size_t child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
        child +=
            child + 1 < sorter->heap.count && is_before(&heap[child + 1]->head, &heap[child]->head);
        if (!is_before(&heap[child]->head, &run->head))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

static bool advance(struct ks_sorted_run *run)
{
    const ks_u8 *head = ks_tape_take(&run->tape, sizeof run->head);
    if (head)
        run->head = item_at(head);
    run->bytes = head ? ks_tape_take(&run->tape, run->head.size) : NULL;
    if (!run->bytes)
        ks_tape_close(&run->tape);
    return run->bytes;
}

static void start_merging(struct ks_sorter *sorter, size_t first)
{
    sorter->has_given = false;
    for (size_t i = first; i < sorter->runs.count; i++)
        if (advance(&sorter->runs.items[i]))
            ks_push(KS_HEAP, &sorter->heap, &sorter->runs.items[i]);
    for (size_t i = sorter->heap.count / 2; i-- > 0;)
        sift_down(sorter, i);
}

const struct ks_sorted *ks_sorter_next(struct ks_sorter *sorter, const ks_u8 **bytes)
{
    struct ks_sorted_run **heap = sorter->heap.items;
    if (sorter->has_given && sorter->heap.count) {
        if (!advance(heap[0]))
            heap[0] = heap[--sorter->heap.count];
        sift_down(sorter, 0);
    }
    sorter->has_given = true;
    if (!sorter->heap.count)
        return NULL;
    *bytes = heap[0]->bytes;
    return &heap[0]->head;
}

static void merge_last_runs(struct ks_sorter *sorter)
{
    size_t first = sorter->runs.count - FAN_IN;
    struct ks_sorted_run run = {{.spill = sorter->spill},
                                .merges = sorter->runs.items[first].merges + 1};
    start_merging(sorter, first);
    const ks_u8 *bytes;
    for (const struct ks_sorted *item; (item = ks_sorter_next(sorter, &bytes));) {
        ks_tape_put(&run.tape, item, sizeof *item);
        ks_tape_put(&run.tape, bytes, item->size);
    }
    ks_tape_rewind(&run.tape);
    sorter->runs.count = first;
    ks_push(KS_HEAP, &sorter->runs, run);
}

static int compare_sequences(const void *a, const void *b, void *items)
{
    uint64_t first = item_at((ks_u8 *)items + ((const struct ks_ranked *)a)->index).sequence;
    uint64_t second = item_at((ks_u8 *)items + ((const struct ks_ranked *)b)->index).sequence;
    return (first > second) - (first < second);
}

static void sort_index(struct ks_sorter *sorter)
{
    struct ks_ranked *index = sorter->index.items;
    ks_sort_by_rank(index, sorter->index.count);
    for (size_t start = 0, end; start < sorter->index.count; start = end) {
        bool is_sorted = true;
        for (end = start + 1; end < sorter->index.count && index[end].rank == index[start].rank;
             end++)
            is_sorted &= compare_sequences(&index[end - 1], &index[end], sorter->items.start) <= 0;
        if (!is_sorted)
            qsort_r(index + start, end - start, sizeof *index, compare_sequences,
                    sorter->items.start);
    }
}

static void make_run(struct ks_sorter *sorter)
{
    struct ks_sorted_run run = {.tape.spill = sorter->spill};
    sort_index(sorter);
    for (size_t i = 0; i < sorter->index.count; i++) {
        const struct ks_ranked *entry = &sorter->index.items[i];
        if (i + LOOK_AHEAD < sorter->index.count) {
            const ks_u8 *ahead = sorter->items.start + entry[LOOK_AHEAD].index;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + entry[LOOK_AHEAD].note / 2);
            __builtin_prefetch(ahead + entry[LOOK_AHEAD].note - 1);
        }
        ks_tape_put(&run.tape, sorter->items.start + entry->index, entry->note);
    }
    ks_tape_rewind(&run.tape);
    ks_push(KS_HEAP, &sorter->runs, run);
    sorter->items.at = sorter->items.start;
    sorter->index.count = 0;
}

static bool has_enough_to_merge(const struct ks_sorter *sorter)
{
    const struct ks_sorted_run *end = sorter->runs.items + sorter->runs.count;
    return sorter->runs.count >= FAN_IN && end[-FAN_IN].merges == end[-1].merges;
}

static ks_u8 *put_part(ks_u8 *at, struct ks_cursor part)
{
    return part.at ? mempcpy(at, part.at, (size_t)(part.end - part.at)) : at;
}

void ks_sorter_add(struct ks_sorter *sorter, uint64_t rank, uint64_t sequence,
                   struct ks_cursor first, struct ks_cursor second)
{
    struct ks_sorted item = {rank, sequence,
                             (uint64_t)(first.end - first.at) + (uint64_t)(second.end - second.at)};
    size_t size = sizeof item + item.size;
    size_t used =
        ks_buffer_size(&sorter->items) + 2 * sorter->index.count * sizeof(struct ks_ranked);
    if (used && used + size > sorter->memory) {
        make_run(sorter);
        while (has_enough_to_merge(sorter))
            merge_last_runs(sorter);
    }
    ks_push(KS_HEAP, &sorter->index,
            {rank, (uint32_t)ks_buffer_size(&sorter->items), (uint32_t)size});
    ks_u8 *at = mempcpy(ks_buffer_room(&sorter->items, size), &item, sizeof item);
    sorter->items.at = put_part(put_part(at, first), second);
    sorter->count++;
}

void ks_sorter_rewind(struct ks_sorter *sorter)
{
    make_run(sorter);
    ks_buffer_free(&sorter->items);
    start_merging(sorter, 0);
}

void ks_sorter_close(struct ks_sorter *sorter)
{
    ks_each(run, &sorter->runs)
        ks_tape_close(&run->tape);
    ks_buffer_free(&sorter->items);
    free(sorter->index.items);
    free(sorter->runs.items);
    free((void *)sorter->heap.items);
    *sorter = (struct ks_sorter){.spill = sorter->spill, .memory = sorter->memory};
}
