#include "runtime/base/number_map.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"

/* An entry is its key and then its value. Key 0 marks an empty entry, so the value of that key has
 * an entry of its own, after the others, which is marked 1 when it is in use. */
static uint64_t *entry_at(const struct ks_number_map *map, size_t index)
{
    return (uint64_t *)(map->entries + index * (sizeof(uint64_t) + map->value_size));
}

/* The entry with that key, or the empty one where it belongs. */
static uint64_t *probe(const struct ks_number_map *map, uint64_t key)
{
    if (!key)
        return entry_at(map, map->capacity);
    size_t first = key * 0x9e3779b97f4a7c15U >> (64 - __builtin_ctzll(map->capacity));
    for (size_t i = first;; i++) {
        uint64_t *entry = entry_at(map, i & (map->capacity - 1));
        if (!*entry || *entry == key)
            return entry;
    }
}

static void grow(struct ks_number_map *map)
{
    struct ks_number_map old = *map;
    size_t size = sizeof(uint64_t) + map->value_size;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->entries =
        memset(ks_resize(NULL, (map->capacity + 1) * size), 0, (map->capacity + 1) * size);
    if (!old.entries)
        return;
    for (size_t i = 0; i < old.capacity; i++)
        if (*entry_at(&old, i))
            memcpy(probe(map, *entry_at(&old, i)), entry_at(&old, i), size);
    memcpy(probe(map, 0), probe(&old, 0), size);
    free(old.entries);
}

void *ks_number_map_at(struct ks_number_map *map, uint64_t key)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    uint64_t *entry = probe(map, key);
    map->count += !*entry;
    *entry = key ? key : 1;
    return entry + 1;
}

const void *ks_number_map_get(const struct ks_number_map *map, uint64_t key)
{
    const uint64_t *entry = map->count ? probe(map, key) : NULL;
    return entry && *entry ? entry + 1 : NULL;
}

void ks_number_map_free(struct ks_number_map *map)
{
    free(map->entries);
    *map = (struct ks_number_map){.value_size = map->value_size};
}
