/* What a kind of schema registry has to do. Each kind is a folder here, and a row in registry.c.
 * A spec chooses one by its `framing`.
 *
 * A kind keeps no state. It reads its options from the settings at each call, retries a few
 * times, and then gives KS_OUTAGE. Schemas come whole, with references and fingerprint, in the
 * caller's arena. Caching, schema files and the refusal of records are the callers' business. */
#pragma once

#include "runtime/registry/registry.h"
#include "runtime/registry/tag.h"
#include "runtime/source/source.h"

/* The keys or the values of a spec, as one thread asks about them. */
struct ks_lookup {
    const struct ks_setting *settings;
    const char *format;
    bool is_key, is_protobuf;
    int64_t waited_until;      /* rations the waiting for ids that do not exist */
    struct ks_buffer inflated; /* the last record's body, if that was compressed */
};

struct ks_registry_kind {
    const char *framing;
    const char *section, *address; /* its options, and the one without which it is not used */
    const char *lacks_selector;    /* why a Protobuf record without one is refused */

    /* Finds the tag and the body of a key or value that is not null. Does no I/O. KS_REFUSED
     * without an id. A Protobuf record that does not say its message is the caller's to refuse. */
    enum ks_status (*unframe)(struct ks_lookup *lookup, const struct ks_message *message,
                              struct ks_schema_tag *tag, struct ks_error *error);

    /* The tag's id, as people and source.*.ids spell it. */
    const char *(*id_text)(struct ks_arena *arena, const struct ks_schema_tag *tag);

    /* The schema with that id, or NULL. `subjects` are those of the record's topic, and may be
     * none. KS_REFUSED when the id stands for several schemas. */
    enum ks_status (*schema)(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                             struct ks_strings subjects, struct ks_arena *arena,
                             const struct ks_schema **out, struct ks_error *error);

    /* These three are as in registry.h. */
    enum ks_status (*versions)(const struct ks_setting *settings, const char *subject,
                               int min_version, struct ks_arena *arena, struct ks_schemas *out,
                               struct ks_error *error);
    enum ks_status (*subjects)(const struct ks_setting *settings, struct ks_arena *arena,
                               struct ks_strings *out, struct ks_error *error);
    enum ks_status (*check)(const struct ks_setting *settings, struct ks_error *error);
};

/* The kind that has this framing; Confluent's for any other word, or for none. */
const struct ks_registry_kind *ks_registry_kind(const char *framing);

/* The rest is what the kinds have in common. */

/* A spec's name for the format that all of them call "AVRO", "PROTOBUF" or "JSON"; or NULL. */
const char *ks_format_of_type(const char *type);

/* Puts the versions from `first` on in their order. */
void ks_sort_versions(struct ks_schemas *versions, size_t first);

/* Refuses a key or value in which the kind has found no id. */
enum ks_status ks_refuse_unframed(const struct ks_lookup *lookup, const struct ks_message *message,
                                  struct ks_error *error);

/* A replica can lag behind the one that gave an id out, so a "no" is believed only after a wait.
 * Garbage is full of ids that will never exist, so that waiting is rationed. The first says for how
 * many milliseconds to wait now, and the second is told when those were spent in vain. */
int64_t ks_lookup_patience(const struct ks_lookup *lookup);
void ks_lookup_waited(struct ks_lookup *lookup, int64_t patience);
