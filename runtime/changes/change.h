/* What one of Debezium's records says about its place among the source's changes. */
#pragma once

#include "runtime/changes/progress.h"
#include "runtime/registry/framing.h"

enum ks_change_kind {
    KS_CHANGE_NONE, /* a BEGIN, or no record at all */
    KS_CHANGE_TOMBSTONE,
    KS_CHANGE_OTHER,    /* a malformed record, or a message that changes no row */
    KS_CHANGE_UNPLACED, /* a flattened row, or an event without a position that can be read */
    KS_CHANGE_SNAPSHOT,
    KS_CHANGE_EVENT,
    KS_CHANGE_END,
};

/* One of a transaction's tables, from its END. */
struct ks_table_count {
    const char *name;
    uint64_t table;
    uint32_t events;
};

struct ks_change {
    enum ks_change_kind kind : 8;
    bool is_delete, is_truncate;
    bool is_keyless; /* a row's event that has neither a key nor a number to be known by */
    bool is_incremental, starts_snapshot, starts_table, ends_snapshot;
    bool is_binlog;  /* where a truncate is DDL, which no END counts */
    uint32_t server; /* a hash of the connector's name */
    uint32_t
        snapshot; /* of a row that is not incremental: a hash, never 0, of where it was taken */

    struct ks_source_position at;
    uint64_t transaction; /* a hash of what all its records share */

    /* A hash of the table's name, for such a row and for an event that an END counts; and the
     * latter's number in that table. */
    uint64_t table;
    uint32_t table_number;

    /* Of an END. */
    uint32_t table_count;
    const struct ks_table_count *tables;
    const char *id;
};

/* One for each topic. Zeroed but for the first two members, it is ready. */
struct ks_change_reader {
    struct ks_framing *framing; /* may be shared */
    const char *topic;

    struct ks_schema_cache schemas;
    struct ks_map layouts; /* by schema */
    const struct ks_schema *last_schema;
    const void *last_layout;
    struct ks_arena arena;
};

/* How events are read and placed. */
struct ks_change_format {
    enum {
        KS_CHANGES_IN_JSON,
        KS_CHANGES_IN_AVRO,
        KS_CHANGES_IN_PROTOBUF,
    } encoding;
    const struct ks_schema *file; /* the spec's own schema, or NULL */
    bool by_transactions;         /* positions have to compare with those of ENDs */
};

/* These fail only if the registry does. What an END points at is in `arena`. */
enum ks_status ks_read_change(struct ks_change_reader *reader,
                              const struct ks_change_format *format,
                              const struct ks_message *message, struct ks_change *out,
                              struct ks_error *error);
enum ks_status ks_read_boundary(struct ks_change_reader *reader,
                                const struct ks_change_format *format,
                                const struct ks_message *message, struct ks_arena *arena,
                                struct ks_change *out, struct ks_error *error);

void ks_change_reader_close(struct ks_change_reader *reader);
