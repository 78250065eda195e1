/* Reads a table from the catalogue, and later notices when its columns are no longer the same. */
#include "runtime/targets/odbc/link.h"

static const char *next_name(struct ks_sink *sink, struct ks_arena *arena)
{
    const char *text = ks_sql_next_text(sink, arena);
    return text ? text : "";
}

/* NULL when there is no such table. */
static struct ks_live_table *read_columns(struct ks_sink *sink, const char *schema,
                                          const char *name, struct ks_arena *arena)
{
    struct ks_live_table table = {.name = ks_strdup(arena, name)};
    ks_odbc_ask(sink, sink->link->dialect->columns_query, schema, name);
    while (ks_sql_fetch(sink)) {
        struct ks_live_column *column = ks_push(arena, &table.columns, {0});
        struct ks_odbc_type type;
        table.schema = next_name(sink, arena);
        column->name = next_name(sink, arena);
        ks_odbc_type_parse(arena, &sink->link->dialect->types, next_name(sink, arena), &type);
        column->type = column->base_type = type.name;
        column->not_null = ks_sql_next_flag(sink);
        column->has_default = ks_sql_next_flag(sink);
        column->generated = ks_sql_next_flag(sink);
    }
    return table.columns.count && !sink->status ? ks_copy(arena, &table, sizeof table) : NULL;
}

static void read_keys(struct ks_sink *sink, struct ks_live_table *table, struct ks_arena *arena)
{
    ks_odbc_ask(sink, sink->link->dialect->keys_query, table->schema, table->name);
    struct ks_strings *key = NULL;
    for (const char *last = NULL; ks_sql_fetch(sink);) {
        const char *constraint = next_name(sink, &sink->arena);
        bool primary = ks_sql_next_flag(sink);
        const char *name = next_name(sink, arena);
        if (!last || strcmp(constraint, last) != 0)
            key = ks_push(arena, &table->unique_keys, {0});
        ks_push(arena, key, name);
        ks_each(column, &table->columns)
            column->primary |= primary && strcmp(column->name, name) == 0;
        last = constraint;
    }
}

static void read_distribution(struct ks_sink *sink, struct ks_live_table *table,
                              struct ks_arena *arena)
{
    if (!sink->link->dialect->distribution_query)
        return;
    ks_odbc_ask(sink, sink->link->dialect->distribution_query, table->schema, table->name);
    while (ks_sql_fetch(sink))
        ks_push(arena, &table->quirks, {"distribution", next_name(sink, arena)});
}

/* Foreign keys, checks and sequences are not read, so every table counts as watched: rows keep the
 * order of their records, and none is dropped. */
const struct ks_live_table *ks_odbc_describe(struct ks_sink *sink, const char *schema,
                                             const char *name, struct ks_arena *arena)
{
    struct ks_live_table *table = read_columns(sink, schema, name, arena);
    if (!table)
        return NULL;
    read_keys(sink, table, arena);
    read_distribution(sink, table, arena);
    struct ks_sql_traits traits = {
        .watched = true,
        .may_be_referenced = sink->link->dialect->cascades_query != NULL,
        .columns = ks_new_array(arena, struct ks_sql_column_traits, table->columns.count),
    };
    ks_each(key, &table->unique_keys)
        ks_push(arena, &traits.constraints, *key);
    if (sink->link->dialect->hazards_query) {
        ks_odbc_ask(sink, sink->link->dialect->hazards_query, table->schema, table->name);
        traits.row_triggers = ks_sql_fetch(sink);
    }
    table->detail = ks_copy(arena, &traits, sizeof traits);
    return table;
}

void ks_odbc_guard(struct ks_sink *sink, const struct ks_live_table *known)
{
    const struct ks_live_table *now = read_columns(sink, known->schema, known->name, &sink->arena);
    bool same = now && now->columns.count == known->columns.count;
    for (size_t i = 0; same && i < now->columns.count; i++) {
        const struct ks_live_column *a = &known->columns.items[i], *b = &now->columns.items[i];
        same = !strcmp(a->name, b->name) && !strcmp(a->type, b->type) && a->not_null == b->not_null;
    }
    if (!same)
        ks_sql_fail(sink, KS_STALE, "table \"%s\" has changed", known->name);
}
