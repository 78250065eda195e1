/* The side of each target that only the tool needs: a built binary links just its own sink. */
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/sink/sink.h"

struct access;

/* Statements have no semicolon. */
struct dialect {
    const struct ks_sink_kind *sink;
    struct ks_strings (*create_table)(struct ks_arena *arena, const char *schema, const char *name,
                                      const struct ks_table *plan);
    const char *(*alter_table)(struct ks_arena *arena, const char *schema, const char *name,
                               const struct ks_table *plan, const struct ks_live_table *live);
    const char *(*create_offsets)(struct ks_arena *arena, const char *schema);
    const char *(*create_dead_letters)(struct ks_arena *arena, const char *schema,
                                       const char *name);

    /* How such rows get written, in one line. */
    const char *(*explain)(struct ks_arena *arena, const struct ks_write *write,
                           const struct ks_live_table *live);

    /* For a target without tables, in place of all those: the text of `kspec plan`. */
    void (*describe)(struct compilation *c, const struct plan *plan, struct ks_buffer *out);

    const char *zonemap_note; /* where indexing.zonemap takes no DDL */

    /* Optional: what is wrong with sink.url, as the rest of a sentence, or NULL; and privileges. */
    const char *(*url_mistake)(const char *url);
    const struct access *access;
};

/* Every target has one. */
const struct dialect *dialect_named(const char *name);
const struct dialect *dialect_of(const struct plan *plan);
