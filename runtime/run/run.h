/* One run of a pipeline: what its workers share. All but the atomic members are fixed before the
 * first worker starts. */
#pragma once

#include <stdatomic.h>

#include "runtime/metrics/metrics.h"
#include "runtime/registry/first_ids.h"
#include "runtime/run/budget.h"
#include "runtime/run/ends.h"
#include "runtime/run/host.h"
#include "runtime/run/options.h"
#include "runtime/run/streams.h"
#include "runtime/source/topics.h"

enum ks_action {
    KS_ACTION_STOP,
    KS_ACTION_SKIP,
    KS_ACTION_DEAD_LETTER,
};

/* What became of a record. */
enum ks_outcome {
    KS_OUTCOME_WRITTEN,
    KS_OUTCOME_UNMATCHED, /* an update that found no row: only the sink's count tells */
    KS_OUTCOME_FILTERED,
    KS_OUTCOME_TOMBSTONE,  /* skipped */
    KS_OUTCOME_SUPERSEDED, /* by a newer record from another partition */
    KS_OUTCOME_BAD,
    KS_OUTCOMES,
};

struct ks_run {
    const struct ks_host *host;
    const struct ks_setting *settings;
    const struct ks_variable *variables; /* of expressions */
    struct ks_options options;
    struct ks_arena arena;

    struct ks_topics topics; /* the pipeline's */
    struct ks_topics reads;  /* the same, or the dead-letter topic in a replay */
    struct ks_streams streams;
    const char *group;
    const char *pipeline_group; /* the same, but for a replay from a topic */
    bool group_is_default;
    bool from_kafka, start_at_latest;
    bool exactly_once;   /* as the spec has it, whatever this run is */
    bool stores_offsets; /* in the sink, with the rows; otherwise they are the group's */
    bool sink_commits;   /* the group's offsets, in the transaction of its rows */
    bool bounded;        /* by `ends` */
    bool revisits;       /* its records may be older than the rows that they meet */
    bool create, evolve;
    bool only_reads; /* it decodes for the tables as they are, and makes or alters none */
    int workers;
    struct ks_budget budget;
    int connections; /* that all of them may have in a backlog */

    struct {
        size_t records, bytes;
        bool lingers; /* the spec says for how long */
        int64_t linger;
    } batch;

    struct {
        enum ks_action action;
        const char *table, *topic;
        bool keeps_coordinates;
        int64_t max_consecutive;
        bool incompatible_is_bad;
    } errors;

    /* Of a spec that unwraps Debezium's events. */
    struct {
        bool may_merge;           /* this run can put them in the source's order */
        const char *transactions; /* the topic, if it does so by whole transactions; or NULL */
        const char *format;       /* of values */
        bool deletes, truncates;  /* are followed */
        bool may_tear;            /* a transaction may go on without one of its events */
    } replica;

    struct ks_first_ids *first_ids; /* which locks itself */
    struct ks_ends ends;
    _Atomic int64_t outcomes[KS_OUTCOMES]; /* committed */
    struct ks_metrics *metrics;
    struct ks_spellings *spellings;
    atomic_bool stopping;
    int stop_event; /* an eventfd, readable from then on */
};

/* Reads the settings. `host`, `options` and `arena` are already set. */
enum ks_status ks_run_open(struct ks_run *run, struct ks_error *error);
void ks_run_close(struct ks_run *run);

/* Asks every worker to write what it holds, and end. Safe in a signal handler. */
void ks_run_stop(struct ks_run *run);

/* Sleeps until the eventfd `wake` is signalled, the run is asked to stop, or the time is up. */
void ks_run_sleep(struct ks_run *run, int wake, int64_t millis);
