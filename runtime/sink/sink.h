/* What a worker asks of a target. A sink is used by one thread at a time, and may block.
 *
 * Targets differ in their capabilities, which are plain values. Callers go by those alone: a
 * function that belongs to a capability is set exactly when the capability is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/status.h"
#include "runtime/catalogue/catalogue.h"
#include "runtime/sink/batch.h"

struct ks_handler;
struct ks_sink; /* each kind's own */
struct rd_kafka_consumer_group_metadata_s;

/* A row of the stored offsets. */
struct ks_position {
    const char *topic;
    int32_t partition;
    int64_t offset; /* the next to read */
    int32_t leader_epoch;
    int64_t owner_epoch;
    const char *cluster_id, *topic_id; /* NULL where the broker gives none */
    const char *note;                  /* printable ASCII, opaque to the sink; or NULL */
    const char *group;                 /* set only by `read_all` */
};

struct ks_positions {
    struct ks_position *items;
    size_t count, capacity;
};

/* `claim` and `move` create the store. */
struct ks_offset_ops {
    /* Every position of the group; none when there is no store. Changes nothing. */
    enum ks_status (*read)(struct ks_sink *sink, struct ks_arena *arena, struct ks_positions *out,
                           struct ks_error *error);

    /* The same for every group, less the rows in a newer format. */
    enum ks_status (*read_all)(struct ks_sink *sink, struct ks_arena *arena,
                               struct ks_positions *out, struct ks_error *error);

    /* Takes the partitions over: stores those not yet stored as given, raises each owner epoch,
     * waits out or ends any earlier owner's transaction, and rewrites `positions` as stored. A
     * row takes the given identities and note if it still has the given offset and owner epoch. */
    enum ks_status (*claim)(struct ks_sink *sink, struct ks_arena *arena,
                            struct ks_positions *positions, struct ks_error *error);

    /* Overwrites the positions, identities and notes included, and fences their owners. */
    enum ks_status (*move)(struct ks_sink *sink, const struct ks_positions *positions,
                           struct ks_error *error);
};

/* A table to describe, and where to put the description. */
struct ks_table_request {
    const char *schema, *name;
    struct ks_arena *arena;
    const struct ks_live_table *live; /* NULL when there is no such table */
};

/* All but `longest_name` and `describe` are only for a sink that `has_tables`. */
struct ks_table_ops {
    size_t longest_name; /* in bytes */

    /* Sets *out, to NULL when there is no such table. */
    enum ks_status (*describe)(struct ks_sink *sink, const char *schema, const char *name,
                               struct ks_arena *arena, const struct ks_live_table **out,
                               struct ks_error *error);

    /* The same for several, in as few round trips as it can. One failure is that of all. */
    enum ks_status (*describe_all)(struct ks_sink *sink, struct ks_table_request *requests,
                                   size_t count, struct ks_error *error);

    /* Letter case does not count, as it would not in SQL without quotes. */
    enum ks_status (*has_schema)(struct ks_sink *sink, const char *schema, bool *out,
                                 struct ks_error *error);

    /* Creates the table, or adds columns and drops NOT NULL, as far as is still needed once no
     * other copy is doing the same. Sets *created unless another has. */
    enum ks_status (*create)(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, bool *created, struct ks_error *error);
    enum ks_status (*evolve)(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, struct ks_error *error);
};

struct ks_sink_capabilities {
    /* What messages call a place that rows go to: "table", "topic". */
    const char *noun;

    /* The option that names such a place, if the name may hold variables and ${topic}. */
    const char *name_option;

    bool has_columns;     /* rows must fit what `tables` describes */
    bool has_tables;      /* they outlast the program, so can be created, altered and dropped */
    bool replaces_rows;   /* a row overwrites any earlier one with the same `row_key` */
    bool stores_offsets;  /* with its rows, through `offsets` */
    bool commits_offsets; /* the group's, in the transaction of its rows: see `join` */
    bool dates_rows;      /* `holds_since` can tell when it was last written to */
    bool calls_handler;   /* the user's C functions, which `adopt` gives it */
};

