/* The ODBC sink's state, and the parts of ks_oracle_sink and ks_netezza_sink. */
#pragma once

#include "runtime/sink/sink.h"
#include "runtime/targets/odbc/ddl.h"
#include "runtime/targets/odbc/link.h"

struct ks_sink {
    const struct ks_odbc_dialect *dialect;
    const struct ks_setting *settings;
    const char *group;
    struct ks_odbc_link link;

    struct ks_arena names;     /* until the next connect */
    const char *own_schema;    /* of kspec's own tables; NULL for the session's */
    const char *letters_table; /* errors.table, or NULL */
    bool has_offsets, has_letters_table;
    int64_t last_letter;
};

/* tables.c */
extern const struct ks_table_ops ks_odbc_table_ops;

/* Fails with KS_STALE unless the table's columns are still these. */
void ks_odbc_guard(struct ks_odbc_link *link, const struct ks_live_table *known);

/* Is this table of kspec's own there? If it is not and `plan` is given, creates it and commits. */
bool ks_odbc_own_table(struct ks_sink *sink, const char *name, const struct ks_table *plan);

/* Fails unless a row of such a table is in the format that this version knows. */
void ks_odbc_check_format(struct ks_odbc_link *link, const char *table, int64_t found, int known);

/* offsets.c */
extern const struct ks_offset_ops ks_odbc_offset_ops;

/* The batch's compare-and-set, which fails with KS_FENCED. */
void ks_odbc_advance(struct ks_sink *sink, const struct ks_batch *batch);

/* letters.c. The table is made ready outside the transaction that writes to it. */
void ks_odbc_prepare_letters(struct ks_sink *sink);
void ks_odbc_write_letters(struct ks_sink *sink, const struct ks_batch *batch);
void ks_odbc_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch);
enum ks_status ks_odbc_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                    const struct ks_message *after, int limit,
                                    struct ks_messages *out, struct ks_error *error);

/* write.c */
enum ks_status ks_odbc_write(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error);
