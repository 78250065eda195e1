/* The tables that one worker writes to, and the targets that lead rows to them. */
#pragma once

#include "runtime/run/run.h"
#include "runtime/sink/sink.h"

/* Zeroed but for the first three members, it is empty and ready. */
struct ks_tables {
    const struct ks_run *run;
    const struct ks_table_ops *ops; /* NULL if the sink has no tables, and in a dry run */
    struct ks_kafka *kafka;         /* the worker's consumer, or NULL */

    struct ks_arena arena;
    struct ks_map by_name;
    KS_LIST(const struct ks_live_table *) doubted;

    struct ks_arena target_arena;
    struct ks_map targets;
    struct ks_buffer key;
    bool changes_rows; /* some target does more than insert */
};

/* Does no I/O. Sets *out to NULL if the table has to be looked at first. */
enum ks_status ks_tables_target(struct ks_tables *tables, const struct ks_write *write,
                                const struct ks_value *topic, struct ks_target **out,
                                struct ks_error *error);

/* Fails if the table has an obstacle to that kind of row. */
enum ks_status ks_tables_admit(const struct ks_write *write, const struct ks_live_table *live,
                               struct ks_error *error);

/* A table as it was found. */
struct ks_sighting {
    const struct ks_live_table *live; /* NULL if there is none */
    const char *difference;           /* NULL if the plan's rows fit it */
};

/* Looks at the table, and evolves it if the spec allows. One that is `needed` is created, or else
 * missed. No batch may point at a target. */
enum ks_status ks_tables_look(struct ks_tables *tables, struct ks_sink *sink,
                              const struct ks_table *plan, const char *topic, bool needed,
                              struct ks_sighting *out, struct ks_error *error);

/* Something does not fit this table. That may be because the table has changed, which a sink
 * notices only when it is given rows for it. */
void ks_tables_doubt(struct ks_tables *tables, const struct ks_live_table *live);

/* KS_STALE if a doubted table has changed. */
enum ks_status ks_tables_verify(struct ks_tables *tables, struct ks_sink *sink,
                                struct ks_error *error);

/* Each of these frees memory too. No batch may point at a target. */
void ks_tables_forget_targets(struct ks_tables *tables);
void ks_tables_forget(struct ks_tables *tables);
