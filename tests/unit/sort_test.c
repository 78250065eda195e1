#include "runtime/base/arena.h"
#include "runtime/base/sort.h"
#include "tests/unit/unit.h"

TEST(ranks_ascend_and_equal_ones_keep_their_order)
{
    static struct ks_ranked items[3000];
    static uint64_t ranks[KS_COUNT(items)];
    for (int round = 0; round < 200; round++) {
        size_t count = unit_below(KS_COUNT(items));
        uint64_t mask = unit_random() >> unit_below(64);
        mask <<= unit_below(64);
        for (size_t i = 0; i < count; i++) {
            ranks[i] = unit_random() & mask;
            items[i] = (struct ks_ranked){.rank = ranks[i], .index = (uint32_t)i};
        }
        ks_sort_by_rank(items, count);
        for (size_t i = 0; i < count; i++) {
            const struct ks_ranked *item = &items[i];
            bool follows = !i || item[-1].rank < item->rank ||
                           (item[-1].rank == item->rank && item[-1].index < item->index);
            if (!CHECK(follows) || !CHECK(item->rank == ranks[item->index]))
                return;
        }
    }
}
