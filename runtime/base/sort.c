/* A radix sort from the lowest digit up, which skips the bits that all ranks share. */
#include "runtime/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"

enum {
    DIGITS = 1 << 11
};

static void deal(const struct ks_ranked *from, struct ks_ranked *to, size_t count, int shift)
{
    uint32_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].rank >> shift) % DIGITS]++;
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        uint32_t size = places[digit];
        places[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].rank >> shift) % DIGITS]++] = from[i];
}

void ks_sort_by_rank(struct ks_ranked *items, size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].rank ^ items[0].rank;
    if (!varying)
        return;

    struct ks_ranked *spare = ks_resize(NULL, count * sizeof *spare), *from = items, *to = spare;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        deal(from, to, count, shift);
        struct ks_ranked *dealt = to;
        to = from;
        from = dealt;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}
