/* The SQL engine's driver for any database behind unixODBC. */
#include "runtime/targets/odbc/link.h"

void ks_odbc_commit(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    if (sink->status)
        return;
    ks_odbc_close_statement(link);
    ks_odbc_check(link, SQL_HANDLE_DBC, link->connection,
                  link->api.SQLEndTran(SQL_HANDLE_DBC, link->connection, SQL_COMMIT));
}

/* What cannot be rolled back must never be committed, so the connection goes. */
static void roll_back(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    ks_odbc_close_statement(link);
    if (!link->connection ||
        SQL_SUCCEEDED(link->api.SQLEndTran(SQL_HANDLE_DBC, link->connection, SQL_ROLLBACK)))
        return;
    ks_odbc_close(sink);
    ks_sql_fail(sink, KS_OUTAGE, "cannot roll back");
}

static void execute(struct ks_sink *sink, const char *sql)
{
    ks_odbc_run(sink, sql, NULL, 0);
}

/* A driver's status array does not say reliably which row was at fault. */
static struct ks_sql_refusal blame(struct ks_sink *sink)
{
    return (struct ks_sql_refusal){.why = ks_strdup(&sink->arena, sink->error->text),
                                   .is_duplicate = sink->link->met_duplicate,
                                   .by_foreign_key = sink->link->met_foreign_key};
}

static bool has_schema(struct ks_sink *sink, const char *schema)
{
    ks_odbc_ask(sink, sink->link->dialect->schema_query, schema);
    return ks_sql_fetch(sink);
}

static void query_cascades(struct ks_sink *sink, const struct ks_live_table *parent)
{
    if (sink->link->dialect->cascades_query)
        ks_odbc_ask(sink, sink->link->dialect->cascades_query, parent->schema, parent->name);
    else
        ks_odbc_close_statement(sink->link);
}

static void insert(struct ks_sink *sink, const char *table, const struct ks_write *write,
                   struct ks_sql_cell *const *rows, size_t count)
{
    struct ks_odbc_rows kind = {sink->link->dialect, table, .write = write};
    ks_odbc_execute(sink->link, ks_odbc_dml(&sink->arena, &kind).items, rows, count);
}

const struct ks_sql_driver ks_odbc_driver = {
    .link_size = sizeof(struct ks_sql_link),
    .connect = ks_odbc_connect,
    .close = ks_odbc_close,
    .commit = ks_odbc_commit,
    .roll_back = roll_back,
    .execute = execute,
    .send = ks_odbc_send,
    .fetch = ks_odbc_fetch,
    .field = ks_odbc_field,
    .blame = blame,
    .describe = ks_odbc_describe,
    .has_schema = has_schema,
    .query_cascades = query_cascades,
    .guard = ks_odbc_guard,
    .reader = &ks_odbc_reader,
    .autocommit = ks_odbc_autocommit,
    .run = ks_odbc_run,
    .changed = ks_odbc_changed,
    .insert = insert,
};
