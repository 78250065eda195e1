/* One entry for each topic that a worker reads: its code, its tables and its schemas. */
#pragma once

#include "runtime/registry/framing.h"
#include "runtime/source/topic_policy.h"
#include "runtime/topics/paths.h"
#include "runtime/topics/tables.h"

/* A table of the plan, and the live one that code for it is compiled against. */
struct ks_code_binding {
    const char *name, *schema; /* as in struct ks_table */
    struct ks_known_table *table;
    unsigned evolutions; /* the table's, when this was last brought up to date */
    bool compiled;       /* the code was compiled against the table as it was then */
};

/* The program's own, until a schema or table that it was not compiled for has it compiled again. */
struct ks_code {
    const struct ks_stream *stream; /* under topics_regex, NULL until a record shows which */
    struct ks_compiled *compiled;   /* NULL while the stream is the program's */

    /* The versions that the last record used. */
    const struct ks_schema *key_schema, *value_schema;
    const struct ks_key_version *key;
    const struct ks_value_version *value;

    bool may_lag;  /* behind the registry, which has yet to be asked for newer versions */
    bool surveyed; /* see ks_code_survey */
    KS_LIST(struct ks_code_binding) bindings;
    struct ks_map incompatible[2]; /* why, by fingerprint: for values, then keys */
};

struct ks_topic_entry {
    struct ks_topic_cache *cache;
    struct ks_code code;
    struct ks_schema_cache key_schemas, value_schemas;
    struct ks_topic_tables tables;
    struct ks_paths paths;
    struct ks_arena arena; /* for all of those but the tables */
    size_t weight;         /* its schemas, targets and tables, when they were last counted */

    /* These outlast an eviction. */
    enum ks_cleanup cleanup; /* unknown until generated code asks */
    int key_width;           /* likewise; 0 until then */
    bool keys_differ;        /* see ks_note_keys_differ */
    bool is_revoked;         /* the worker has none of its partitions now */
    size_t name_size;
    char name[];
};

/* Zeroed but for the members down to `tables`, it is empty and ready. It must not move. */
struct ks_topic_cache {
    const struct ks_run *run;
    bool has_one_key, has_one_value; /* the spec gives the schema, for all topics alike */
    bool may_lag;                    /* as each topic's code starts out */
    struct ks_tables tables;

    struct ks_map by_name;
    KS_LIST(struct ks_topic_entry *) entries;
    size_t weight;
    bool is_overweight; /* an entry, or all together */
};

void ks_cache_close(struct ks_topic_cache *cache);

/* Sets *out, to NULL if the pipeline does not read that topic. KS_FAULT past the limit on topics.
 * May remove a revoked entry. */
enum ks_status ks_cache_find(struct ks_topic_cache *cache, const char *topic,
                             struct ks_topic_entry **out, struct ks_error *error);

/* To be called once an entry may have grown. */
void ks_cache_weigh(struct ks_topic_entry *entry);

static inline bool ks_cache_needs_eviction(const struct ks_topic_cache *cache)
{
    return cache->is_overweight || cache->tables.stale.count;
}

/* The rest free code and targets, so no batch may hold rows. */

/* Evicts the topics whose tables have changed, and those that have grown too large. */
enum ks_status ks_cache_evict(struct ks_topic_cache *cache, struct ks_sink *sink,
                              struct ks_error *error);

/* Notes which topics the worker has partitions of, and removes those that no longer exist. */
void ks_cache_assigned(struct ks_topic_cache *cache, const struct ks_partitions *partitions);
