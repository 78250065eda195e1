#include <stdlib.h>

#include "runtime/worker/recent_writes.h"
#include "tests/unit/unit.h"

enum {
    WRITES = 20000
};

static void mark(void *forgotten, const struct ks_recent_write *write)
{
    ((bool *)forgotten)[write->timestamp] = true;
}

static struct ks_recent_write *find(const struct ks_recent_writes *writes, uint64_t row)
{
    struct ks_recent_write *slot = ks_recent_first(writes, row);
    while (slot->writer && slot->row != row)
        slot = ks_recent_next(writes, slot);
    return slot;
}

TEST(a_write_is_found_until_it_is_reported_forgotten_and_the_oldest_go_first)
{
    static uint64_t rows[WRITES];
    static bool forgotten[WRITES];
    struct ks_recent_writes writes = {0};
    for (int i = 0; i < WRITES; i++) {
        if (ks_recent_is_full(&writes) && writes.capacity < 1024)
            ks_recent_grow(&writes, writes.capacity ? 2 * writes.capacity : 16);
        else if (ks_recent_is_full(&writes))
            ks_recent_halve(&writes, mark, forgotten);

        /* Some crowd at the table's end, so that their run wraps around. */
        rows[i] = unit_random() | (i % 8 ? 0 : 0x3f0);
        *find(&writes, rows[i]) = (struct ks_recent_write){rows[i], i, 1};
        writes.count++;
    }

    size_t kept = 0;
    for (int i = 0; i < WRITES; i++) {
        kept += !forgotten[i];
        if (!CHECK(forgotten[i] == !find(&writes, rows[i])->writer) ||
            !CHECK(!i || forgotten[i - 1] || !forgotten[i]))
            break;
    }
    CHECK(kept == writes.count && kept > 256);
    free(writes.slots);
}
