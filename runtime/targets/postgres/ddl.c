/* The DDL for a user's tables, with the partitions and indexes that sink.indexing asks for. */
#include "runtime/targets/postgres/indexing.h"

#include "runtime/sql/ddl.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/sql.h"
#include "runtime/targets/postgres/types.h"

const char *ks_pg_brin_family(int wire)
{
    static const char *const families[] = {
        [KS_PG_INT2] = "int2",           [KS_PG_INT4] = "int4",
        [KS_PG_INT8] = "int8",           [KS_PG_FLOAT4] = "float4",
        [KS_PG_FLOAT8] = "float8",       [KS_PG_NUMERIC] = "numeric",
        [KS_PG_TEXT] = "text",           [KS_PG_VARCHAR] = "text",
        [KS_PG_BPCHAR] = "bpchar",       [KS_PG_BYTEA] = "bytea",
        [KS_PG_DATE] = "date",           [KS_PG_TIME] = "time",
        [KS_PG_TIMESTAMP] = "timestamp", [KS_PG_TIMESTAMPTZ] = "timestamptz",
        [KS_PG_UUID] = "uuid",
    };
    return (size_t)wire < KS_COUNT(families) ? families[wire] : NULL;
}

bool ks_pg_bloom_takes(int wire)
{
    return wire == KS_PG_INT4 || wire == KS_PG_TEXT || wire == KS_PG_VARCHAR;
}

/* A name with no room for the suffix is cut, and a hash keeps it apart from others cut alike. */
static const char *partition_name(struct ks_arena *arena, const char *table, int number)
{
    const char *name = ks_format(arena, "%s_h%d", table, number);
    if (strlen(name) <= KS_PG_LONGEST_NAME)
        return name;
    const char *suffix =
        ks_format(arena, "_%08x_h%d", (unsigned)ks_hash(table, strlen(table)), number);
    int kept = KS_PG_LONGEST_NAME - (int)strlen(suffix);
    while ((table[kept] & 0xc0) == 0x80)
        kept--;
    return ks_format(arena, "%.*s%s", kept, table, suffix);
}

/* The bloom extension knows integer and text alone. Other types get BRIN's own bloom filters, which
 * find a range of pages rather than a row. */
static void add_clustering(struct ks_arena *arena, const char *table, const struct ks_table *plan,
                           struct ks_strings *statements)
{
    struct ks_strings by_row = {0}, by_range = {0};
    for (const short *index = ks_sql_indexing(plan)->cluster; *index >= 0; index++) {
        const struct ks_column *column = &plan->columns[*index];
        if (ks_pg_bloom_takes(column->wire))
            ks_push(arena, &by_row, ks_sql_name(arena, column->name));
        else
            ks_push(arena, &by_range,
                    ks_format(arena, "%s %s_bloom_ops", ks_sql_name(arena, column->name),
                              ks_pg_brin_family(column->wire)));
    }
    if (by_row.count) {
        ks_push(arena, statements, "CREATE EXTENSION IF NOT EXISTS bloom");
        ks_push(arena, statements,
                ks_format(arena, "CREATE INDEX ON %s USING bloom (%s)", table,
                          ks_join(arena, &by_row, ", ")));
    }
    if (by_range.count)
        ks_push(arena, statements,
                ks_format(arena, "CREATE INDEX ON %s USING brin (%s) WITH (autosummarize = on)",
                          table, ks_join(arena, &by_range, ", ")));
}

static void add_indexing(struct ks_arena *arena, const char *schema, const char *name,
                         const struct ks_table *plan, struct ks_strings *statements)
{
    const struct ks_indexing *indexing = ks_sql_indexing(plan);
    const char *table = ks_sql_table(arena, schema, name);
    for (int i = 0; *indexing->distribute >= 0 && i < indexing->partitions; i++)
        ks_push(
            arena, statements,
            ks_format(arena,
                      "CREATE TABLE %s PARTITION OF %s FOR VALUES WITH (MODULUS %d, REMAINDER %d)",
                      ks_sql_table(arena, schema, partition_name(arena, name, i)), table,
                      indexing->partitions, i));
    add_clustering(arena, table, plan, statements);
    for (const short *index = indexing->zonemap; *index >= 0; index++)
        ks_push(arena, statements,
                ks_format(arena, "CREATE INDEX ON %s USING brin (%s) WITH (autosummarize = on)",
                          table, ks_sql_name(arena, plan->columns[*index].name)));
}

struct ks_strings ks_pg_create_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                     const char *schema, const char *name,
                                     const struct ks_table *plan)
{
    struct ks_strings columns = {0}, statements = {0};
    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
        ks_push(arena, &columns,
                ks_format(arena, "%s %s%s", ks_sql_name(arena, c->name), c->type,
                          c->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY) ? " NOT NULL" : ""));
    const char *sql = ks_sql_table_head(arena, dialect, schema, name, plan, columns);
    struct ks_strings distribute =
        ks_sql_column_names(arena, dialect, plan, ks_sql_indexing(plan)->distribute);
    if (distribute.count)
        sql = ks_format(arena, "%s PARTITION BY HASH (%s)", sql, ks_join(arena, &distribute, ", "));
    ks_push(arena, &statements, sql);
    add_indexing(arena, schema, name, plan, &statements);
    return statements;
}

/* A change of type would otherwise reset it. A table from a lock does not say. */
static const char *collation_of(struct ks_arena *arena, const struct ks_live_table *live,
                                const struct ks_column *column)
{
    ptrdiff_t index = ks_column_counterpart(column, live) - live->columns.items;
    const char *name = live->detail ? ks_pg_table(live)->columns[index].collation : NULL;
    return name ? ks_format(arena, " COLLATE %s", name) : "";
}

const char *ks_pg_alter_table(struct ks_arena *arena, const char *table,
                              const struct ks_sql_changes *changes)
{
    struct ks_strings actions = {0};
    ks_each(column, &changes->loosened)
        ks_push(
            arena, &actions,
            ks_format(arena, "ALTER COLUMN %s DROP NOT NULL", ks_sql_name(arena, (*column)->name)));
    ks_each(column, &changes->widened)
        ks_push(arena, &actions,
                ks_format(arena, "ALTER COLUMN %s TYPE %s%s", ks_sql_name(arena, (*column)->name),
                          (*column)->type, collation_of(arena, changes->live, *column)));
    ks_each(column, &changes->added)
        ks_push(arena, &actions,
                ks_format(arena, "ADD COLUMN %s %s%s%s", ks_sql_name(arena, (*column)->name),
                          (*column)->type, (*column)->fill ? " DEFAULT " : "",
                          (*column)->fill ? ks_pg_literal(arena, (*column)->fill) : ""));
    return ks_format(arena, "ALTER TABLE %s\n    %s", table, ks_join(arena, &actions, ",\n    "));
}

const char *ks_pg_add_label(struct ks_arena *arena, const char *table, const struct ks_column *plan,
                            const struct ks_live_column *live)
{
    (void)table;
    size_t size = strlen(live->base_type);
    bool is_array = live->base_type[size - 1] == ']';
    return ks_format(arena, "ALTER TYPE %.*s ADD VALUE IF NOT EXISTS %s%s%s",
                     (int)(size - (is_array ? strlen("[]") : 0)), live->base_type,
                     ks_pg_literal(arena, plan->new_label), plan->next_label ? " BEFORE " : "",
                     plan->next_label ? ks_pg_literal(arena, plan->next_label) : "");
}
