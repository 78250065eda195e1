/* One spec on its way through the compiler: the I/O that plan_lower and plan_bind leave out. */
#pragma once

#include "compiler/lock/lock.h"
#include "compiler/plan/plan.h"
#include "runtime/base/settings.h"
#include "runtime/base/status.h"
#include "runtime/registry/registry.h"

/* A version that is not registered yet. */
struct proposal {
    const char *subject;
    const struct source *file;
    bool read; /* by any spec so far */
};

struct proposals {
    struct proposal *items;
    size_t count, capacity;
};

struct job {
    /* Set by the command. */
    const char *path;
    const struct source *file;            /* NULL, or a spec that is yet to be saved there */
    bool with_target;                     /* look at the live tables */
    bool for_a_binary;                    /* which must hold no password */
    bool has_input;                       /* records come from a file, so Kafka is not asked */
    const struct ks_schema *input_schema; /* that file's own, in place of the registry */
    bool offline;                         /* the lock answers, and nothing is contacted */
    bool locking;
    bool before_handler; /* which may not be written yet */
    bool drops_misfits;  /* schemas that do not fit the spec are left out, and are no error */
    bool makes_rows;     /* then the other schemas still need every field that the spec names */
    struct proposals proposals;

    struct compilation c;
    struct plan plan;
    const struct ks_setting *settings; /* the spec's, and its folder */
    struct ks_registry *registry;
    struct lock lock;
    const struct handler_source *handler;

    /* A failure that has no place in the spec. */
    enum ks_status status;
    struct ks_error error;
};

/* Reads, lowers and binds. Returns whether there is a plan. */
bool job_compile(struct job *job);

/* Only the first of those, which gives the spec and its settings. */
bool job_read_spec(struct job *job);

/* Prints the diagnostics and any other failure to standard error. */
void job_report(struct job *job);
void job_report_failure(const struct job *job);

enum ks_exit job_exit_code(const struct job *job);
void job_free(struct job *job);

/* Reports and frees, and returns the graver of its exit code and `worst`. */
enum ks_exit job_finish(struct job *job, enum ks_exit worst);

/* Notes a status that is not KS_OK, with job->error filled in already, and returns false then. */
bool job_ok(struct job *job, enum ks_status status);

struct ks_settings job_settings(struct job *job);

/* An option's value here and now; `written` when a variable is not set. */
const char *job_resolved(struct job *job, const char *path, const char *written);

/* A whole file; NULL when it cannot be read, which the job then knows. */
const struct source *job_read(struct job *job, const char *path);

/* Where a file that an option names is: by the folder of the file that holds the option. */
const char *job_path_of(struct job *job, const struct text *name);

/* <stem>.lock, beside the spec. */
const char *job_lock_path(struct job *job);

/* streams.c: a stream for each topic, with every known version of its schemas. */
bool job_find_streams(struct job *job);

/* tables.c: what the tables are called when the program runs here and now. When a variable is not
 * set, or only a record can tell, it gives the names as written and returns false. */
bool job_table_name(struct job *job, const struct table *table, const char **schema,
                    const char **name);
bool job_find_tables(struct job *job);

/* Likewise the schema of kspec's own tables; NULL for the connection's. */
const char *job_own_schema(struct job *job);

/* Its name in the lock: free of variables' values, which an offline run may not have. */
const char *job_table_key(struct job *job, const struct table *table);

/* subjects.c: reports each derived schema that the sink's registry would not take. */
void job_check_subjects(struct job *job);
