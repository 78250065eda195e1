/* Describes, creates and evolves tables, the user's and kspec's own.
 *
 * No lock keeps two copies from running the same DDL, since Oracle commits around each statement.
 * The loser's fails, and it then finds that nothing is left to do. */
#include <inttypes.h>
#include <string.h>

#include "runtime/targets/odbc/odbc.h"

static const char *get_name(struct ks_odbc_link *link, int field, struct ks_arena *arena)
{
    const char *text = ks_odbc_get_text(link, field, arena);
    return text ? text : "";
}

/* NULL when there is no such table. */
static struct ks_live_table *read_columns(struct ks_odbc_link *link, const char *schema,
                                          const char *name, struct ks_arena *arena)
{
    struct ks_live_table table = {.name = ks_strdup(arena, name)};
    ks_odbc_ask(link, link->dialect.columns_query, schema, name);
    while (ks_odbc_fetch(link)) {
        struct ks_live_column *column = ks_push(arena, &table.columns, {0});
        struct ks_odbc_type type;
        table.schema = get_name(link, 1, arena);
        column->name = get_name(link, 2, arena);
        ks_odbc_type_parse(arena, &link->dialect.types, get_name(link, 3, arena), &type);
        column->type = column->base_type = type.name;
        column->not_null = ks_odbc_get_number(link, 4).i;
        column->has_default = ks_odbc_get_number(link, 5).i;
        column->generated = ks_odbc_get_number(link, 6).i;
    }
    return table.columns.count && !link->status ? ks_copy(arena, &table, sizeof table) : NULL;
}

static void read_keys(struct ks_odbc_link *link, struct ks_live_table *table,
                      struct ks_arena *arena)
{
    ks_odbc_ask(link, link->dialect.keys_query, table->schema, table->name);
    struct ks_strings *key = NULL;
    for (const char *last = NULL; ks_odbc_fetch(link);) {
        const char *constraint = get_name(link, 1, &link->arena);
        bool primary = ks_odbc_get_number(link, 2).i;
        const char *name = get_name(link, 3, arena);
        if (!last || strcmp(constraint, last) != 0)
            key = ks_push(arena, &table->unique_keys, {0});
        ks_push(arena, key, name);
        ks_each(column, &table->columns)
            column->primary |= primary && strcmp(column->name, name) == 0;
        last = constraint;
    }
}

static const struct ks_live_table *read_table(struct ks_odbc_link *link, const char *schema,
                                              const char *name, struct ks_arena *arena)
{
    struct ks_live_table *table = read_columns(link, schema, name, arena);
    if (table)
        read_keys(link, table, arena);
    return table;
}

void ks_odbc_guard(struct ks_odbc_link *link, const struct ks_live_table *known)
{
    const struct ks_live_table *now = read_columns(link, known->schema, known->name, &link->arena);
    bool same = now && now->columns.count == known->columns.count;
    for (size_t i = 0; same && i < now->columns.count; i++) {
        const struct ks_live_column *a = &known->columns.items[i], *b = &now->columns.items[i];
        same = !strcmp(a->name, b->name) && !strcmp(a->type, b->type) && a->not_null == b->not_null;
    }
    if (!same)
        ks_odbc_fail(link, KS_STALE, "table \"%s\" has changed", known->name);
}

/* Returns NULL, or why the server would not; the link can then be asked whether that matters. */
static const char *try_ddl(struct ks_odbc_link *link, const char *ddl)
{
    if (link->status)
        return NULL;
    ks_odbc_do(link, ddl);
    ks_odbc_commit(link);
    if (link->status != KS_FAULT && link->status != KS_REFUSED)
        return NULL;
    const char *why = ks_strdup(&link->arena, link->error->text);
    link->status = KS_OK;
    ks_odbc_roll_back(link);
    return why;
}

static void fail_ddl(struct ks_odbc_link *link, const char *why, const char *name)
{
    if (!link->status)
        link->status =
            ks_fail(link->error, KS_FAULT,
                    "%s, in the DDL for table \"%s\", which `kspec plan --sql` prints", why, name);
}

