/* The file: opening it, its write lock, and its write-ahead log. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/codecs/decimal.h"
#include "runtime/targets/sqlite/link.h"
#include "runtime/targets/sqlite/path.h"

enum {
    USUAL_PATIENCE = 30000,       /* for a lock, in milliseconds */
    STEPS_BETWEEN_LOOKS = 100000, /* at whether a statement is cancelled */
    LEAST_CACHE_KIB = 128,
};

/* SQLite's own handler sleeps ever longer, and so would seldom get in between a rival's batches. */
static int keep_waiting(void *context, int tries)
{
    struct ks_sink *sink = context;
    struct ks_sql_link *link = sink->link;
    if (!tries) {
        link->waiting_since = ks_now_millis();
        ks_log(KS_DEBUG, "%s is busy", sink->name);
    }
    int64_t waited = ks_now_millis() - link->waiting_since;
    if (link->is_cancelled || waited >= (link->patience ? link->patience : USUAL_PATIENCE))
        return false;
    usleep(waited < 1000 ? 1000 : 5000);
    return true;
}

static int is_cancelled(void *link)
{
    return ((struct ks_sql_link *)link)->is_cancelled;
}

static int note_log_size(void *link, sqlite3 *db, const char *schema, int pages)
{
    (void)db, (void)schema;
    ((struct ks_sql_link *)link)->log_pages = pages;
    return SQLITE_OK;
}

/* Other text comes after all numbers. */
static int compare_decimals(void *unused, int a_size, const void *a, int b_size, const void *b)
{
    struct ks_decimal x, y;
    bool a_is_other = ks_decimal_parse(a, (size_t)a_size, &x);
    bool b_is_other = ks_decimal_parse(b, (size_t)b_size, &y);
    (void)unused;
    if (!a_is_other || !b_is_other)
        return a_is_other || b_is_other ? a_is_other - b_is_other : ks_decimal_compare(&x, &y);
    int order = memcmp(a, b, (size_t)MIN(a_size, b_size));
    return order ? order : a_size - b_size;
}

/* The statistics would cost a lock for each allocation. */
static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_initialize();
}

static bool answers(struct ks_sink *sink, const char *pragma, const char *expected)
{
    ks_sqlite_run(sink, pragma, NULL, 0);
    const char *answer = ks_sql_fetch(sink) ? ks_sql_next_text(sink, &sink->arena) : NULL;
    ks_sql_fetch(sink);
    return answer && strcmp(answer, expected) == 0;
}

static void open_file(struct ks_sink *sink, int flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct ks_sql_link *link = sink->link;
    pthread_once(&once, configure_library);
    flags |= SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
    if (!ks_sqlite_check(sink, sqlite3_open_v2(link->path, &link->db, flags, NULL)))
        return;
    sqlite3_busy_handler(link->db, keep_waiting, sink);
    sqlite3_progress_handler(link->db, STEPS_BETWEEN_LOOKS, is_cancelled, link);
    sqlite3_wal_hook(link->db, note_log_size, link);
    sqlite3_create_collation(link->db, KS_SQLITE_BY_VALUE, SQLITE_UTF8, NULL, compare_decimals);
    ks_sqlite_execute(sink, ks_format(&sink->arena,
                                      "PRAGMA foreign_keys = ON;"
                                      "PRAGMA cache_size = -%d; PRAGMA journal_size_limit = %d",
                                      link->cache_kib, KS_SQLITE_LONG_LOG * 4096));
    /* Its conversion replaces some characters. */
    if (!answers(sink, "PRAGMA encoding", "UTF-8"))
        ks_sql_fail(sink, KS_FAULT, "its text is UTF-16, and kspec writes only UTF-8");
}

bool ks_sqlite_find_file(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    struct stat file;
    if (sink->status || link->db)
        return !sink->status;
    if (stat(link->path, &file) == 0) {
        if (S_ISREG(file.st_mode))
            open_file(sink, 0);
        else
            ks_sql_fail(sink, KS_DENIED, "it is a %s", S_ISDIR(file.st_mode) ? "folder" : "device");
    } else if (errno != ENOENT) {
        ks_sql_fail(sink, KS_DENIED, "%s", strerror(errno));
    } else if (!link->may_create) {
        ks_sql_fail(sink, KS_DENIED, "there is no such file; with sink.create, kspec makes it");
    }
    return link->db && !sink->status;
}

static const char *folder_of(struct ks_arena *arena, const char *path)
{
    return dirname(ks_strdup(arena, path));
}

/* Messages have the whole path, which shows a relative one that has gone astray. */
static void locate(struct ks_sink *sink, const char *path)
{
    const char *folder = folder_of(&sink->arena, path), *name = strrchr(path, '/');
    char whole[PATH_MAX];
    const char *why = realpath(folder, whole) ? NULL : strerror(errno);
    sink->link->path =
        why ? ks_strdup(&sink->names, path)
            : ks_format(&sink->names, "%s/%s", whole[1] ? whole : "", name ? name + 1 : path);
    snprintf(sink->name, sizeof sink->name, "SQLite at %s", sink->link->path);
    if (why)
        ks_sql_fail(sink, KS_DENIED, "folder %s: %s", folder, why);
}

