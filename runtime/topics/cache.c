/* All that a worker learns about a topic hangs from that topic's entry, and can be learnt again
 * from the next record. To evict an entry is to put it back as it began, which costs that topic a
 * few compilations and the others nothing.
 *
 * An entry is evicted when one of its tables has changed, or when it has gathered too much: old
 * schemas, ids that were garbage, the tables of past days. It is never evicted to make room for
 * another topic that is being read. Topics take turns, so each would push out the one that is
 * needed next, and the pipeline would crawl without saying why. Too many topics are refused
 * instead. */
#include "runtime/topics/cache.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/offsets/partitions.h"

enum {
    MAX_TOPICS = 10000, /* that match topics_regex; a list is its own limit */

    /* Of one topic. */
    MAX_SCHEMAS = 1024,
    MAX_TARGETS = 8192,

    /* Of all topics. One of change events weighs about five. */
    MAX_WEIGHT = 16 * MAX_TOPICS,
    EASED_WEIGHT = MAX_WEIGHT / 8 * 7,
};

static void start_entry(struct ks_topic_entry *entry)
{
    const struct ks_topic_cache *cache = entry->cache;
    entry->code =
        (struct ks_code){.stream = ks_map_find(&cache->run->streams.by_topic, entry->name),
                         .may_lag = cache->may_lag};
    entry->key_schemas = entry->value_schemas =
        (struct ks_schema_cache){.topic = entry->name, .arena = &entry->arena};
    entry->paths = (struct ks_paths){.is_done = entry->paths.is_done};
}

static void empty_entry(struct ks_topic_entry *entry)
{
    ks_tables_release(&entry->cache->tables, &entry->tables);
    if (entry->code.compiled)
        entry->code.compiled->release(entry->code.compiled);
    ks_schema_cache_clear(&entry->key_schemas);
    ks_schema_cache_clear(&entry->value_schemas);
    ks_arena_free(&entry->arena);
    entry->cache->weight -= entry->weight;
    entry->weight = 0;
}

static void evict(struct ks_topic_entry *entry, const char *why)
{
    ks_log(KS_DEBUG, "evicting topic %s: %s", entry->name, why);
    empty_entry(entry);
    start_entry(entry);
}

/* The last entry takes its place. */
static void remove_entry(struct ks_topic_cache *cache, size_t index)
{
    struct ks_topic_entry *entry = cache->entries.items[index];
    cache->entries.items[index] = cache->entries.items[--cache->entries.count];
    ks_map_remove(&cache->by_name, entry->name);
    ks_paths_finish(&entry->paths, entry->name);
    empty_entry(entry);
    free(entry);
}

void ks_cache_close(struct ks_topic_cache *cache)
{
    ks_each(entry, &cache->entries) {
        ks_paths_finish(&(*entry)->paths, (*entry)->name);
        empty_entry(*entry);
        free(*entry);
    }
    free((void *)cache->entries.items);
    ks_map_free(&cache->by_name);
    ks_tables_close(&cache->tables);
}

static enum ks_status make_room(struct ks_topic_cache *cache, const char *topic,
                                struct ks_error *error)
{
    for (size_t i = 0; i < cache->entries.count; i++)
        if (cache->entries.items[i]->is_revoked) {
            remove_entry(cache, i);
            return KS_OK;
        }
    return ks_fail(error, KS_FAULT,
                   "a worker reads at most %d topics, and topic %s is one more; narrow "
                   "source.topics_regex, and give the other topics a pipeline of their own",
                   MAX_TOPICS, topic);
}

enum ks_status ks_cache_find(struct ks_topic_cache *cache, const char *topic,
                             struct ks_topic_entry **out, struct ks_error *error)
{
    const struct ks_topics *topics = &cache->run->topics;
    *out = ks_map_find(&cache->by_name, topic);
    if (*out || !ks_topics_match(topics, topic))
        return KS_OK;
    if (topics->regex && cache->entries.count >= MAX_TOPICS)
        KS_TRY(make_room(cache, topic, error));

    size_t size = strlen(topic);
    struct ks_topic_entry *entry = *out = ks_resize(NULL, sizeof *entry + size + 1);
    *entry = (struct ks_topic_entry){.cache = cache, .name_size = size};
    memcpy(entry->name, topic, size + 1);
    start_entry(entry);
    ks_map_set(&cache->by_name, KS_HEAP, topic, entry);
    ks_push(KS_HEAP, &cache->entries, entry);
    return KS_OK;
}

static size_t count_schemas(const struct ks_topic_entry *entry)
{
    return ks_schema_cache_count(&entry->key_schemas) +
           ks_schema_cache_count(&entry->value_schemas);
}

static bool is_overweight(const struct ks_topic_entry *entry)
{
    return count_schemas(entry) > MAX_SCHEMAS || entry->tables.targets.count > MAX_TARGETS ||
           entry->tables.used.count > MAX_TARGETS;
}

void ks_cache_weigh(struct ks_topic_entry *entry)
{
    struct ks_topic_cache *cache = entry->cache;
    size_t weight = count_schemas(entry) + entry->tables.targets.count + entry->tables.used.count;
    if (weight == entry->weight)
        return;
    cache->weight = cache->weight - entry->weight + weight;
    entry->weight = weight;
    cache->is_overweight |= is_overweight(entry) || cache->weight > MAX_WEIGHT;
}

/* Goes well below the limit, so that the next record can be provided for without passing it. */
static void evict_heaviest(struct ks_topic_cache *cache)
{
    while (cache->weight > EASED_WEIGHT) {
        struct ks_topic_entry *heaviest = cache->entries.items[0];
        ks_each(entry, &cache->entries)
            if ((*entry)->weight > heaviest->weight)
                heaviest = *entry;
        evict(heaviest, "it is the largest, and the cache is full");
    }
}

enum ks_status ks_cache_evict(struct ks_topic_cache *cache, struct ks_sink *sink,
                              struct ks_error *error)
{
    enum ks_status status = ks_tables_refresh(&cache->tables, sink, error);
    ks_each(entry, &cache->entries) {
        if ((*entry)->tables.has_changed)
            evict(*entry, "its table has changed");
        else if (is_overweight(*entry))
            evict(*entry, "it has gathered too many schemas or tables");
    }
    if (cache->weight > MAX_WEIGHT)
        evict_heaviest(cache);
    cache->is_overweight = false;
    return status;
}

/* A revoked topic keeps its entry until the room is needed: a rebalance often gives it back. */
void ks_cache_assigned(struct ks_topic_cache *cache, const struct ks_partitions *partitions)
{
    for (size_t i = cache->entries.count; i-- > 0;) {
        struct ks_topic_entry *entry = cache->entries.items[i];
        const struct ks_partition *first = ks_partitions_find(partitions, entry->name, 0);
        entry->is_revoked = true;
        for (int32_t number = 0; first && number < first->topic_partitions; number++)
            entry->is_revoked &= !first[number].owned;
        if (!first && partitions->count)
            remove_entry(cache, i);
    }
}
