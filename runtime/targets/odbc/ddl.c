#include "runtime/targets/odbc/ddl.h"

struct ks_strings ks_odbc_names(struct ks_arena *arena, const struct ks_table *plan,
                                const short *indexes)
{
    struct ks_strings names = {0};
    for (; *indexes >= 0; indexes++)
        ks_push(arena, &names, ks_sql_name(arena, plan->columns[*indexes].name));
    return names;
}

struct ks_strings ks_odbc_key_names(struct ks_arena *arena, const struct ks_table *plan)
{
    struct ks_strings names = {0};
    for (int i = 0; i < plan->column_count; i++)
        if (plan->columns[i].flags & KS_COLUMN_KEY)
            ks_push(arena, &names, ks_sql_name(arena, plan->columns[i].name));
    return names;
}

const struct ks_indexing *ks_odbc_indexing(const struct ks_table *plan)
{
    static const short none[] = {-1};
    static const struct ks_indexing plain = {none, none, none, 0};
    return plan->indexing ? plan->indexing : &plain;
}

const char *ks_odbc_table_head(struct ks_arena *arena, const char *schema, const char *name,
                               const struct ks_table *plan, struct ks_strings columns)
{
    struct ks_strings keys = ks_odbc_key_names(arena, plan);
    if (keys.count)
        ks_push(arena, &columns, ks_format(arena, "PRIMARY KEY (%s)", ks_join(arena, &keys, ", ")));
    return ks_format(arena, "CREATE TABLE %s (\n    %s\n)", ks_sql_table(arena, schema, name),
                     ks_join(arena, &columns, ",\n    "));
}

struct ks_odbc_changes ks_odbc_changes(struct ks_arena *arena, const struct ks_table *plan,
                                       const struct ks_live_table *live)
{
    struct ks_odbc_changes changes = {0};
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

static const struct ks_table *own_table(struct ks_arena *arena, const struct ks_column *columns,
                                        size_t count)
{
    struct ks_table table = {.columns = ks_copy(arena, columns, count * sizeof *columns),
                             .column_count = (int)count,
                             .inserts = true};
    return ks_copy(arena, &table, sizeof table);
}

#define OWN(column, own_type, column_flags)                                      \
    {                                                                            \
        .name = (column), .type = dialect->own.own_type, .flags = (column_flags) \
    }

const struct ks_table *ks_odbc_offsets_table(struct ks_arena *arena,
                                             const struct ks_odbc_dialect *dialect)
{
    const struct ks_column columns[] = {
        OWN("GROUP_ID", name, KS_COLUMN_KEY),
        OWN("TOPIC", name, KS_COLUMN_KEY),
        OWN("PARTITION", number, KS_COLUMN_KEY),
        OWN("NEXT_OFFSET", number, KS_COLUMN_NOT_NULL),
        OWN("LEADER_EPOCH", number, KS_COLUMN_NOT_NULL),
        OWN("OWNER_EPOCH", number, KS_COLUMN_NOT_NULL),
        OWN("CLUSTER_ID", name, 0),
        OWN("TOPIC_ID", name, 0),
        OWN("FORMAT_VERSION", number, KS_COLUMN_NOT_NULL),
    };
    return own_table(arena, columns, KS_COUNT(columns));
}

/* The sizes tell an empty key or value from a null one, which Oracle cannot. */
const struct ks_table *ks_odbc_letters_table(struct ks_arena *arena,
                                             const struct ks_odbc_dialect *dialect)
{
    const struct ks_column columns[] = {
        OWN("GROUP_ID", name, KS_COLUMN_KEY),
        OWN("ID", number, KS_COLUMN_KEY),
        OWN("TOPIC", name, KS_COLUMN_KEY),
        OWN("PARTITION", number, KS_COLUMN_KEY),
        OWN("PIECE", number, KS_COLUMN_KEY),
        OWN("OFFSET", number, KS_COLUMN_NOT_NULL),
        OWN("TIMESTAMP", number, 0),
        OWN("STAGE", name, KS_COLUMN_NOT_NULL),
        OWN("ERROR", prose, 0),
        OWN("FORMAT_VERSION", number, KS_COLUMN_NOT_NULL),
        OWN("KEY_SIZE", number, 0),
        OWN("VALUE_SIZE", number, 0),
        OWN("KEY", bytes, 0),
        OWN("VALUE", bytes, 0),
        OWN("HEADERS", bytes, 0),
    };
    return own_table(arena, columns, KS_COUNT(columns));
}