void ks_sqlite_connect(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    struct ks_settings reader = {
        .list = sink->settings, .arena = &sink->arena, .error = sink->error};
    ks_sqlite_close(sink);
    const char *path = ks_setting_text(&reader, "sink.url");
    link->may_create = ks_setting_flag(&reader, "sink.create");
    int64_t workers = ks_setting_number(&reader, "runtime.workers");
    link->cache_kib = (int)MAX(KS_SQLITE_CACHE_KIB / MAX(workers, 1), LEAST_CACHE_KIB);
    const char *mistake = reader.status ? NULL : ks_sqlite_path_mistake(path);
    sink->status = mistake ? ks_fail(sink->error, KS_FAULT, "sink.url %s", mistake) : reader.status;
    if (sink->status)
        return;
    locate(sink, ks_setting_locate(&reader, "sink.url", path));
    /* Nothing can cancel a wait here, so a busy file is left for the next operation to open. */
    link->patience = 1;
    if (!ks_sqlite_find_file(sink) && sink->status == KS_OUTAGE) {
        ks_sqlite_close(sink);
        sink->status = KS_OK;
    }
    link->patience = 0;
}

void ks_sqlite_close(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    ks_sqlite_forget_statements(link);
    ks_sqlite_await_checkpoint(link);
    ks_map_free(&link->guarded);
    link->guarded = (struct ks_map){0};
    link->is_cancelled = link->is_writable = link->in_transaction = false;
    sqlite3_close(link->db);
    link->db = NULL;
}

const char *ks_sqlite_why_unwritable(struct ks_sink *sink, struct ks_arena *arena)
{
    const struct ks_sql_link *link = sink->link;
    const char *path = link->db ? sqlite3_db_filename(link->db, "main") : link->path;
    const char *log = ks_format(arena, "%s-wal", path);
    const char *needed[][2] = {
        {path, "the file"},
        {access(log, F_OK) ? folder_of(arena, path) : log, "its folder, or the -wal file there"},
    };
    for (size_t i = 0; i < KS_COUNT(needed); i++)
        if (access(needed[i][0], W_OK) && errno != ENOENT)
            return ks_format(arena, "cannot write to %s: %s", needed[i][1], strerror(errno));
    return NULL;
}

/* SQLite does not wait for this lock, lest two connections that both want it wait for ever. */
static void switch_to_log(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    int tries = 0;
    sqlite3_busy_handler(link->db, NULL, NULL);
    while (sqlite3_exec(link->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) == SQLITE_BUSY &&
           keep_waiting(sink, tries))
        tries++;
    ks_sqlite_check(sink, sqlite3_errcode(link->db));
    sqlite3_busy_handler(link->db, keep_waiting, sink);
    if (!answers(sink, "PRAGMA journal_mode", "wal"))
        ks_sql_fail(sink, KS_FAULT, "its file system cannot have a write-ahead log");
}

/* A savepoint keeps the pages that it may have to restore in a temporary file. Beside the database
 * is the one place that is sure to take it, and not to be memory. */
static void make_writable(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    const char *why = ks_sqlite_why_unwritable(sink, &sink->arena);
    if (why)
        ks_sql_fail(sink, KS_DENIED, "%s", why);
    if (!ks_sqlite_find_file(sink) && !sink->status) {
        open_file(sink, SQLITE_OPEN_CREATE);
        if (!sink->status)
            ks_log(KS_INFO, "created the file %s", link->path);
    }
    if (sink->status)
        return;
    switch_to_log(sink);
    const char *folder = folder_of(&sink->arena, link->path);
    if (!getenv("SQLITE_TMPDIR") && !access(folder, W_OK))
        ks_sqlite_execute(sink, ks_format(&sink->arena, "PRAGMA temp_store_directory = %s",
                                          ks_sql_quoted(&sink->arena, sink->dialect, folder)));
    link->is_writable = !sink->status;
}

/* SQLite would go on writing to a file that nobody can open any more. */
static void check_in_place(struct ks_sink *sink)
{
    int has_moved = 0;
    sqlite3_file_control(sink->link->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved)
        ks_sql_fail(sink, KS_OUTAGE, "the file has been deleted or replaced");
}

void ks_sqlite_begin(struct ks_sink *sink, bool is_followed)
{
    struct ks_sql_link *link = sink->link;
    if (sink->status || link->in_transaction)
        return;
    link->patience = sink->patience * 1000L;
    if (!link->is_writable)
        make_writable(sink);
    link->is_followed = is_followed;
    ks_sqlite_execute(sink,
                      is_followed ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
    ks_sqlite_execute(sink, "BEGIN IMMEDIATE");
    link->patience = 0;
    link->in_transaction = !sink->status;
}

void ks_sqlite_commit(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    ks_sqlite_forget_statements(link);
    if (sink->status || !link->in_transaction)
        return;
    check_in_place(sink);
    ks_sqlite_execute(sink, "COMMIT");
    if (sink->status)
        return;
    link->in_transaction = false;
    ks_sqlite_checkpoint(link);
    link->is_cancelled = false;
}

void ks_sqlite_roll_back(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    ks_sqlite_forget_statements(link);
    link->is_cancelled = link->in_transaction = false;
    if (link->db && !sqlite3_get_autocommit(link->db))
        ks_sqlite_check(sink, sqlite3_exec(link->db, "ROLLBACK", NULL, NULL, NULL));
}
