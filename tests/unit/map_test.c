/* Removing keys from a map on the heap. */
#include "runtime/base/map.h"
#include "tests/unit/unit.h"

TEST(a_removal_hides_no_other_key)
{
    struct ks_arena arena = {0};
    struct ks_map map = {0};
    const char *names[1000];
    ks_map_remove(&map, "from an empty map");
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        names[i] = ks_format(&arena, "%zu", i);
        ks_map_set(&map, KS_HEAP, names[i], names[i]);
    }
    ks_map_remove(&map, "never there");
    for (size_t i = 0; i < KS_COUNT(names); i += 2)
        ks_map_remove(&map, names[i]);

    CHECK_INT(map.count, KS_COUNT(names) / 2);
    for (size_t i = 0; i < KS_COUNT(names); i++)
        CHECK(ks_map_find(&map, names[i]) == (i % 2 ? names[i] : NULL));
    ks_map_free(&map);
    ks_arena_free(&arena);
}