/* Returns whether this copy has. */
static bool create_table(struct ks_odbc_link *link, const char *schema, const char *name,
                         const struct ks_table *plan)
{
    struct ks_strings ddl =
        link->dialect.create_table(&link->arena, &link->dialect, schema, name, plan);
    ks_each(statement, &ddl) {
        const char *why = try_ddl(link, *statement);
        if (!why)
            continue;
        if (statement != ddl.items || !read_columns(link, schema, name, &link->arena))
            fail_ddl(link, why, name);
        return false;
    }
    return true;
}

static enum ks_status describe(struct ks_sink *sink, const char *schema, const char *name,
                               struct ks_arena *arena, const struct ks_live_table **out,
                               struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    *out = read_table(&sink->link, schema, name, arena);
    return ks_odbc_end(&sink->link);
}

static enum ks_status has_schema(struct ks_sink *sink, const char *schema, bool *out,
                                 struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    ks_odbc_ask(&sink->link, sink->link.dialect.schema_query, schema);
    for (*out = false; ks_odbc_fetch(&sink->link);)
        *out = true;
    return ks_odbc_end(&sink->link);
}

static enum ks_status create(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, bool *created, struct ks_error *error)
{
    ks_odbc_start(&sink->link, error);
    *created = create_table(&sink->link, schema, name, plan);
    return ks_odbc_end(&sink->link);
}

/* What is still to be done, or NULL. */
static const char *alteration(struct ks_odbc_link *link, const char *schema, const char *name,
                              const struct ks_table *plan)
{
    const struct ks_live_table *live = read_table(link, schema, name, &link->arena);
    if (!live)
        return NULL;
    struct ks_odbc_changes changes = ks_odbc_changes(&link->arena, plan, live);
    if (changes.loosened.count && !link->dialect.drops_not_null)
        ks_odbc_fail(link, KS_FAULT,
                     "column \"%s\" of table \"%s\" is NOT NULL, which this database cannot drop; "
                     "without sink.evolve, a record that leaves it NULL is a bad record",
                     changes.loosened.items[0]->name, name);
    return link->dialect.alter_table(&link->arena, &link->dialect, plan, live);
}

static enum ks_status evolve(struct ks_sink *sink, const char *schema, const char *name,
                             const struct ks_table *plan, struct ks_error *error)
{
    struct ks_odbc_link *link = &sink->link;
    ks_odbc_start(link, error);
    const char *ddl = alteration(link, schema, name, plan);
    for (const char *why; ddl && (why = try_ddl(link, ddl));) {
        const char *left = alteration(link, schema, name, plan);
        if (left && strcmp(left, ddl) == 0)
            fail_ddl(link, why, name);
        ddl = left;
    }
    return ks_odbc_end(link);
}

const struct ks_table_ops ks_odbc_table_ops = {
    .longest_name = KS_ODBC_LONGEST_NAME,
    .describe = describe,
    .has_schema = has_schema,
    .create = create,
    .evolve = evolve,
};

bool ks_odbc_own_table(struct ks_sink *sink, const char *name, const struct ks_table *plan)
{
    struct ks_odbc_link *link = &sink->link;
    const struct ks_live_table *live = read_columns(link, sink->own_schema, name, &link->arena);
    if (!live && plan)
        create_table(link, sink->own_schema, name, plan);
    if (live && !ks_live_column(live, "FORMAT_VERSION"))
        ks_odbc_fail(link, KS_FAULT,
                     "table \"%s\" is not kspec's own: it has no column FORMAT_VERSION. "
                     "`kspec plan --sql` prints the right one",
                     name);
    return (live || plan) && !link->status;
}

void ks_odbc_check_format(struct ks_odbc_link *link, const char *table, int64_t found, int known)
{
    if (found < 1 || found > known)
        ks_odbc_fail(link, KS_FAULT,
                     "table \"%s\" has a row in format %" PRId64 ", and this kspec knows only "
                     "those up to %d: use the version that wrote it",
                     table, found, known);
}
