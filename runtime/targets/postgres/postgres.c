#include "runtime/targets/postgres/postgres.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/libraries.h"
#include "runtime/base/log.h"
#include "runtime/sql/independence.h"
#include "runtime/targets/postgres/blockers.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/print.h"

/* The advisory lock: "kspc", and what it is for. */
enum {
    LOCK_CLASS = 0x6b737063,
    LOCK_DDL = 1
};

/* Whatever the role's default is: a statement must see what was committed while it waited. */
#define BEGIN "BEGIN ISOLATION LEVEL READ COMMITTED"

static void begin(struct ks_sink *sink, const struct ks_batch *batch)
{
    ks_pg_execute(sink, BEGIN);
    if (batch->followed && batch->advances.count)
        ks_pg_execute(sink, "SET LOCAL synchronous_commit = off");
    /* Long arrays make a statement look worth compiling, which it never is. */
    if (batch->rows.count)
        ks_pg_execute(sink, "SET LOCAL jit = off");
}

static void lock_ddl(struct ks_sink *sink)
{
    ks_pg_execute(sink, BEGIN);
    /* An ALTER TABLE that waits keeps every reader waiting behind it: better to try again. */
    ks_pg_execute(sink, "SET LOCAL lock_timeout = '5s'");
    ks_pg_execute(sink, "SET LOCAL idle_in_transaction_session_timeout = '30s'");
    ks_pg_execute(sink, ks_format(&sink->arena, "SELECT pg_advisory_xact_lock(%d, %d)", LOCK_CLASS,
                                  LOCK_DDL));
}

static bool has_schema(struct ks_sink *sink, const char *schema)
{
    ks_pg_query(sink, "SELECT FROM pg_namespace WHERE lower(nspname) = lower(%s)",
                ks_pg_literal(&sink->arena, schema));
    return ks_sql_fetch(sink);
}

static void query_cascades(struct ks_sink *sink, const struct ks_live_table *parent)
{
    ks_pg_query(
        sink,
        "SELECT nspname, relname"
        " FROM (SELECT %" PRId64 "::oid) AS subject (root), pg_constraint"
        " JOIN pg_class AS c ON c.oid = coalesce(pg_partition_root(conrelid)::oid, conrelid)"
        " JOIN pg_namespace AS n ON n.oid = relnamespace"
        " WHERE (confrelid = root OR confrelid IN (SELECT relid FROM pg_partition_tree(root)))"
        " AND confdeltype NOT IN ('a', 'r')",
        ks_pg_table(parent)->oid);
}

static const struct ks_sql_driver driver = {
    .link_size = sizeof(struct ks_sql_link),
    .connect = ks_pg_connect,
    .close = ks_pg_close,
    .begin = begin,
    .commit = ks_pg_commit,
    .roll_back = ks_pg_roll_back,
    .execute = ks_pg_execute,
    .send = ks_pg_send,
    .wait = ks_pg_wait,
    .fetch = ks_pg_fetch,
    .field = ks_pg_next_field,
    .blame = ks_pg_blame,
    .precheck = ks_pg_precheck,
    .ask = ks_pg_ask,
    .word_refusal = ks_pg_word_refusal,
    .turn = ks_pg_turn,
    .lost_patience = ks_pg_lost_patience,
    .describe = ks_pg_describe,
    .describe_all = ks_pg_describe_all,
    .has_schema = has_schema,
    .query_cascades = query_cascades,
    .guard = ks_pg_guard,
    .guard_locks = true,
    .can_load = ks_pg_can_load,
    .start_load = ks_pg_start_load,
    .load = ks_pg_copy_data,
    .end_load = ks_pg_end_load,
    .lock_ddl = lock_ddl,
    .explain_wait = ks_pg_explain_wait,
    .reader = &ks_pg_reader,
};

const struct ks_sql_dialect ks_postgres_dialect = {
    .store = &ks_pg_store,
    .quote = '"',
    .longest_name = KS_PG_LONGEST_NAME,
    .savepoints = true,
    .stacks_savepoints = true,
    .deferrable = true,
    .transactional_ddl = true,
    .drops_not_null = true,
    .enforces_keys = true,
    .on_conflict = true,
    .safe_index_size = 2000, /* a B-tree takes about 2700 */
    .split = ks_pg_split,
    .comparison = ks_pg_comparison,
    .prepare = ks_pg_prepare,
    .explain = ks_pg_explain,
    .create_table = ks_pg_create_table,
    .alter_table = ks_pg_alter_table,
    .add_label = ks_pg_add_label,
};

static void cancel(struct ks_sink *sink)
{
    char why[256];
    if (!PQcancel(sink->link->canceller, why, sizeof why))
        ks_log(KS_DEBUG, "%s", why);
}

static void print_libraries(void)
{
    char version[24];
    snprintf(version, sizeof version, "%d.%d", PQlibVersion() / 10000, PQlibVersion() % 10000);
    ks_print_library("libpq", version);
}

KS_SQL_SINK(ks_postgres_sink, &ks_postgres_dialect, &driver, KS_PG_LONGEST_NAME, .name = "postgres",
            .print_row = ks_pg_print_row, .can_share = ks_sql_can_share, .cancel = cancel,
            .print_libraries = print_libraries);
