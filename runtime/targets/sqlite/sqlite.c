/* The SQL engine's driver for SQLite. */
#include <strings.h>

#include "runtime/base/libraries.h"
#include "runtime/targets/sqlite/link.h"

static void enable_triggers(struct ks_sink *sink, bool triggers)
{
    if (!sink->status)
        sqlite3_db_config(sink->link->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, triggers, NULL);
}

static void begin(struct ks_sink *sink, const struct ks_batch *batch)
{
    ks_sqlite_begin(sink, batch->followed && batch->advances.count);
    enable_triggers(sink, true);
}

/* Widening a column takes an UPDATE, which is no news to a trigger. */
static void lock_ddl(struct ks_sink *sink)
{
    ks_sqlite_begin(sink, false);
    enable_triggers(sink, false);
}

static struct ks_sql_refusal blame(struct ks_sink *sink)
{
    return sink->link->refusal;
}

static bool has_schema(struct ks_sink *sink, const char *schema)
{
    (void)sink;
    return strcasecmp(schema, "main") == 0;
}

static void query_cascades(struct ks_sink *sink, const struct ks_live_table *parent)
{
    ks_sqlite_query(sink,
                    "SELECT 'main', t.name"
                    " FROM sqlite_schema AS t, pragma_foreign_key_list(t.name) AS k"
                    " WHERE t.type = 'table' AND k.\"table\" = ? COLLATE NOCASE"
                    " AND on_delete NOT IN ('NO ACTION', 'RESTRICT')",
                    parent->name);
}

static int64_t changed(struct ks_sink *sink)
{
    return sink->status ? 0 : sqlite3_changes64(sink->link->db);
}

const struct ks_sql_driver ks_sqlite_driver = {
    .link_size = sizeof(struct ks_sql_link),
    .connect = ks_sqlite_connect,
    .close = ks_sqlite_close,
    .begin = begin,
    .commit = ks_sqlite_commit,
    .roll_back = ks_sqlite_roll_back,
    .execute = ks_sqlite_execute,
    .send = ks_sqlite_send,
    .fetch = ks_sqlite_fetch,
    .field = ks_sqlite_field,
    .blame = blame,
    .check_deferred = ks_sqlite_check_deferred,
    .describe = ks_sqlite_describe,
    .has_schema = has_schema,
    .query_cascades = query_cascades,
    .guard = ks_sqlite_guard,
    .guard_locks = true,
    .lock_ddl = lock_ddl,
    .reader = &ks_sqlite_reader,
    .run = ks_sqlite_run,
    .changed = changed,
    .insert = ks_sqlite_insert,
};

static void cancel(struct ks_sink *sink)
{
    sink->link->is_cancelled = true;
}

static void print_libraries(void)
{
    ks_print_library("libsqlite3", sqlite3_libversion());
}

KS_SQL_SINK(ks_sqlite_sink, &ks_sqlite_dialect, &ks_sqlite_driver, KS_SQLITE_LONGEST_NAME,
            .name = "sqlite", .cache = (size_t)KS_SQLITE_CACHE_KIB << 10,
            .print_row = ks_sqlite_print_row, .cancel = cancel, .print_libraries = print_libraries);
