/* A radix sort from the lowest byte up, which skips the bytes that all ranks share. */
#include "runtime/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"

static void deal(const struct ks_ranked *from, struct ks_ranked *to, size_t count, int shift)
{
    size_t places[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(uint8_t)(from[i].rank >> shift)]++;
    for (size_t digit = 0, start = 0; digit <= UINT8_MAX; digit++) {
        size_t size = places[digit];
        places[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(uint8_t)(from[i].rank >> shift)]++] = from[i];
}

void ks_sort_by_rank(struct ks_ranked *items, size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].rank ^ items[0].rank;
    if (!varying)
        return;

    struct ks_ranked *spare = ks_resize(NULL, count * sizeof *spare), *from = items, *to = spare;
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(varying >> shift))
            continue;
        deal(from, to, count, shift);
        struct ks_ranked *dealt = to;
        to = from;
        from = dealt;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}
