/* The plan in the runtime's terms: what generated code exports, as values. */
#include "compiler/plan/plan.h"

#include <string.h>

static const short *indexes_of(struct compilation *c, const struct indexed_columns *columns)
{
    short *indexes = ks_new_array(&c->arena, short, columns->count + 1);
    for (size_t i = 0; i < columns->count; i++)
        indexes[i] = columns->items[i].column->index;
    indexes[columns->count] = -1;
    return indexes;
}

static const struct ks_indexing *describe_indexing(struct compilation *c,
                                                   const struct indexing *indexing)
{
    if (!indexing)
        return NULL;
    struct ks_indexing described = {indexes_of(c, &indexing->distribute),
                                    indexes_of(c, &indexing->cluster),
                                    indexes_of(c, &indexing->zonemap), indexing->partitions};
    return ks_copy(&c->arena, &described, sizeof described);
}

static int flags_of(const struct column *column)
{
    const char *origin = column->origin ? column->origin : "";
    bool is_key = column->matches_key || strncmp(origin, "$key", strlen("$key")) == 0;
    return column->flags | (strcmp(origin, "$partition") == 0 ? KS_COLUMN_PARTITION : 0) |
           (is_key ? KS_COLUMN_RECORD_KEY : 0);
}

const struct ks_table *plan_describe(struct compilation *c, const struct table *table)
{
    struct ks_column *columns = ks_new_array(&c->arena, struct ks_column, table->columns.count + 1);
    ks_each(entry, &table->columns) {
        const struct column *column = *entry;
        const struct ks_live_column *live = column->live;
        bool is_domain = live && strcmp(live->type, live->base_type) != 0;
        columns[column->index] = (struct ks_column){column->name,
                                                    column->sql_type,
                                                    column->wire,
                                                    flags_of(column),
                                                    is_domain ? live->base_type : NULL,
                                                    live ? live->parts : NULL,
                                                    .fill = column->fill,
                                                    .former_name = column->former_name,
                                                    .former_type = column->former_type};
    }
    struct ks_table described = {.name = table->name,
                                 .schema = table->schema,
                                 .columns = columns,
                                 .column_count = (int)table->columns.count,
                                 .indexing = describe_indexing(c, table->indexing),
                                 .inserts = table->inserts,
                                 .deletes = table->deletes,
                                 .is_replica = table->is_replica,
                                 .follows_clock = table->follows_clock,
                                 .fixed_topic = table->fixed_topic,
                                 .unquoted = table->unquoted};
    return ks_copy(&c->arena, &described, sizeof described);
}

const struct ks_write *plan_describe_write(struct compilation *c, const struct write *write)
{
    short *columns = ks_new_array(&c->arena, short, write->cells.count + 1);
    columns[write->cells.count] = -1;
    for (size_t i = 0; i < write->cells.count; i++)
        columns[i] = write->cells.items[i].column->index;
    struct ks_write described = {.op = write->op,
                                 .table = plan_describe(c, write->table),
                                 .columns = columns,
                                 .column_count = (int)write->cells.count,
                                 .key_count = (int)write->key_count,
                                 .newer_by = write->newer_by,
                                 .may_miss = write->may_miss,
                                 .partial = write->is_partial ? KS_PARTIAL : 0,
                                 .one_of_equals = write->one_of_equals,
                                 .clears = write->clears,
                                 .by_delete = write->by_delete};
    return ks_copy(&c->arena, &described, sizeof described);
}
