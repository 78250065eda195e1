/* The way into the runtime, for a built binary and for `kspec run` alike. */
#pragma once

#include "runtime/abi/program.h"

struct ks_input;
struct ks_live_table;
struct ks_sink_kind;

/* A live table, for the tables of the plan that have this name and schema. */
struct ks_binding {
    const char *name, *schema; /* as in struct ks_table */
    const struct ks_live_table *live;
};

/* Asks for a stream's code again, with more known than before. */
struct ks_request {
    const struct ks_stream *stream; /* the versions so far; NULL for a new topics_regex match */
    const struct ks_schema *key, *value; /* a further version of each, or NULL */
    const struct ks_binding *bindings;
    ks_size binding_count;
    int is_view; /* for the view of just `key` and `value`, in place of the pipeline's code */
};

/* Freshly compiled code. It points at nothing of the request. */
struct ks_compiled {
    const struct ks_stream *stream;
    void (*release)(struct ks_compiled *compiled);
};

/* A user's C functions, as templates/handler.h declares them, and the struct that they take. */
struct ks_handler {
    int (*open)(void *sink);
    int (*write)(void *sink, const void *record);
    int (*flush)(void *sink);
    void (*close)(void *sink);
    const char *shape;
};

struct ks_host {
    const struct ks_program *program;
    const struct ks_sink_kind *sink;

    /* Returns NULL, and appends the diagnostics that `kspec check` would print, when the checks
     * fail. Safe on any thread. A frozen binary has none. */
    struct ks_compiled *(*specialise)(const struct ks_host *host, const struct ks_request *request,
                                      struct ks_buffer *diagnostics);

    const struct ks_stream *view; /* a frozen binary's, of all the schemas that it knows */

    void (*print_libraries)(void); /* for --version: those of `specialise`, if there is one */

    struct ks_input *input; /* in place of Kafka, or NULL */
    const struct ks_handler *handler;
};

/* Until the pipeline runs, SIGTERM and SIGINT exit 0 at once: it has nothing to write yet. */
void ks_allow_early_stop(void);

/* Runs the pipeline, or the command that argv[1] names. Returns the exit code. */
int ks_main(const struct ks_host *host, int argc, char **argv);
