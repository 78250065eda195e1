/* One connection, and the commands on their way over it. Nothing is left in the session between
 * operations, which is what PgBouncer's transaction mode needs. */
#pragma once

#include <libpq-fe.h>

#include "runtime/targets/postgres/new_keys.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/sql.h"

struct ks_pg_command {
    const char *sql;

    /* Any other command tag fails with `otherwise`, and so does a missing table if that is
     * KS_STALE. NULL accepts all tags. */
    const char *tag;
    enum ks_status otherwise;
    const char *complaint;

    /* Set when it carries records, which alone can be refused. A COPY has no statement. */
    const struct ks_sql_step *step;
    const struct ks_pg_statement *statement;
    const struct ks_sql_row *row; /* when it carries just one */

    /* May be NULL. It is given the answer, unless that is a failure. */
    void (*read)(const PGresult *answer, void *context);
    void *context;
    bool aside; /* only `read` sees that answer, and the one before can still be fetched */
};

struct ks_pg_parameters {
    int count;
    const char **values;
    int *sizes, *formats;
};

struct ks_sql_link {
    PGconn *conn;
    PGcancel *canceller; /* outlives the connection, which a write may lose */

    KS_LIST(struct ks_pg_command) queue; /* not yet answered */
    size_t sent;                         /* how many of those have been sent */
    size_t copying;                      /* which of them is the COPY under way */
    const char *parsed;                  /* what the unnamed statement holds in this pipeline */
    KS_LIST(const struct ks_live_table *) partitioned; /* that the queue has rows for */

    PGresult *result;            /* the last answer, or the first failure's */
    int fetched;                 /* of its rows */
    struct ks_pg_command failed; /* what that failure answered */

    struct ks_pg_new_keys new_keys;
};

KS_PG_PART(ks_sql_driver, close);
KS_PG_PART(ks_sql_driver, commit);
KS_PG_PART(ks_sql_driver, roll_back);
KS_PG_PART(ks_sql_driver, wait);
KS_PG_PART(ks_sql_driver, fetch);
struct ks_value ks_pg_next_field(struct ks_sink *sink, int index, bool binary,
                                 struct ks_arena *arena);

/* These cost no round trip: the command leaves with the next one. */
void ks_pg_queue(struct ks_sink *sink, struct ks_pg_command command);
void ks_pg_execute(struct ks_sink *sink, const char *sql);

/* Sends without waiting for the answer. With `reuse`, repeating the same `sql` pointer skips
 * parsing, and lets the server settle on a plan that ignores the parameters. */
void ks_pg_pipe(struct ks_sink *sink, struct ks_pg_command command,
                const struct ks_pg_parameters *parameters, bool reuse);

/* Waits for the answer, whose rows can be fetched until the next command. */
void ks_pg_query(struct ks_sink *sink, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What the rows of a binary COPY lie between. */
extern const char ks_pg_copy_header[19], ks_pg_copy_trailer[2];

/* If starting succeeds, the data and ks_pg_copy_end must follow. */
bool ks_pg_copy_start(struct ks_sink *sink, struct ks_pg_command command);
void ks_pg_copy_data(struct ks_sink *sink, const void *bytes, size_t size);
void ks_pg_copy_end(struct ks_sink *sink);
