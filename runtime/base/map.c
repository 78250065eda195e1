#include "runtime/base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct ks_map_entry {
    const void *key;
    size_t size;
    uint64_t hash;
    const void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t ks_hash(const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t hash = mix(1, size);
    uint64_t word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (unsigned char)*at++;
    return mix(hash, word);
}

static bool has_key(const struct ks_map_entry *entry, const struct ks_map_entry *wanted)
{
    return entry->hash == wanted->hash && entry->size == wanted->size &&
           (!wanted->size || memcmp(entry->key, wanted->key, wanted->size) == 0);
}

/* The entry with that key, or the empty one where it belongs. */
static struct ks_map_entry *probe(const struct ks_map *map, const struct ks_map_entry *wanted)
{
    for (uint64_t i = wanted->hash;; i++) {
        struct ks_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || has_key(entry, wanted))
            return entry;
    }
}

static void *allocate(struct ks_arena *arena, size_t size)
{
    return arena ? ks_alloc(arena, size) : memset(ks_resize(NULL, size), 0, size);
}

static void grow(struct ks_map *map, struct ks_arena *arena)
{
    struct ks_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = allocate(arena, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, &old.entries[i]) = old.entries[i];
    if (!arena)
        free(old.entries);
}

void *ks_map_get(const struct ks_map *map, const void *key, size_t size)
{
    if (!map->count)
        return NULL;
    return (void *)probe(map, &(struct ks_map_entry){key, size, ks_hash(key, size), NULL})->value;
}

void ks_map_put(struct ks_map *map, struct ks_arena *arena, const void *key, size_t size,
                const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map, arena);

    struct ks_map_entry wanted = {key, size, ks_hash(key, size), NULL};
    struct ks_map_entry *entry = probe(map, &wanted);
    if (!entry->key) {
        *entry = wanted;
        entry->key = arena ? ks_copy(arena, key, size) : memcpy(ks_resize(NULL, size), key, size);
        map->count++;
    }
    entry->value = value;
}

void *ks_map_find(const struct ks_map *map, const char *name)
{
    return ks_map_get(map, name, strlen(name));
}

void ks_map_set(struct ks_map *map, struct ks_arena *arena, const char *name, const void *value)
{
    ks_map_put(map, arena, name, strlen(name), value);
}

void ks_map_remove(struct ks_map *map, const char *name)
{
    size_t size = strlen(name), mask = map->capacity - 1;
    struct ks_map_entry *entry =
        map->count ? probe(map, &(struct ks_map_entry){name, size, ks_hash(name, size), NULL})
                   : NULL;
    if (!entry || !entry->key)
        return;
    free((void *)entry->key);
    *entry = (struct ks_map_entry){0};
    map->count--;

    /* The gap would hide the entries that were pushed past it, so they are placed again. */
    for (size_t i = (size_t)(entry - map->entries) + 1; map->entries[i & mask].key; i++) {
        struct ks_map_entry moved = map->entries[i & mask];
        map->entries[i & mask] = (struct ks_map_entry){0};
        *probe(map, &moved) = moved;
    }
}

void ks_map_free(struct ks_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free((void *)map->entries[i].key);
    free(map->entries);
    *map = (struct ks_map){0};
}
