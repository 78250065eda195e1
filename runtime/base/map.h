/* A hash table from bytes to a pointer, in an arena or on the heap. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/base/arena.h"

/* Zeroed, it is empty and ready. */
struct ks_map {
    struct ks_map_entry *entries;
    size_t count, capacity;
};

/* NULL when the key is not there. */
void *ks_map_get(const struct ks_map *map, const void *key, size_t size);

/* Copies the key. With KS_HEAP for an arena, keys can be removed, and the map has to be freed. */
void ks_map_put(struct ks_map *map, struct ks_arena *arena, const void *key, size_t size,
                const void *value);

/* The same, with a C string as the key. */
void *ks_map_find(const struct ks_map *map, const char *name);
void ks_map_set(struct ks_map *map, struct ks_arena *arena, const char *name, const void *value);

/* Only for a map on the heap. */
void ks_map_remove(struct ks_map *map, const char *name);
void ks_map_free(struct ks_map *map);

uint64_t ks_hash(const void *bytes, size_t size);
