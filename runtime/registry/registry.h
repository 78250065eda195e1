/* A client of the spec's schema registry, of whatever kind. Each call retries a few times, then
 * gives KS_OUTAGE. Schemas come whole, with references and fingerprint, in the caller's arena.
 * Threads may share a client. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

struct ks_registry;

struct ks_schemas {
    const struct ks_schema **items;
    size_t count, capacity;
};

/* Does no I/O: its options are read at the first request, so an unused one need not be set. */
struct ks_registry *ks_registry_open(const struct ks_setting *settings);
void ks_registry_close(struct ks_registry *registry);

/* Does the spec name one? An empty address, as ${URL:-} can be, is none; an unset variable is a
 * mistake that its first request will report. */
bool ks_registry_is_named(const struct ks_registry *registry);

/* Does it answer, and take the login? */
enum ks_status ks_registry_check(struct ks_registry *registry, struct ks_error *error);

enum ks_status ks_registry_subjects(struct ks_registry *registry, struct ks_arena *arena,
                                    struct ks_strings *out, struct ks_error *error);

/* Appends a subject's versions from `min_version` on, oldest first; none if it does not exist. */
enum ks_status ks_registry_versions(struct ks_registry *registry, const char *subject,
                                    int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                    struct ks_error *error);

/* SHA-256, in hex, of what the schema means. Its references have theirs already. */
const char *ks_fingerprint(struct ks_arena *arena, const struct ks_schema *schema);
