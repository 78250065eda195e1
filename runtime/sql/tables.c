/* Describes, creates and evolves tables, the user's and kspec's own.
 *
 * Several copies of a program may want the same DDL at once. Where the driver has a lock, they take
 * turns, and each looks at the table again once it holds that. Elsewhere they race: the loser's
 * statement fails, and it then finds that less is left to do. */
#include <string.h>

#include "runtime/sql/ddl.h"
#include "runtime/sql/session.h"

/* A table as it is wanted: created by `creation` if there is one, or else evolved to `plan`. */
struct wish {
    const char *schema, *name;
    struct ks_strings creation;
    const struct ks_table *plan;
};

/* A server may cut a long name without a word. */
static void check_name(struct ks_sink *sink, const char *kind, const char *name)
{
    if (name && !*name)
        ks_sql_fail(sink, KS_FAULT, "the name of a %s is empty", kind);
    if (name && strlen(name) > sink->dialect->longest_name)
        ks_sql_fail(sink, KS_FAULT, "the %s name \"%s\" has %zu bytes, and the limit is %zu", kind,
                    name, strlen(name), sink->dialect->longest_name);
}

static const struct ks_live_table *describe(struct ks_sink *sink, const char *schema,
                                            const char *name, struct ks_arena *arena)
{
    check_name(sink, "schema", schema);
    check_name(sink, "table", name);
    const struct ks_live_table *live = sink->driver->describe(sink, schema, name, arena);
    return sink->status ? NULL : live;
}

static struct ks_strings ddl_still_needed(struct ks_sink *sink, const struct wish *wish)
{
    struct ks_arena *arena = &sink->arena;
    struct ks_strings ddl = {0};
    const struct ks_live_table *live = describe(sink, wish->schema, wish->name, arena);
    if (!live || wish->creation.count)
        return live ? ddl : wish->creation;

    struct ks_sql_changes changes = ks_sql_changes(arena, wish->plan, live);
    if (changes.loosened.count && !sink->dialect->drops_not_null)
        ks_sql_fail(sink, KS_FAULT,
                    "column \"%s\" of table \"%s\" is NOT NULL, which this database cannot drop; "
                    "without sink.evolve, a record that leaves it NULL is a bad record",
                    changes.loosened.items[0]->name, wish->name);
    return ks_sql_alter_table(arena, sink->dialect, live->schema, live->name, wish->plan, live);
}

/* Returns how many of the statements succeeded. */
static size_t run_ddl(struct ks_sink *sink, const struct ks_strings *ddl)
{
    bool autocommit = !sink->dialect->transactional_ddl;
    if (autocommit)
        sink->driver->autocommit(sink, true);
    size_t done = 0;
    ks_each(statement, ddl) {
        sink->driver->execute(sink, *statement);
        done += ks_sql_wait(sink);
    }
    if (autocommit)
        sink->driver->autocommit(sink, false);
    return done;
}

/* Commits, and returns whether this copy was the one to change the table. */
static bool change_table(struct ks_sink *sink, const struct wish *wish)
{
    if (sink->driver->lock_ddl)
        sink->driver->lock_ddl(sink);
    struct ks_strings ddl = ddl_still_needed(sink, wish);
    while (ddl.count && !sink->status) {
        size_t done = run_ddl(sink, &ddl);
        if (sink->status != KS_FAULT && sink->status != KS_REFUSED)
            break;
        const char *failed = ddl.items[0], *why = ks_strdup(&sink->arena, sink->error->text);
        sink->status = KS_OK;
        sink->driver->roll_back(sink);
        if (!done && !sink->driver->lock_ddl)
            ddl = ddl_still_needed(sink, wish);
        if (!sink->status && ddl.count && strcmp(ddl.items[0], failed) == 0)
            sink->status =
                ks_fail(sink->error, KS_FAULT,
                        "%s, in the DDL for table \"%s\", which `kspec plan --sql` prints", why,
                        wish->name);
    }
    sink->driver->commit(sink);
    return ddl.count;
}

enum ks_status ks_sql_describe(struct ks_sink *sink, const char *schema, const char *name,
                               struct ks_arena *arena, const struct ks_live_table **out,
                               struct ks_error *error)
{
    ks_sql_start(sink, error);
    *out = describe(sink, schema, name, arena);
    return ks_sql_end(sink);
}

enum ks_status ks_sql_describe_all(struct ks_sink *sink, struct ks_table_request *requests,
                                   size_t count, struct ks_error *error)
{
    ks_sql_start(sink, error);
    for (struct ks_table_request *each = requests; each < requests + count; each++) {
        check_name(sink, "schema", each->schema);
        check_name(sink, "table", each->name);
        if (!sink->driver->describe_all && !sink->status)
            each->live = sink->driver->describe(sink, each->schema, each->name, each->arena);
    }
    if (sink->driver->describe_all && count)
        sink->driver->describe_all(sink, requests, count);
    return ks_sql_end(sink);
}

enum ks_status ks_sql_has_schema(struct ks_sink *sink, const char *schema, bool *out,
                                 struct ks_error *error)
{
    ks_sql_start(sink, error);
    *out = sink->driver->has_schema(sink, schema);
    return ks_sql_end(sink);
}

static void start_changing(struct ks_sink *sink, const struct ks_table *plan,
                           struct ks_error *error)
{
    ks_sql_start(sink, error);
    for (int i = 0; i < plan->column_count; i++)
        check_name(sink, "column", plan->columns[i].name);
}

enum ks_status ks_sql_create(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, bool *created, struct ks_error *error)
{
    start_changing(sink, plan, error);
    struct ks_strings ddl =
        sink->dialect->create_table(&sink->arena, sink->dialect, schema, name, plan);
    *created = change_table(sink, &(struct wish){schema, name, .creation = ddl});
    return ks_sql_end(sink);
}

enum ks_status ks_sql_evolve(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, struct ks_error *error)
{
    start_changing(sink, plan, error);
    change_table(sink, &(struct wish){schema, name, .plan = plan});
    return ks_sql_end(sink);
}

/* Looks first, because even CREATE TABLE IF NOT EXISTS takes the right to create tables. */
bool ks_sql_own_table(struct ks_sink *sink, const char *name, const char *ddl)
{
    const char *format_column = sink->dialect->store->format_column;
    struct wish wish = {sink->own_schema, name, .creation = {.items = &ddl, .count = 1}};
    const struct ks_live_table *live = describe(sink, wish.schema, name, &sink->arena);
    if (!live && ddl && !change_table(sink, &wish))
        live = describe(sink, wish.schema, name, &sink->arena);
    if (live && !ks_live_column(live, format_column))
        ks_sql_fail(sink, KS_FAULT,
                    "table \"%s\" is not kspec's own: it has no column %s. "
                    "`kspec plan --sql` prints the right one",
                    name, format_column);
    return (live || ddl) && !sink->status;
}