/* Those of every SQL database. */
#define KS_SQL_CAPABILITIES                                                                    \
    {                                                                                          \
        .noun = "table", .name_option = "sink.table", .has_columns = true, .has_tables = true, \
        .replaces_rows = true, .stores_offsets = true                                          \
    }

enum {
    KS_MOST_SHARES = 16 /* of a batch; a power of two */
};

struct ks_sink_kind {
    const char *name;
    struct ks_sink_capabilities capabilities;
    size_t cache; /* bytes that all its workers together keep between batches */

    /* Does no I/O. Reads sink.* and errors.* from the settings, which outlive it. */
    struct ks_sink *(*open)(const struct ks_setting *settings, const char *group);
    void (*close)(struct ks_sink *sink);

    /* With `calls_handler`: called after `open`. */
    void (*adopt)(struct ks_sink *sink, const struct ks_handler *handler);

    /* Optional, for --version: the client libraries that only this sink links. */
    void (*print_libraries)(void);

    /* Connects afresh. Needed first, and after KS_OUTAGE. */
    enum ks_status (*connect)(struct ks_sink *sink, struct ks_error *error);

    /* Writes rows, dead letters and offsets, all or nothing; after KS_OUTAGE, either. */
    enum ks_status (*write)(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error);

    /* Optional, with `cancel`; does no I/O. If each row went to the share that has its number,
     * could other sinks of this kind write those at the same time, with the same result as the
     * whole? */
    bool (*can_share)(struct ks_sink *sink, const struct ks_batch *batch,
                      const uint8_t *share_of_row);

    /* With `can_share`. Returns once the server itself has answered, and is no wait to report. */
    enum ks_status (*ping)(struct ks_sink *sink, struct ks_error *error);

    /* Optional, and the one call for another thread: asks a `write` to end in KS_OUTAGE. */
    void (*cancel)(struct ks_sink *sink);

    /* Optional; does no I/O. Can such rows go in a load, and is the target far enough for one? */
    bool (*can_load)(struct ks_sink *sink, const struct ks_target *target);

    /* With `can_load`. Sends a batch of such rows, after those of the batches before it. A batch
     * without rows then commits them all, with its offsets; no other call but `cancel` may come
     * first. A failure undoes them all, and is KS_STALE if `write` is needed to find the cause. */
    enum ks_status (*load)(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error);

    /* The group's next `limit` dead letters in errors.table, in the order that they were refused.
     * `after` is the last of the page before, or NULL. With `has_tables`. */
    enum ks_status (*dead_letters)(struct ks_sink *sink, struct ks_arena *arena,
                                   const struct ks_message *after, int limit,
                                   struct ks_messages *out, struct ks_error *error);

    /* Reads a row's wire bytes back as a JSON object, unless `json` gets overlong. Needs no open
     * sink. */
    void (*print_row)(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                      struct ks_buffer *json);

    /* With `replaces_rows`: the wire bytes that say which one. Needs no open sink. */
    struct ks_cursor (*row_key)(const struct ks_write *write, const ks_u8 *bytes);

    /* With `has_tables`: the wire bytes of one value; none for NULL. Needs no open sink. */
    struct ks_cursor (*row_cell)(const ks_u8 *bytes, int cell);

    /* With `commits_offsets`: called whenever the worker takes partitions over,
     * with the first of them or NULL. The sink has to destroy `member`. */
    enum ks_status (*join)(struct ks_sink *sink, const struct ks_position *first,
                           struct rd_kafka_consumer_group_metadata_s *member,
                           struct ks_error *error);

    /* With `dates_rows`: does a destination whose name matches hold a row from `time` on? */
    enum ks_status (*holds_since)(struct ks_sink *sink, const char *pattern, int64_t time,
                                  bool *found, struct ks_error *error);

    const struct ks_offset_ops *offsets;     /* with `stores_offsets` */
    const struct ks_table_ops *tables;       /* with `has_columns` */
    const struct ks_snapshot_ops *snapshots; /* with `has_tables` */
};
