/* Copies the write-ahead log into the file, which is mostly waiting for the disk.
 *
 * During a backlog, a thread does that while the next batch is written. But the log starts over
 * only if all of it has been copied when a transaction begins, so now and then the writer copies
 * the last of it itself. A checkpoint that fails loses nothing. */
#include "runtime/targets/sqlite/link.h"

enum {
    FEWEST_PAGES = 1000, /* that are worth a checkpoint */
    MOST_PAGES_BEHIND = KS_SQLITE_LONG_LOG / 2,
    PATIENCE = 250, /* milliseconds */
};

/* A connection finds the log when it first reads. */
static void *copy_aside(void *path)
{
    sqlite3 *db;
    pthread_setname_np(pthread_self(), "kspec-wal");
    if (!sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) &&
        !sqlite3_exec(db, "PRAGMA schema_version", NULL, NULL, NULL))
        sqlite3_wal_checkpoint_v2(db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    sqlite3_close(db);
    return NULL;
}

/* Returns whether a thread is at it, by now. */
static bool hand_over(struct ks_sql_link *link)
{
    void *path = (void *)sqlite3_db_filename(link->db, "main");
    if (!link->has_copier || pthread_tryjoin_np(link->copier, NULL) == 0)
        link->has_copier = pthread_create(&link->copier, NULL, copy_aside, path) == 0;
    return link->has_copier;
}

void ks_sqlite_await_checkpoint(struct ks_sql_link *link)
{
    if (link->has_copier)
        pthread_join(link->copier, NULL);
    link->has_copier = false;
}

/* Writers that take turns never leave the log all copied, so one has to keep the others out. */
void ks_sqlite_checkpoint(struct ks_sql_link *link)
{
    int pages = link->log_pages;
    link->log_pages = 0;
    if (pages < FEWEST_PAGES || (link->is_followed && pages < MOST_PAGES_BEHIND && hand_over(link)))
        return;
    ks_sqlite_await_checkpoint(link);
    int mode = pages < KS_SQLITE_LONG_LOG ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_FULL;
    link->patience = PATIENCE;
    sqlite3_wal_checkpoint_v2(link->db, "main", mode, NULL, NULL);
    link->patience = 0;
}
