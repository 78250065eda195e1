/* One connection, and the parts of the driver.
 *
 * A file has one writer at a time, so a transaction takes the write lock when it begins, and then
 * never waits again. What only reads needs no transaction, and changes nothing: until the first
 * write, a missing file is a database without tables. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>

#include "runtime/sql/session.h"
#include "runtime/targets/sqlite/dml.h"

enum {
    KS_SQLITE_CACHE_KIB = 4096, /* for all workers together */
    KS_SQLITE_LONG_LOG = 16384, /* pages */
};

struct ks_sql_link {
    const char *path;
    bool may_create;
    int cache_kib;

    sqlite3 *db;      /* NULL while there is no file */
    bool is_writable; /* it has been set up for that */
    bool in_transaction;
    bool is_followed; /* by another that will sync the log, so this one need not */

    atomic_bool is_cancelled;
    int64_t waiting_since; /* for a lock */
    int64_t patience;      /* in milliseconds; 0 for the usual */

    int log_pages; /* in the write-ahead log, after the last commit */
    pthread_t copier;
    bool has_copier;

    /* Of the transaction: by their text, and as a list. */
    struct ks_arena statement_arena;
    struct ks_map prepared;
    KS_LIST(sqlite3_stmt *) statements;
    size_t statement_bytes; /* that SQLite takes for them */

    sqlite3_stmt *query; /* the last that `run` ran */
    bool has_row;        /* which has not been fetched yet */

    /* The schema texts that the guard has found unchanged, at this version of the schema. */
    struct ks_map guarded;
    int64_t schema_version;

    struct ks_sql_refusal refusal;
};

extern const struct ks_sql_driver ks_sqlite_driver;
extern const struct ks_sql_reader ks_sqlite_reader;
extern const struct ks_sink_kind ks_sqlite_sink;

#define KS_SQLITE_PART(part) extern __typeof__(*ks_sqlite_driver.part) ks_sqlite_##part
KS_SQLITE_PART(connect);
KS_SQLITE_PART(close);
KS_SQLITE_PART(commit);
KS_SQLITE_PART(roll_back);
KS_SQLITE_PART(execute);
KS_SQLITE_PART(run);
KS_SQLITE_PART(fetch);
KS_SQLITE_PART(field);
KS_SQLITE_PART(check_deferred);
KS_SQLITE_PART(send);
KS_SQLITE_PART(insert);
KS_SQLITE_PART(describe);
KS_SQLITE_PART(guard);

/* file.c */

/* Opens the file if it is there by now, and returns whether it is open. */
bool ks_sqlite_find_file(struct ks_sink *sink);

/* Takes the write lock, unless the transaction has it. */
void ks_sqlite_begin(struct ks_sink *sink, bool is_followed);

/* Why this process could not write to the file or create it, or NULL. */
const char *ks_sqlite_why_unwritable(struct ks_sink *sink, struct ks_arena *arena);

/* checkpoint.c */

/* After a commit. It may leave a thread at work, which the second waits for. */
void ks_sqlite_checkpoint(struct ks_sql_link *link);
void ks_sqlite_await_checkpoint(struct ks_sql_link *link);

/* statement.c */

/* Runs a statement, for ks_sql_fetch. Each further argument is text for a parameter. */
#define ks_sqlite_query(sink, sql, ...)                         \
    ks_sqlite_run((sink), (sql), (const char *[]){__VA_ARGS__}, \
                  KS_COUNT(((const char *[]){__VA_ARGS__})))

/* NULL after a failure. It lasts until ks_sqlite_forget_statements. */
sqlite3_stmt *ks_sqlite_prepared(struct ks_sink *sink, const char *sql);
void ks_sqlite_forget_statements(struct ks_sql_link *link);

/* Fails unless the result is a success, which it returns. */
bool ks_sqlite_check(struct ks_sink *sink, int result);

/* Fails with KS_REFUSED. */
void ks_sqlite_refuse(struct ks_sink *sink, const char *why, bool by_foreign_key);
