/* One spec on its way through the compiler: the I/O that plan_shape and plan_bind leave out. */
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/base/settings.h"
#include "runtime/registry/registry.h"

struct job {
    /* Set by the command. */
    const char *path;
    bool with_target;                     /* look at the live tables */
    bool for_a_binary;                    /* which must hold no password */
    bool has_input;                       /* records come from a file, so Kafka is not asked */
    const struct ks_schema *input_schema; /* that file's own, in place of the registry */

    struct compilation c;
    struct plan plan;
    struct ks_registry *registry;

    /* A failure that has no place in the spec. */
    enum ks_status status;
    struct ks_error error;
};

/* Reads, shapes and binds. Returns whether there is a plan. */
bool job_compile(struct job *job);

/* Prints the diagnostics and any other failure to standard error. */
void job_report(struct job *job);
void job_report_failure(const struct job *job);

enum ks_exit job_exit_code(const struct job *job);
void job_free(struct job *job);

/* Notes a status that is not KS_OK, with job->error filled in already, and returns false then. */
bool job_ok(struct job *job, enum ks_status status);

struct ks_settings job_settings(struct job *job);

/* A whole file, with a NUL after it; NULL, with errno set, when it cannot be read. */
const struct source *job_read_file(struct job *job, const char *path);

/* schemas.c: a stream for each topic, with every known version of its schemas. */
bool job_find_streams(struct job *job);

/* tables.c: what the tables are called when the program runs here and now. Returns false when a
 * variable is not set, or only a record can tell. */
bool job_table_name(struct job *job, const struct table *table, const char **schema,
                    const char **name);
bool job_find_tables(struct job *job);

/* Is standard error a terminal that wants colour? */
bool wants_colour(void);
