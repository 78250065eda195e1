#include "runtime/worker/recent_writes.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"

enum {
    SAMPLE = 255
};

static void insert(struct ks_recent_writes *writes, struct ks_recent_write write)
{
    struct ks_recent_write *slot = ks_recent_first(writes, write.row);
    while (slot->writer)
        slot = ks_recent_next(writes, slot);
    *slot = write;
}

void ks_recent_grow(struct ks_recent_writes *writes, size_t capacity)
{
    struct ks_recent_writes old = *writes;
    size_t size = capacity * sizeof *writes->slots;
    writes->slots = memset(ks_resize(NULL, size), 0, size);
    writes->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].writer)
            insert(writes, old.slots[i]);
    free(old.slots);
}

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Slots are in the order of their hashes, so the first ones are a fair sample. */
static int64_t median_timestamp(const struct ks_recent_writes *writes)
{
    int64_t sample[SAMPLE] = {0};
    size_t count = 0;
    for (size_t i = 0; i < writes->capacity && count < SAMPLE; i++)
        if (writes->slots[i].writer)
            sample[count++] = writes->slots[i].timestamp;
    qsort(sample, count, sizeof *sample, by_value);
    return sample[count / 2];
}

/* Going round from a free slot, each write that stays moves back over the gaps before it. */
void ks_recent_halve(struct ks_recent_writes *writes,
                     void (*forget)(void *context, const struct ks_recent_write *write),
                     void *context)
{
    int64_t median = median_timestamp(writes);
    struct ks_recent_write *slot = writes->slots;
    while (slot->writer)
        slot++;
    for (size_t left = writes->capacity; left; left--, slot = ks_recent_next(writes, slot)) {
        struct ks_recent_write write = *slot;
        if (!write.writer)
            continue;
        slot->writer = 0;
        if (write.timestamp > median) {
            insert(writes, write);
        } else {
            forget(context, &write);
            writes->count--;
        }
    }
}
