/* The SQL engine's driver for MySQL and MariaDB, over MariaDB Connector/C. */
#include <inttypes.h>

#include "runtime/base/libraries.h"
#include "runtime/base/log.h"
#include "runtime/sql/independence.h"
#include "runtime/targets/mysql/link.h"

enum {
    LEAST_PATIENCE = 1 /* second, as MySQL has it */
};

static struct ks_sql_refusal blame(struct ks_sink *sink)
{
    return sink->link->refusal;
}

static bool has_schema(struct ks_sink *sink, const char *schema)
{
    ks_mysql_query(sink,
                   "SELECT 1 FROM information_schema.schemata WHERE LOWER(schema_name) = LOWER(%s)",
                   ks_mysql_string(&sink->arena, schema));
    return ks_sql_fetch(sink);
}

static void query_cascades(struct ks_sink *sink, const struct ks_live_table *parent)
{
    ks_mysql_query(sink,
                   "SELECT constraint_schema, table_name"
                   " FROM information_schema.referential_constraints"
                   " WHERE unique_constraint_schema = %s AND referenced_table_name = %s"
                   " AND delete_rule NOT IN ('NO ACTION', 'RESTRICT')",
                   ks_mysql_string(&sink->arena, parent->schema),
                   ks_mysql_string(&sink->arena, parent->name));
}

/* A share must not wait for a row of another, which waits for it to finish. */
static void begin(struct ks_sink *sink, const struct ks_batch *batch)
{
    sink->patience = batch->is_share ? LEAST_PATIENCE : 0;
}

static void note_impatience(struct ks_sink *sink, const struct ks_mysql_request *request)
{
    (void)request;
    sink->turns.is_impatient = sink->link->found;
}

static void turn(struct ks_sink *sink, enum ks_sql_turn turn)
{
    struct ks_arena *arena = &sink->arena;
    if (turn == KS_SQL_BE_PATIENT)
        sink->link->patience = -1;
    if (turn == KS_SQL_BE_PATIENT || sink->status)
        return;
    const char *pipeline =
        ks_format(arena, "%s %s", sink->link->database, sink->group ? sink->group : "");
    const char *take = ks_format(arena, "GET_LOCK('kspec turn %" PRIx64 "', %d)",
                                 ks_hash(pipeline, strlen(pipeline)),
                                 turn == KS_SQL_AWAIT_TURN ? KS_MYSQL_FOREVER : 0);
    ks_mysql_execute(sink, ks_format(arena, "SET innodb_lock_wait_timeout = IF(%s, %d, %d)", take,
                                     KS_MYSQL_FOREVER, LEAST_PATIENCE));
    ks_mysql_queue(sink,
                   ks_format(arena, "SELECT 1 FROM DUAL WHERE @@innodb_lock_wait_timeout = %d",
                             LEAST_PATIENCE),
                   (struct ks_mysql_request){.check = note_impatience});
    sink->link->has_user_lock = true;
}

static bool lost_patience(struct ks_sink *sink)
{
    return sink->link->was_kept_waiting;
}

/* Or one copy might undo another's change to a column, since each repeats its whole definition. */
static void lock_ddl(struct ks_sink *sink)
{
    ks_mysql_query(sink, "SELECT GET_LOCK(LEFT(CONCAT('kspec ', DATABASE()), 64), 5)");
    sink->link->has_user_lock = true;
    if (!ks_sql_fetch(sink) || !ks_sql_next_flag(sink))
        ks_sql_fail(sink, KS_OUTAGE, "another copy is still creating or altering a table");
}

/* DDL commits by itself. While it waits it keeps every reader waiting: better to try again. */
static void autocommit(struct ks_sink *sink, bool on)
{
    enum ks_status status = sink->status;
    if (!on && (status == KS_FAULT || status == KS_REFUSED))
        sink->status = KS_OK;
    ks_mysql_query(sink, "SET lock_wait_timeout = %s", on ? "5" : "DEFAULT");
    sink->status = sink->status ? sink->status : status;
}

/* A quoted name may hold a question mark too. */
static void run(struct ks_sink *sink, const char *sql, const char *const *arguments, size_t count)
{
    struct ks_buffer text = {0};
    const char *const *end = arguments + count;
    for (bool is_quoted = false; *sql; sql++) {
        is_quoted ^= *sql == '`';
        if (is_quoted || *sql != '?' || arguments == end) {
            ks_putc(&text, *sql);
            continue;
        }
        ks_puts(&text, *arguments ? ks_mysql_string(&sink->arena, *arguments) : "NULL");
        arguments++;
    }
    ks_mysql_execute(sink, ks_buffer_finish(&text, &sink->arena));
    ks_mysql_wait(sink);
}

static int64_t changed(struct ks_sink *sink)
{
    return sink->status ? 0 : sink->link->found;
}

const struct ks_sql_driver ks_mysql_driver = {
    .link_size = sizeof(struct ks_sql_link),
    .connect = ks_mysql_connect,
    .close = ks_mysql_close,
    .begin = begin,
    .commit = ks_mysql_commit,
    .roll_back = ks_mysql_roll_back,
    .execute = ks_mysql_execute,
    .send = ks_mysql_send,
    .wait = ks_mysql_wait,
    .fetch = ks_mysql_fetch,
    .field = ks_mysql_field,
    .blame = blame,
    .turn = turn,
    .lost_patience = lost_patience,
    .describe = ks_mysql_describe,
    .has_schema = has_schema,
    .query_cascades = query_cascades,
    .guard = ks_mysql_guard,
    .guard_locks = true,
    .lock_ddl = lock_ddl,
    .explain_wait = ks_mysql_explain_wait,
    .reader = &ks_mysql_reader,
    .autocommit = autocommit,
    .run = run,
    .changed = changed,
    .insert = ks_mysql_insert,
};

/* It takes a second session. Merely closing the first would leave it waiting, with its locks. */
static void cancel(struct ks_sink *sink)
{
    struct ks_error error;
    struct ks_sink *aside = ks_sql_open(sink->dialect, sink->driver, sink->settings, sink->group);
    if (!ks_sql_connect(aside, &error) && strcmp(aside->name, sink->name) == 0)
        ks_mysql_query(aside, "KILL %" PRId64, sink->session_id);
    if (aside->status)
        ks_log(KS_DEBUG, "%s", error.text);
    ks_sql_close(aside);
}

static void print_libraries(void)
{
    ks_print_library("libmariadb", MARIADB_PACKAGE_VERSION);
}

KS_SQL_SINK(ks_mysql_sink, &ks_mysql_dialect, &ks_mysql_driver, KS_MYSQL_LONGEST_NAME,
            .name = "mysql", .print_row = ks_mysql_print_row, .cancel = cancel,
            .can_share = ks_sql_can_share, .print_libraries = print_libraries);
