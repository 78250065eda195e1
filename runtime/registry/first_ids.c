/* The stored text is the key's and the value's entry with a comma between them. An entry is empty,
 * or the id, an @ and the start of the file's fingerprint: ",7@4e8a5f33". */
#include "runtime/registry/first_ids.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/map.h"

enum {
    FILE_DIGITS = 8
};

struct entry {
    const char *id, *file; /* both NULL, or neither */
};

struct topic {
    struct entry key, value;
    const char *text;
};

struct ks_first_ids {
    pthread_mutex_t lock;
    struct ks_arena arena;
    struct ks_map topics;
};

struct ks_first_ids *ks_first_ids_open(void)
{
    struct ks_first_ids *ids = ks_resize(NULL, sizeof *ids);
    *ids = (struct ks_first_ids){.lock = PTHREAD_MUTEX_INITIALIZER};
    return ids;
}

void ks_first_ids_close(struct ks_first_ids *ids)
{
    if (ids)
        ks_arena_free(&ids->arena);
    free(ids);
}

static struct topic *topic_named(struct ks_first_ids *ids, const char *name)
{
    struct topic *topic = ks_map_find(&ids->topics, name);
    if (!topic) {
        topic = ks_new(&ids->arena, struct topic);
        ks_map_set(&ids->topics, &ids->arena, name, topic);
    }
    return topic;
}

static const char *entry_text(struct ks_arena *arena, struct entry entry)
{
    return entry.id ? ks_format(arena, "%s@%s", entry.id, entry.file) : "";
}

static void set_entry(struct ks_arena *arena, struct topic *topic, struct entry *entry,
                      const char *id, const char *file)
{
    *entry = (struct entry){ks_strdup(arena, id), ks_format(arena, "%.*s", FILE_DIGITS, file)};
    topic->text =
        ks_format(arena, "%s,%s", entry_text(arena, topic->key), entry_text(arena, topic->value));
}

enum ks_id_verdict ks_first_ids_meet(struct ks_first_ids *ids, const char *topic_name, bool is_key,
                                     const char *id, const char *fingerprint, const char **first)
{
    pthread_mutex_lock(&ids->lock);
    struct topic *topic = topic_named(ids, topic_name);
    struct entry *entry = is_key ? &topic->key : &topic->value;
    bool same_id = entry->id && strcmp(entry->id, id) == 0;
    bool same_file = entry->id && strncmp(entry->file, fingerprint, FILE_DIGITS) == 0;

    /* A new file and a new id: the spec has followed the producer to its next version. */
    if (!same_id && !same_file)
        set_entry(&ids->arena, topic, entry, id, fingerprint);
    *first = entry->id;
    pthread_mutex_unlock(&ids->lock);

    if (same_id == same_file)
        return KS_ID_IS_FIRST;
    return same_file ? KS_ID_IS_ANOTHER : KS_ID_HAD_OTHER_FILE;
}

const char *ks_first_ids_text(struct ks_first_ids *ids, const char *topic_name)
{
    if (!ids)
        return NULL;
    pthread_mutex_lock(&ids->lock);
    const struct topic *topic = ks_map_find(&ids->topics, topic_name);
    const char *text = topic ? topic->text : NULL;
    pthread_mutex_unlock(&ids->lock);
    return text;
}

static void load_entry(struct ks_arena *arena, struct topic *topic, struct entry *entry, char *text)
{
    const char *id = strsep(&text, "@");
    if (text && !entry->id)
        set_entry(arena, topic, entry, id, text);
}

void ks_first_ids_load(struct ks_first_ids *ids, const char *topic_name, const char *text)
{
    if (!ids || !text)
        return;
    struct ks_arena scratch = {0};
    char *rest = ks_strdup(&scratch, text);
    pthread_mutex_lock(&ids->lock);
    struct topic *topic = topic_named(ids, topic_name);
    load_entry(&ids->arena, topic, &topic->key, strsep(&rest, ","));
    load_entry(&ids->arena, topic, &topic->value, rest);
    pthread_mutex_unlock(&ids->lock);
    ks_arena_free(&scratch);
}
