#include "runtime/sql/ddl.h"

#include <string.h>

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
    struct ks_sql_changes changes = {.live = live};
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        const struct ks_live_column *stored = ks_column_counterpart(column, live);
        if (!stored) {
            struct ks_column *added = ks_copy(arena, column, sizeof *column);
            if (ks_column_may_be_renamed(plan, column, live))
                added->fill = NULL;
            ks_push(arena, &changes.added, added);
            continue;
        }
        if (plan->inserts && ks_column_loosens(column, stored))
            ks_push(arena, &changes.loosened, column);
        if (ks_column_widens(column, stored))
            ks_push(arena, &changes.widened, column);
    }
    return changes;
}

struct ks_strings ks_sql_alter_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                     const char *schema, const char *name,
                                     const struct ks_table *plan, const struct ks_live_table *live)
{
    const char *table = ks_sql_qualified(arena, dialect, schema, name);
    struct ks_strings statements = {0};
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        const struct ks_live_column *stored = ks_column_counterpart(column, live);
        const char *label = column->new_label;
        if (stored && strcmp(stored->name, column->name) != 0)
            ks_push(arena, &statements,
                    ks_format(arena, "ALTER TABLE %s RENAME COLUMN %s TO %s", table,
                              ks_sql_quoted(arena, dialect, stored->name),
                              ks_sql_quoted(arena, dialect, column->name)));
        if (stored && label && ks_column_lacks_label(stored, label, strlen(label)))
            ks_push(arena, &statements, dialect->add_label(arena, table, column, stored));
    }
    struct ks_sql_changes changes = ks_sql_changes(arena, plan, live);
    if (changes.added.count || changes.widened.count ||
        (changes.loosened.count && dialect->drops_not_null))
        ks_push(arena, &statements, dialect->alter_table(arena, table, &changes));
    return statements;
}
