/* Which of a topic's value schemas its code is compiled for, besides those that records bring. */
#pragma once

#include "runtime/registry/framing.h"
#include "runtime/topics/code.h"

/* Gets code for a record whose value has the schema `seen`, or NULL for a tombstone. `key` is as
 * for ks_code_add_version. Without `registry`, only the record counts. */
enum ks_status ks_versions_provide(struct ks_topic_entry *topic, struct ks_framing *registry,
                                   struct ks_sink *sink, const struct ks_schema *key,
                                   const struct ks_schema *seen, struct ks_error *error);

/* Clears the code's `may_lag` if it has that version and the registry has no newer one. That
 * changes no code, so the first records of many topics can share a batch. */
void ks_versions_confirm(struct ks_topic_entry *topic, struct ks_framing *registry,
                         const struct ks_schema *seen);
