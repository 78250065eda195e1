/* The SQL of MySQL 8 and MariaDB 10.6, and of all later versions. Nothing here does I/O. */
#pragma once

#include "runtime/sql/ddl.h"
#include "runtime/targets/mysql/types.h"

#define KS_MYSQL_LONGEST_NAME 64

struct ks_mysql_column {
    bool may_refuse;    /* a value that its encoder has passed */
    bool replaces_null; /* by the next id or the present time, in spite of NOT NULL */
    bool parses_json;   /* and keeps its numbers in binary */
};

/* The `detail` of a live table. */
struct ks_mysql_table {
    struct ks_sql_traits traits;
    struct ks_mysql_column *columns;
    bool is_mariadb;
    bool parses_doubles_exactly;
    /* Those of an upsert's new row, even if a stored one then takes its place. */
    bool checks_parents_first;

    /* What the guard compares. Triggers count only if the account may see them. */
    const char *creation;
    int64_t trigger_count;
};

/* NULL for a table that is yet to be created, or that comes from a lock. */
static inline const struct ks_mysql_table *ks_mysql_table(const struct ks_live_table *live)
{
    return live ? live->detail : NULL;
}

static inline const struct ks_mysql_column *ks_mysql_cell_column(const struct ks_sql_kind *kind,
                                                                 int cell)
{
    return &ks_mysql_table(kind->live)->columns[kind->columns[cell] - kind->live->columns.items];
}

extern const struct ks_sql_dialect ks_mysql_dialect;

static inline const char *ks_mysql_name(struct ks_arena *arena, const char *name)
{
    return ks_sql_quoted(arena, &ks_mysql_dialect, name);
}

static inline const char *ks_mysql_qualified(struct ks_arena *arena, const char *schema,
                                             const char *name)
{
    return ks_sql_qualified(arena, &ks_mysql_dialect, schema, name);
}

/* What follows the type in a column's definition. */
const char *ks_mysql_attributes(const char *definition);
