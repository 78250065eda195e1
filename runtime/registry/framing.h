/* Finds the schema and the body of a message's key or value. One for each part and thread. */
#pragma once

#include <stdbool.h>

#include "runtime/registry/first_ids.h"
#include "runtime/registry/registry.h"
#include "runtime/source/source.h"

struct ks_framing;

struct ks_frame {
    struct ks_value body; /* null for JSON's null, which Connect reads as no key or value */

    /* NULL when the part has one schema only: a format without any, or a local file. The same
     * id gives the same address until ks_framing_forget. */
    const struct ks_schema *schema;
};

/* Reads source.key.* or source.value.*. */
struct ks_framing *ks_framing_open(const struct ks_setting *settings, bool is_key,
                                   struct ks_registry *registry);

/* Gives it the part's first compiled schema, or NULL. If that is the spec's `schema` file, it reads
 * the records whose ids the spec lists; or, without a list or a registry, each topic's first id.
 * Without `first_ids`, any id will do for that. */
void ks_framing_use_file(struct ks_framing *framing, const struct ks_schema *schema,
                         struct ks_first_ids *first_ids);

/* The messages from here on are of this topic, within which their ids count. */
void ks_framing_set_topic(struct ks_framing *framing, const char *topic);

void ks_framing_close(struct ks_framing *framing);

/* For a part that is not null. KS_REFUSED is a bad record: wrong framing, or an id that the
 * registry does not know. Asks the registry once for each id of a topic. */
enum ks_status ks_unframe(struct ks_framing *framing, const struct ks_message *message,
                          struct ks_frame *out, struct ks_error *error);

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

/* How many schemas it remembers, and the way to bound that. */
size_t ks_framing_count(const struct ks_framing *framing);
void ks_framing_forget(struct ks_framing *framing);
