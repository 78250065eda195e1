/* The tables that one worker writes to, and the targets that lead each topic's rows to them. */
#pragma once

#include "runtime/run/run.h"
#include "runtime/sink/sink.h"

/* A table as it was last described. It is kept for as long as some topic uses it. */
struct ks_known_table {
    const char *key;
    const struct ks_live_table *live;
    struct ks_map shared_targets; /* by write, for those of the program's own code */
    struct ks_arena arena;        /* of those three */
    unsigned evolutions;          /* by this worker */
    KS_LIST(struct ks_topic_tables *) users;
    bool needs_check, is_stale; /* it is in the list of that name */
    uint64_t last_batch;        /* the decoder's number for the last that had a row for it */
    uint64_t checked_in;        /* the `transaction` that it was last checked in */
};

struct ks_known_tables {
    struct ks_known_table **items;
    size_t count, capacity;
};

/* One topic's share. Zeroed, it is empty and ready; it must not move afterwards. */
struct ks_topic_tables {
    struct ks_known_tables used;
    bool has_changed;  /* one of those, so the topic has to be evicted */
    bool has_own_code; /* compiled for it alone, so its writes do not outlive it */

    struct ks_map targets; /* by write and routed topic */
    struct ks_arena target_arena;
};

/* Tables that are described together, just before each is prepared. Zeroed, it is empty. */
struct ks_foresight {
    struct ks_map by_key;
    KS_LIST(struct ks_foreseen_table *) tables;
    const char *no_schema; /* a name that has been found to be no schema's */
    struct ks_arena arena;
};

/* Zeroed but for the first two members, it is empty and ready. */
struct ks_tables {
    const struct ks_run *run;
    const struct ks_table_ops *ops; /* NULL if the sink has no columns, and in a dry run */

    /* Of a feed from Kafka; else NULL. */
    struct ks_kafka *kafka;
    const struct ks_partitions *partitions;

    struct ks_map by_key;
    struct ks_known_tables needs_check, stale;
    uint64_t transaction; /* counts those of the sink, and so stays the same while one is open */
    struct ks_foresight foresight;
    bool changes_rows; /* some target does more than insert */

    struct ks_arena scratch;
    struct ks_buffer target_key;
};

/* Every topic has been released. */
void ks_tables_close(struct ks_tables *tables);

/* Does no I/O. Sets *out to NULL if ks_tables_prepare has to come first. */
enum ks_status ks_tables_target(struct ks_tables *tables, struct ks_topic_tables *user,
                                const struct ks_write *write, const struct ks_value *topic,
                                struct ks_target **out, struct ks_error *error);

/* NULL for a target without a live table. */
struct ks_known_table *ks_table_of(const struct ks_target *target);

/* Fails if the table has an obstacle to that kind of row. */
enum ks_status ks_tables_admit(const struct ks_write *write, const struct ks_live_table *live,
                               struct ks_error *error);

/* Something does not fit this table. That may be because the table has changed, which a sink
 * notices only when it is given rows for it. So the next ks_tables_check looks. */
void ks_tables_recheck(struct ks_tables *tables, struct ks_known_table *table);

/* A check undoes an open transaction, whose records then come again. So within one, this gives it
 * up for the tables that have had theirs. Returns whether any is left. */
bool ks_tables_need_first_check(struct ks_tables *tables);

/* KS_STALE if any such table has other columns now. Those are marked stale. */
enum ks_status ks_tables_check(struct ks_tables *tables, struct ks_sink *sink,
                               struct ks_error *error);

/* Marks all the tables of a batch stale: a sink does not say which of them has changed. */
void ks_tables_mark_stale(struct ks_tables *tables, const struct ks_batch *batch);

/* These spare ks_tables_prepare its own look at each table: name them all, have them described,
 * prepare them if they exist, and forget the descriptions before they grow old. */
void ks_tables_foresee(struct ks_tables *tables, const struct ks_table *plan, const char *topic);
enum ks_status ks_tables_describe_foreseen(struct ks_tables *tables, struct ks_sink *sink,
                                           struct ks_error *error);
void ks_tables_forget_foreseen(struct ks_tables *tables);

/* The rest free targets, so no batch may point at one that they concern. */

struct ks_prepared_table {
    struct ks_known_table *table; /* NULL if there is none */
    const char *difference;       /* NULL if the plan's rows fit it; valid until the next call */
};

/* Describes the table, and evolves it if the spec allows. One that is `needed` and absent is
 * created, if the spec allows, and is a fault otherwise. */
enum ks_status ks_tables_prepare(struct ks_tables *tables, struct ks_topic_tables *user,
                                 struct ks_sink *sink, const struct ks_table *plan,
                                 const char *topic, bool needed, struct ks_prepared_table *out,
                                 struct ks_error *error);

/* Describes the stale tables again. Where one differs in anything that code could depend on, sets
 * its users' `has_changed`, and the caller has to release those. */
enum ks_status ks_tables_refresh(struct ks_tables *tables, struct ks_sink *sink,
                                 struct ks_error *error);

void ks_tables_drop_targets(struct ks_topic_tables *user);

/* Leaves it empty and ready, and forgets the tables that no other topic uses. */
void ks_tables_release(struct ks_tables *tables, struct ks_topic_tables *user);
