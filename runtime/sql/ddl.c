#include "runtime/sql/ddl.h"

#include "runtime/catalogue/quote.h"

const char *ks_sql_quoted(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                          const char *name)
{
    return ks_sql_quote(arena, name, (const char[]){dialect->quote, 0});
}

const char *ks_sql_qualified(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                             const char *schema, const char *name)
{
    name = ks_sql_quoted(arena, dialect, name);
    return schema ? ks_format(arena, "%s.%s", ks_sql_quoted(arena, dialect, schema), name) : name;
}

struct ks_strings ks_sql_column_names(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const struct ks_table *plan, const short *indexes)
{
    struct ks_strings names = {0};
    for (; *indexes >= 0; indexes++)
        ks_push(arena, &names, ks_sql_quoted(arena, dialect, plan->columns[*indexes].name));
    return names;
}

struct ks_strings ks_sql_key_names(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                   const struct ks_table *plan)
{
    struct ks_strings names = {0};
    for (int i = 0; i < plan->column_count; i++)
        if (plan->columns[i].flags & KS_COLUMN_KEY)
            ks_push(arena, &names, ks_sql_quoted(arena, dialect, plan->columns[i].name));
    return names;
}

const struct ks_indexing *ks_sql_indexing(const struct ks_table *plan)
{
    static const short none[] = {-1};
    static const struct ks_indexing plain = {none, none, none, 0};
    return plan->indexing ? plan->indexing : &plain;
}

const char *ks_sql_table_head(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                              const char *schema, const char *name, const struct ks_table *plan,
                              struct ks_strings columns)
{
    struct ks_strings keys = ks_sql_key_names(arena, dialect, plan);
    if (keys.count)
        ks_push(arena, &columns, ks_format(arena, "PRIMARY KEY (%s)", ks_join(arena, &keys, ", ")));
    return ks_format(arena, "CREATE TABLE %s (\n    %s\n)",
                     ks_sql_qualified(arena, dialect, schema, name),
                     ks_join(arena, &columns, ",\n    "));
}

struct ks_sql_changes ks_sql_changes(struct ks_arena *arena, const struct ks_table *plan,
                                     const struct ks_live_table *live)
{
    struct ks_sql_changes changes = {0};
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        const struct ks_live_column *stored = ks_live_column(live, column->name);
        if (!stored)
            ks_push(arena, &changes.added, column);
        else if (plan->inserts && ks_column_loosens(column, stored))
            ks_push(arena, &changes.loosened, column);
    }
    return changes;
}

const char *ks_sql_alter_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                               const char *schema, const char *name, const struct ks_table *plan,
                               const struct ks_live_table *live)
{
    struct ks_sql_changes changes = ks_sql_changes(arena, plan, live);
    if (!changes.added.count && !(changes.loosened.count && dialect->drops_not_null))
        return NULL;
    return dialect->alter_table(arena, ks_sql_qualified(arena, dialect, schema, name), &changes);
}
