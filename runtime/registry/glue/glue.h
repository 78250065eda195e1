/* AWS Glue's Schema Registry. A subject is one of its schemas, and an id names a version in the
 * whole of an account's region. Its schemas have no references. */
#pragma once

#include "runtime/registry/kind.h"

/* The members of its struct ks_registry_kind. */
enum ks_status ks_glue_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                               struct ks_schema_tag *tag, struct ks_error *error);
const char *ks_glue_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag);
enum ks_status ks_glue_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                              struct ks_strings subjects, struct ks_arena *arena,
                              const struct ks_schema **out, struct ks_error *error);
enum ks_status ks_glue_versions(const struct ks_setting *settings, const char *subject,
                                int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                struct ks_error *error);
enum ks_status ks_glue_subjects(const struct ks_setting *settings, struct ks_arena *arena,
                                struct ks_strings *out, struct ks_error *error);
enum ks_status ks_glue_check(const struct ks_setting *settings, struct ks_error *error);
