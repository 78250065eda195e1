/* Apicurio Registry, by its own API, in the paths that its versions 2 and 3 have in common.
 *
 * A subject is an artifact: "group:artifact", or just the artifact in source.registry.group. Each
 * version has two ids, which are counted separately: a global id of its own, and a content id that
 * it shares with all versions of the same text. */
#pragma once

#include "runtime/registry/kind.h"
#include "runtime/registry/session.h"

enum ks_apicurio_id_type {
    KS_GLOBAL_ID,
    KS_CONTENT_ID
};

struct ks_apicurio_id {
    int64_t number;
    enum ks_apicurio_id_type type;
    bool is_assumed; /* the record does not say its type; this is its serializer's default */
};

struct ks_apicurio_id ks_apicurio_id_of(const struct ks_schema_tag *tag);

struct ks_apicurio_version {
    int64_t ids[2]; /* by type */
    const char *label, *type;
    int number;
    bool is_live; /* neither disabled nor a draft */
};

struct ks_apicurio_versions {
    struct ks_apicurio_version *items;
    size_t count, capacity;
};

struct ks_apicurio {
    struct ks_session session; /* first, for those who are given only that */
    const char *group;
    struct ks_map listed; /* the versions of each artifact, by its path */
};

/* Whatever the result, s->session.http is to be closed. */
enum ks_status ks_apicurio_open(struct ks_apicurio *s, const struct ks_setting *settings,
                                struct ks_arena *arena, struct ks_error *error);

/* Oldest first; none if there is no such artifact. */
enum ks_status ks_apicurio_list(struct ks_apicurio *s, const char *subject,
                                struct ks_apicurio_versions *out);

/* Each sets *out to NULL if there is no such schema. `patience` is as for ks_http_await. */
enum ks_status ks_apicurio_fetch_version(struct ks_apicurio *s,
                                         const struct ks_apicurio_version *version,
                                         struct ks_schema **out);
enum ks_status ks_apicurio_fetch_id(struct ks_apicurio *s, struct ks_apicurio_id id,
                                    int64_t patience, struct ks_schema **out);

/* The members of its struct ks_registry_kind. */
enum ks_status ks_apicurio_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                                   struct ks_schema_tag *tag, struct ks_error *error);
const char *ks_apicurio_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag);
enum ks_status ks_apicurio_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                                  struct ks_strings subjects, struct ks_arena *arena,
                                  const struct ks_schema **out, struct ks_error *error);
enum ks_status ks_apicurio_versions(const struct ks_setting *settings, const char *subject,
                                    int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                    struct ks_error *error);
enum ks_status ks_apicurio_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                    struct ks_strings *out, struct ks_error *error);
enum ks_status ks_apicurio_check(const struct ks_setting *settings, struct ks_error *error);
