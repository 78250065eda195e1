/* From a spec's text to rows, as `kspec run --input --dry-run` goes, but with no I/O. */
#pragma once

#include "compiler/backend/backend.h"
#include "compiler/plan/plan.h"
#include "runtime/source/source.h"

/* Zeroed, it is ready. */
struct pipeline {
    struct compilation c;
    struct plan plan;
    struct module *module;
};

/* `value` and `key` stand for the schema files that the spec names, and `value` also for a schema
 * that records embed. A refusal has to come with an error. */
bool pipeline_plan(struct pipeline *p, const struct source *spec, const char *value,
                   const char *key);

/* Every plan has to give C that libtcc takes. */
void pipeline_load(struct pipeline *p);

/* Encodes the next line of JSON Lines that describes a record. False when there is none. */
bool pipeline_sample(struct pipeline *p, struct ks_cursor *lines, struct ks_message *out);

/* Prints the diagnostics, to nowhere, and frees everything. */
void pipeline_finish(struct pipeline *p);
