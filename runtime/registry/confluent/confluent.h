/* Confluent's Schema Registry, and any other that speaks its API and framing. */
#pragma once

#include "runtime/registry/kind.h"

/* The members of its struct ks_registry_kind. */
enum ks_status ks_confluent_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                                    struct ks_schema_tag *tag, struct ks_error *error);
const char *ks_confluent_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag);
enum ks_status ks_confluent_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                                   struct ks_strings subjects, struct ks_arena *arena,
                                   const struct ks_schema **out, struct ks_error *error);
enum ks_status ks_confluent_versions(const struct ks_setting *settings, const char *subject,
                                     int min_version, struct ks_arena *arena,
                                     struct ks_schemas *out, struct ks_error *error);
enum ks_status ks_confluent_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                     struct ks_strings *out, struct ks_error *error);
enum ks_status ks_confluent_check(const struct ks_setting *settings, struct ks_error *error);

/* A GUID names a schema everywhere; a number, only within a context. */
bool ks_confluent_is_guid(const struct ks_schema_tag *tag);

/* The schema with an id, or with a GUID, which is as the API spells it; NULL if no URL has it
 * within `patience` milliseconds. `subject` is one that holds it, or a context, or empty. */
enum ks_status ks_confluent_fetch(const struct ks_setting *settings, const char *id, bool is_guid,
                                  const char *subject, int64_t patience, struct ks_arena *arena,
                                  const struct ks_schema **out, struct ks_error *error);

/* The ":.name:" in front of a subject, or "" for one in the default context. */
const char *ks_confluent_context(struct ks_arena *arena, const char *subject);
