#include "compiler/plan/indexing.h"

#include "compiler/plan/lowering.h"

static bool any_table_has(const struct plan *plan, const char *name, struct ks_strings *names,
                          struct ks_arena *arena)
{
    ks_each(table, &plan->tables) {
        if (ks_map_find(&(*table)->column_names, name))
            return true;
        ks_each(column, &(*table)->columns)
            ks_push(arena, names, (*column)->name);
    }
    return false;
}

/* With a table for each route, each is indexed by those of the columns that it has. */
static struct indexed_columns find(struct compilation *c, const struct plan *plan,
                                   const struct table *table, const struct texts *wanted)
{
    struct indexed_columns found = {0};
    ks_each(text, wanted) {
        const char *name = column_name(c, plan, text->value);
        const struct column *column = ks_map_find(&table->column_names, name);
        struct ks_strings names = {0};
        if (column && column->sql_type)
            ks_push(&c->arena, &found, {column, text->node->span});
        else if (!plan->partial && !any_table_has(plan, name, &names, &c->arena))
            diag_suggest(c,
                         diag_error(c, text->node->span, DIAG_UNKNOWN_COLUMN,
                                    "no record fills a column \"%s\"", text->value),
                         text->value, &names);
    }
    return found;
}

void indexing_bind(struct compilation *c, const struct plan *plan, struct table *table)
{
    const struct spec_indexing *wanted = &plan->spec->sink.indexing;
    struct indexing *indexing = ks_new(&c->arena, struct indexing);
    *indexing = (struct indexing){.distribute = find(c, plan, table, &wanted->distribute),
                                  .cluster = find(c, plan, table, &wanted->cluster),
                                  .zonemap = find(c, plan, table, &wanted->zonemap),
                                  .partitions = (int)wanted->partitions.value};
    if (!indexing->distribute.count && !indexing->cluster.count && !indexing->zonemap.count)
        return;
    table->indexing = indexing;
    if (!table->live)
        plan->target->check_indexing(c, indexing);
}

void indexing_limit(struct compilation *c, const struct indexed_columns *columns, size_t most,
                    const char *what)
{
    if (columns->count > most)
        diag_help(c,
                  diag_error(c, columns->items[most].span, DIAG_INDEXING,
                             "%s takes at most %zu columns", what, most),
                  "keep those that queries filter by most");
}

void indexing_refuse(struct compilation *c, const struct indexed_column *indexed, const char *what,
                     const char *help)
{
    diag_error(c, indexed->span, DIAG_INDEXING, "%s cannot take column \"%s\", which is %s", what,
               indexed->column->name, indexed->column->sql_type)
        ->help = help;
}
