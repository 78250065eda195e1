#include "runtime/targets/postgres/ddl.h"

#include "runtime/targets/postgres/indexing.h"
#include "runtime/targets/postgres/sql.h"

struct ks_strings ks_pg_create_table(struct ks_arena *arena, const char *schema, const char *name,
                                     const struct ks_table *plan)
{
    struct ks_strings lines = {0}, keys = {0};
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        bool not_null = column->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY);
        ks_push(arena, &lines,
                ks_format(arena, "%s %s%s", ks_sql_name(arena, column->name), column->type,
                          not_null ? " NOT NULL" : ""));
        if (column->flags & KS_COLUMN_KEY)
            ks_push(arena, &keys, ks_sql_name(arena, column->name));
    }
    if (keys.count)
        ks_push(arena, &lines, ks_format(arena, "PRIMARY KEY (%s)", ks_join(arena, &keys, ", ")));

    struct ks_strings statements = {0};
    ks_push(arena, &statements,
            ks_format(arena, "CREATE TABLE %s (\n    %s\n)%s", ks_sql_table(arena, schema, name),
                      ks_join(arena, &lines, ",\n    "), ks_pg_partitioning(arena, plan)));
    ks_pg_add_indexing(arena, schema, name, plan, &statements);
    return statements;
}

const char *ks_pg_alter_table(struct ks_arena *arena, const char *schema, const char *name,
                              const struct ks_table *plan, const struct ks_live_table *live)
{
    struct ks_strings actions = {0};
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        const struct ks_live_column *stored = ks_live_column(live, column->name);
        /* A new column is nullable whatever the plan says: older rows have no value for it. */
        if (!stored)
            ks_push(arena, &actions,
                    ks_format(arena, "ADD COLUMN %s %s", ks_sql_name(arena, column->name),
                              column->type));
        else if (plan->inserts && ks_column_loosens(column, stored))
            ks_push(arena, &actions,
                    ks_format(arena, "ALTER COLUMN %s DROP NOT NULL",
                              ks_sql_name(arena, column->name)));
    }
    if (!actions.count)
        return NULL;
    return ks_format(arena, "ALTER TABLE %s\n    %s", ks_sql_table(arena, schema, name),
                     ks_join(arena, &actions, ",\n    "));
}

const char *ks_pg_create_offsets(struct ks_arena *arena, const char *schema)
{
    return ks_format(arena,
                     "CREATE TABLE IF NOT EXISTS %s (\n"
                     "    group_id text NOT NULL,\n"
                     "    topic text NOT NULL,\n"
                     "    partition integer NOT NULL,\n"
                     "    next_offset bigint NOT NULL,\n"
                     "    leader_epoch integer NOT NULL,\n"
                     "    owner_epoch bigint NOT NULL,\n"
                     "    cluster_id text,\n"
                     "    topic_id text,\n"
                     "    updated_at timestamptz NOT NULL DEFAULT now(),\n"
                     "    format_version smallint NOT NULL,\n"
                     "    PRIMARY KEY (group_id, topic, partition)\n"
                     ")",
                     ks_sql_table(arena, schema, KS_PG_OFFSETS_TABLE));
}

const char *ks_pg_create_dead_letters(struct ks_arena *arena, const char *schema, const char *name)
{
    return ks_format(arena,
                     "CREATE TABLE IF NOT EXISTS %s (\n"
                     "    topic text NOT NULL,\n"
                     "    partition integer NOT NULL,\n"
                     "    \"offset\" bigint NOT NULL,\n"
                     "    \"timestamp\" timestamptz,\n"
                     "    key bytea,\n"
                     "    value bytea,\n"
                     "    headers jsonb NOT NULL,\n"
                     "    stage text NOT NULL,\n"
                     "    error text NOT NULL,\n"
                     "    group_id text NOT NULL,\n"
                     "    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,\n"
                     "    format_version smallint NOT NULL\n"
                     ")",
                     ks_sql_table(arena, schema, name));
}
