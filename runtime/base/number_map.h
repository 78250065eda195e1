/* A hash table from a 64-bit number to a small struct, which it holds. It is for a pass over a
 * batch's rows, where struct ks_map would allocate twice for each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With only `value_size` set, it is empty and ready. That is a multiple of 8. */
struct ks_number_map {
    size_t value_size;
    char *entries;
    size_t count, capacity;
};

/* The key's value, which starts out zeroed. It moves when another key is added. */
void *ks_number_map_at(struct ks_number_map *map, uint64_t key);

/* NULL when the key is not there. */
const void *ks_number_map_get(const struct ks_number_map *map, uint64_t key);

void ks_number_map_free(struct ks_number_map *map);
