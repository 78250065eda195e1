/* The PostgreSQL sink's state, and the parts of ks_postgres_sink. */
#pragma once

#include "runtime/sink/sink.h"
#include "runtime/targets/postgres/link.h"

/* How often records have been refused lately, in rows. */
struct ks_pg_pace {
    size_t clean; /* since the last refusal */
    size_t gap;   /* between refusals, on average */
};

struct ks_sink {
    const struct ks_setting *settings;
    const char *group;
    struct ks_pg_link link;
    PGcancel *canceller; /* outlives the link's connection, which a write may lose */

    struct ks_arena names;     /* until the next connect */
    const char *own_schema;    /* of kspec's own tables; NULL for the search path */
    const char *letters_table; /* errors.table, or NULL */
    bool has_offsets, has_letters_table;

    struct ks_pg_pace pace;
};

/* tables.c */
extern const struct ks_table_ops ks_pg_table_ops;

/* Is this table of kspec's own there? If it is not and `ddl` is given, creates it. */
bool ks_pg_own_table(struct ks_sink *sink, const char *name, const char *ddl);

/* Fails unless a row of such a table is in the format that this version knows. */
void ks_pg_check_format(struct ks_pg_link *link, const char *table, int64_t found, int known);

/* offsets.c */
extern const struct ks_offset_ops ks_pg_offset_ops;

/* Queues the batch's compare-and-set, which fails with KS_FENCED. */
void ks_pg_advance(struct ks_sink *sink, const struct ks_batch *batch);

/* letters.c. The table is made ready outside the transaction that writes to it. */
void ks_pg_prepare_letters(struct ks_sink *sink);
void ks_pg_write_letters(struct ks_sink *sink, const struct ks_batch *batch);

/* replay.c */
enum ks_status ks_pg_read_letters(struct ks_sink *sink, struct ks_arena *arena,
                                  const struct ks_message *after, int limit,
                                  struct ks_messages *out, struct ks_error *error);
void ks_pg_delete_replayed(struct ks_sink *sink, const struct ks_batch *batch);

/* write.c */
enum ks_status ks_pg_write(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error);
