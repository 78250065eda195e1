/* Shows a record's parts as JSON, without what the spec hides. */
#pragma once

#include "runtime/registry/framing.h"
#include "runtime/run/run.h"

struct ks_viewer {
    const struct ks_run *run;
    struct ks_registry *registry;
    struct ks_framing *keys, *values;
    KS_LIST(struct ks_schema_cache *) caches;
    struct ks_map topics[2]; /* those by topic: for values, then keys */
    struct ks_map views;     /* by topic and schemas */
    KS_LIST(struct ks_compiled *) compiled;
    struct ks_arena arena;
};

struct ks_shown_part {
    const char *text; /* JSON, or hexadecimal digits */
    bool is_hex;
    const char *note; /* why it is not decoded; or NULL */
};

struct ks_shown_record {
    struct ks_shown_part key, value, headers;
};

void ks_viewer_open(struct ks_viewer *viewer, const struct ks_run *run);
void ks_viewer_close(struct ks_viewer *viewer);

/* The view that knows what the spec hides in a topic. Asks no service. */
enum ks_status ks_viewer_of_topic(struct ks_viewer *viewer, const char *topic,
                                  const struct ks_stream **view, struct ks_error *error);

enum ks_status ks_viewer_show(struct ks_viewer *viewer, const struct ks_message *record,
                              struct ks_arena *arena, struct ks_shown_record *out,
                              struct ks_error *error);
