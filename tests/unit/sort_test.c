#include "runtime/base/sort.h"
#include "tests/unit/unit.h"

TEST(ranks_ascend_and_equal_ones_keep_their_order)
{
    static char places[3000];
    static struct ks_ranked items[sizeof places];
    static uint64_t ranks[sizeof places];
    for (int round = 0; round < 200; round++) {
        size_t count = unit_below(sizeof places);
        uint64_t mask = unit_random() >> unit_below(64);
        mask <<= unit_below(64);
        for (size_t i = 0; i < count; i++) {
            ranks[i] = unit_random() & mask;
            items[i] = (struct ks_ranked){ranks[i], &places[i]};
        }
        ks_sort_by_rank(items, count);
        for (size_t i = 0; i < count; i++) {
            const struct ks_ranked *item = &items[i];
            bool follows = !i || item[-1].rank < item->rank ||
                           (item[-1].rank == item->rank && item[-1].item < item->item);
            if (!CHECK(follows) || !CHECK(item->rank == ranks[(char *)item->item - places]))
                return;
        }
    }
}
