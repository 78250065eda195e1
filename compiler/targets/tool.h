/* The side of each target that only the kspec tool needs. It is kept apart from struct target so
 * that a built binary links just its own sink. */
#pragma once

#include "compiler/plan/target.h"
#include "runtime/sql/dialect.h"

struct access;

/* For a sink that registers schemas. */
struct subjects {
    /* Is the column's sql_type a schema, for the subject <topic>-<column>? */
    bool (*has_schema)(const struct column *column);

    /* Would the plan copy keys wrongly, if they turned out to start with a schema id? */
    bool (*needs_unframed_keys)(const struct plan *plan);
    void (*refuse_framed_keys)(struct compilation *c, const struct spec *spec);
};

/* For a sink that calls the user's C. Both take a bound plan. */
struct handler_interface {
    const char *(*header)(struct compilation *c, const struct plan *plan);
    const char *(*shape)(const struct plan *plan); /* as in struct ks_handler */
};

struct target_tool {
    const struct ks_sink_kind *sink;

    const struct ks_sql_dialect *sql; /* for a target with tables */

    /* For any other: the text of `kspec plan`. */
    void (*describe)(struct compilation *c, const struct plan *plan, struct ks_buffer *out);

    const char *zonemap_note; /* where indexing.zonemap takes no DDL */

    const struct handler_interface *handler; /* with TAKES_HANDLER */

    /* Each of the rest may be NULL. */

    /* What is wrong with sink.url, as the rest of a sentence, or NULL. */
    const char *(*url_mistake)(const char *url);
    const struct access *access;
    const struct subjects *subjects;
};

const struct target_tool *tool_of(const struct target *target);
