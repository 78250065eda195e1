/* Finds the schema and the body of a message's key or value. One for each part and thread. */
#pragma once

#include <stdbool.h>

#include "runtime/registry/envelope.h"
#include "runtime/registry/first_ids.h"
#include "runtime/registry/registry.h"
#include "runtime/source/source.h"

struct ks_framing;

enum {
    KS_SHORT_PREFIX = 5,
    KS_LONG_PREFIX = 48,
};

/* What the ids or envelopes of one topic's keys, or values, have turned out to mean. Zeroed but for
 * the first two members, it is empty and ready. */
struct ks_schema_cache {
    const char *topic;
    struct ks_arena *arena; /* its owner's */

    /* The last record's prefix, if its size was between those two. */
    ks_u8 last[KS_LONG_PREFIX];
    size_t last_size;
    const struct ks_schema *last_schema;

    struct ks_map answers;  /* by id */
    struct ks_map messages; /* Protobuf schemas, by id with selector */
    size_t count;           /* of both, with each refusal as often as it was confirmed */
    struct ks_envelopes envelopes;
};

static inline size_t ks_schema_cache_count(const struct ks_schema_cache *cache)
{
    return cache->count + cache->envelopes.schemas.count;
}

/* Its owner may then free the arena. */
void ks_schema_cache_clear(struct ks_schema_cache *cache);

/* Reads source.key.* or source.value.*. */
struct ks_framing *ks_framing_open(const struct ks_setting *settings, bool is_key,
                                   struct ks_registry *registry);

/* Gives it the part's first compiled schema, or NULL. If that is the spec's `schema` file, it reads
 * the records whose ids the spec lists; or, without a list or a registry, each topic's first id.
 * Without `first_ids`, any id will do for that. */
void ks_framing_use_file(struct ks_framing *framing, const struct ks_schema *schema,
                         struct ks_first_ids *first_ids);

/* The messages from here on are of this cache's topic, within which their ids count. */
void ks_framing_use_cache(struct ks_framing *framing, struct ks_schema_cache *cache);

void ks_framing_close(struct ks_framing *framing);

/* For a part that is not null. KS_REFUSED is a bad record: wrong framing, or an id that the
 * registry does not know. Asks the registry once for each id of a topic. */
enum ks_status ks_unframe(struct ks_framing *framing, const struct ks_message *message,
                          struct ks_frame *out, struct ks_error *error);

/* For a part that could not be read: the end of a message that names the option which its bytes
 * seem to need. Mostly empty. */
const char *ks_framing_advice(const struct ks_framing *framing, const struct ks_message *message);

/* If this part needs the registry, makes one request: does it answer, and take the login? */
enum ks_status ks_framing_check(struct ks_framing *framing, struct ks_error *error);

/* Does the spec itself give the schema, for all topics alike? */
bool ks_framing_is_given(const struct ks_framing *framing);

/* Are its schemas Avro's, and all from the registry? */
bool ks_framing_has_defaults(const struct ks_framing *framing);

/* The versions of a topic's subject from `min_version` on; none unless it has just one subject. */
enum ks_status ks_framing_versions(struct ks_framing *framing, const char *topic, int min_version,
                                   struct ks_arena *arena, struct ks_schemas *out,
                                   struct ks_error *error);
