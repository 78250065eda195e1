/* What a kind of schema registry has to do. Each kind is a folder here, and a case in registry.c.
 *
 * A kind keeps no state. It reads source.registry.* from the settings at each call, retries a few
 * times, and then gives KS_OUTAGE. Schemas come whole, with references and fingerprint, in the
 * caller's arena. Caching, schema files and the refusal of records are the callers' business. */
#pragma once

#include "runtime/registry/registry.h"
#include "runtime/source/source.h"

enum {
    KS_MAX_INDEXES = 32
};

/* The bytes of a message that name its schema: an id, then for Protobuf which message it is. */
struct ks_schema_tag {
    const ks_u8 *p;
    size_t id_size, size;
    bool is_prefix;     /* the body follows it; otherwise it is in a header */
    bool lacks_indexes; /* which its format calls for */
    int64_t indexes[KS_MAX_INDEXES], index_count;
};

/* The keys or the values of a spec, as one thread asks about them. */
struct ks_lookup {
    const struct ks_setting *settings;
    const char *format;
    bool is_key, has_indexes;
    int64_t waited_until; /* the kind's own, to ration its waiting for ids that do not exist */
};

struct ks_registry_kind {
    /* Finds the tag of a key or value that is not null. Does no I/O. KS_REFUSED without one. */
    enum ks_status (*unframe)(const struct ks_lookup *lookup, const struct ks_message *message,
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

    /* For a sink that writes Avro: as ks_subject_id and ks_subject_check. */
    enum ks_status (*register_schema)(const struct ks_setting *settings, const char *subject,
                                      const char *schema, uint32_t *id, struct ks_error *error);
    enum ks_status (*check_schema)(const struct ks_setting *settings, const char *subject,
                                   const char *schema, struct ks_arena *arena,
                                   const char **objection, struct ks_error *error);
};

/* The kind that a spec uses. */
const struct ks_registry_kind *ks_registry_kind(const struct ks_setting *settings);
