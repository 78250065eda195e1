/* Creates and evolves tables, the user's and kspec's own, one copy of the program at a time. */
#include <inttypes.h>

#include "runtime/targets/postgres/ddl.h"
#include "runtime/targets/postgres/describe.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/sql.h"

/* The advisory lock: "kspc", and what it is for. */
enum {
    LOCK_CLASS = 0x6b737063,
    LOCK_DDL = 1
};

/* Opens a transaction in which no other copy runs DDL, and returns the table as it is by then. */
static const struct ks_live_table *take_turn(struct ks_pg_link *link, const char *schema,
                                             const char *name)
{
    ks_pg_begin(link);
    /* An ALTER TABLE that waits keeps every reader waiting behind it: better to try again. */
    ks_pg_do(link, "SET LOCAL lock_timeout = '5s'");
    ks_pg_do(link, "SET LOCAL idle_in_transaction_session_timeout = '30s'");
    ks_pg_do(link, "SELECT pg_advisory_xact_lock(%d, %d)", LOCK_CLASS, LOCK_DDL);
    return ks_pg_describe(link, schema, name, &link->arena);
}

/* `ddl` may be NULL. */
static void run_ddl(struct ks_pg_link *link, const char *ddl, const char *name)
{
    if (!ddl || link->status)
        return;
    if (!ks_pg_query(link, "%s", ddl) && link->status == KS_FAULT)
        ks_fail(link->error, KS_FAULT,
                "%s, in the DDL for table \"%s\", which `kspec plan --sql` prints",
                link->error->text, name);
}

static void check_columns(struct ks_pg_link *link, const struct ks_table *plan)
{
    for (int i = 0; i < plan->column_count; i++)
        ks_pg_check_name(link, "column", plan->columns[i].name);
}

static enum ks_status describe(struct ks_sink *sink, const char *schema, const char *name,
                               struct ks_arena *arena, const struct ks_live_table **out,
                               struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    *out = ks_pg_describe(&sink->link, schema, name, arena);
    return ks_pg_end(&sink->link);
}

static enum ks_status has_schema(struct ks_sink *sink, const char *schema, bool *out,
                                 struct ks_error *error)
{
    ks_pg_start(&sink->link, error);
    *out = PQntuples(ks_pg_query(&sink->link,
                                 "SELECT FROM pg_namespace WHERE lower(nspname) = lower(%s)",
                                 ks_pg_literal(&sink->link.arena, schema)));
    return ks_pg_end(&sink->link);
}

static enum ks_status create(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, bool *created, struct ks_error *error)
{
    struct ks_pg_link *link = &sink->link;
    ks_pg_start(link, error);
    check_columns(link, plan);
    struct ks_strings ddl = ks_pg_create_table(&link->arena, schema, name, plan);
    *created = !take_turn(link, schema, name);
    if (*created)
        ks_each(statement, &ddl)
            run_ddl(link, *statement, name);
    ks_pg_commit(link);
    return ks_pg_end(link);
}

static enum ks_status evolve(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, struct ks_error *error)
{
    struct ks_pg_link *link = &sink->link;
    ks_pg_start(link, error);
    check_columns(link, plan);
    const struct ks_live_table *live = take_turn(link, schema, name);
    if (live)
        run_ddl(link, ks_pg_alter_table(&link->arena, live->schema, name, plan, live), name);
    ks_pg_commit(link);
    return ks_pg_end(link);
}

const struct ks_table_ops ks_pg_table_ops = {
    .longest_name = KS_PG_LONGEST_NAME,
    .describe = describe,
    .has_schema = has_schema,
    .create = create,
    .evolve = evolve,
};

/* Looks first, because even CREATE TABLE IF NOT EXISTS takes the right to create tables. */
bool ks_pg_own_table(struct ks_sink *sink, const char *name, const char *ddl)
{
    struct ks_pg_link *link = &sink->link;
    const struct ks_live_table *live = ks_pg_describe(link, sink->own_schema, name, &link->arena);
    if (!live && ddl) {
        live = take_turn(link, sink->own_schema, name);
        if (!live)
            run_ddl(link, ddl, name);
        ks_pg_commit(link);
    }
    if (live && !ks_live_column(live, "format_version"))
        ks_pg_fail(link, KS_FAULT,
                   "table \"%s\" is not kspec's own: it has no column format_version. "
                   "`kspec plan --sql` prints the right one",
                   name);
    return (live || ddl) && !link->status;
}

void ks_pg_check_format(struct ks_pg_link *link, const char *table, int64_t found, int known)
{
    if (found < 1 || found > known)
        ks_pg_fail(link, KS_FAULT,
                   "table \"%s\" has a row in format %" PRId64 ", and this kspec knows only "
                   "those up to %d: use the version that wrote it",
                   table, found, known);
}
