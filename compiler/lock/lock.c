#include "compiler/lock/lock.h"

#include <string.h>

const char *const lock_section_names[LOCK_SECTIONS] = {
    [LOCK_NAMES] = "names",     [LOCK_MATCHES] = "matches", [LOCK_SUBJECTS] = "subjects",
    [LOCK_SAMPLES] = "samples", [LOCK_TABLES] = "tables",   [LOCK_LACKS] = "role_lacks",
};

const struct lock_entry *lock_find(const struct lock *lock, enum lock_section section,
                                   const char *key)
{
    ks_each(entry, &lock->sections[section])
        if (strcmp(entry->key, key) == 0)
            return entry;
    return NULL;
}

/* Entries stay sorted by key. */
void lock_put(struct compilation *c, struct lock *lock, enum lock_section section,
              struct lock_entry entry)
{
    struct lock_entries *entries = &lock->sections[section];
    size_t at = entries->count;
    while (at > 0 && strcmp(entries->items[at - 1].key, entry.key) >= 0)
        at--;
    if (at == entries->count || strcmp(entries->items[at].key, entry.key) != 0) {
        ks_push(&c->arena, entries, entry);
        memmove(&entries->items[at + 1], &entries->items[at],
                (entries->count - 1 - at) * sizeof entry);
    }
    entries->items[at] = entry;
}
