/* One connection, and the commands on their way over it.
 *
 * An operation runs from ks_pg_start to ks_pg_end. Its first failure sticks and makes every later
 * call do nothing, so callers read straight through and look at the status once. Nothing is left
 * in the session between operations, which is what PgBouncer's transaction mode needs. */
#pragma once

#include <libpq-fe.h>
#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

struct ks_pg_row;
struct ks_pg_step;
struct ks_pg_statement;

struct ks_pg_command {
    const char *sql;

    /* Any other command tag fails with `otherwise`, and so does a missing table if that is
     * KS_STALE. NULL accepts all tags. */
    const char *tag;
    enum ks_status otherwise;
    const char *complaint;

    /* Set when it carries records, which alone can be refused. A COPY has no statement. */
    const struct ks_pg_step *step;
    const struct ks_pg_statement *statement;
    const struct ks_pg_row *row; /* when it carries just one */

    /* May be NULL. It is given the answer, unless that is a failure. */
    void (*read)(const PGresult *answer, void *context);
    void *context;
};

struct ks_pg_parameters {
    int count;
    const char **values;
    int *sizes, *formats;
};

struct ks_pg_link {
    PGconn *conn;
    char name[512]; /* for messages: host, port and database */
    bool discreet;  /* as struct ks_batch has it */

    struct ks_arena arena; /* emptied when an operation starts */
    enum ks_status status;
    struct ks_error *error;

    KS_LIST(struct ks_pg_command) queue; /* not yet answered */
    size_t sent;                         /* how many of those have been sent */
    const char *parsed;                  /* what the unnamed statement holds in this pipeline */

    PGresult *result;            /* the last answer, or the first failure's */
    struct ks_pg_command failed; /* what that failure answered */
};

/* What is wrong with a URL, as the rest of a sentence, or NULL. Contacts nothing. */
const char *ks_pg_url_mistake(const char *url);

enum ks_status ks_pg_connect(struct ks_pg_link *link, const struct ks_setting *settings,
                             struct ks_error *error);
void ks_pg_disconnect(struct ks_pg_link *link);

void ks_pg_start(struct ks_pg_link *link, struct ks_error *error);

/* Rolls back whatever is still open, and returns the operation's status. */
enum ks_status ks_pg_end(struct ks_pg_link *link);

void ks_pg_fail(struct ks_pg_link *link, enum ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These cost no round trip: the command leaves with the next one. */
void ks_pg_queue(struct ks_pg_link *link, struct ks_pg_command command);
void ks_pg_do(struct ks_pg_link *link, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void ks_pg_begin(struct ks_pg_link *link);

/* Sends without waiting for the answer. With `reuse`, repeating the same `sql` pointer skips
 * parsing, and lets the server settle on a plan that ignores the parameters. */
void ks_pg_send(struct ks_pg_link *link, struct ks_pg_command command,
                const struct ks_pg_parameters *parameters, bool reuse);

/* Sends what is queued, and checks every answer. Returns whether all is well. */
bool ks_pg_wait(struct ks_pg_link *link);

/* The result lasts until the next command. It is NULL after a failure, and so has no rows. */
const PGresult *ks_pg_query(struct ks_pg_link *link, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sent only once everything before it is known to have succeeded. */
void ks_pg_commit(struct ks_pg_link *link);

/* If starting succeeds, the data and ks_pg_copy_end must follow. */
bool ks_pg_copy_start(struct ks_pg_link *link, struct ks_pg_command command);
void ks_pg_copy_data(struct ks_pg_link *link, const void *bytes, size_t size);
void ks_pg_copy_end(struct ks_pg_link *link);
