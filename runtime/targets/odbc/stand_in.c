/* PostgreSQL 15 in the place of Oracle or Netezza, so that tests can run the sink without either.
 * A column gets PostgreSQL's nearest type, and remembers the real one in its comment. */
#include "runtime/targets/odbc/ddl.h"

#include "runtime/targets/postgres/sql.h"

static const struct ks_odbc_error_rule errors[] = {
    {KS_DENIED, .words = "authentication failed"},
    {0},
};

#define TABLE                                                                          \
    " JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace" \
    " WHERE nspname = coalesce(CAST(? AS text), current_schema) AND relname = CAST(? AS text)"

static const char columns_query[] =
    "SELECT nspname, attname,"
    " coalesce(col_description(attrelid, attnum), format_type(atttypid, atttypmod)),"
    " attnotnull::int, atthasdef::int, (attgenerated <> '')::int"
    " FROM pg_attribute" TABLE " AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

static const char keys_query[] =
    "SELECT indexrelid::text, indisprimary::int, attname"
    " FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)" TABLE
    " AND indisunique AND indexprs IS NULL AND indpred IS NULL ORDER BY indexrelid, attnum";

static const char *nearest(const struct ks_odbc_type *type)
{
    static const char *const names[] = {
        [KS_ODBC_BOOLEAN] = "boolean",     [KS_ODBC_INTEGER] = "bigint",
        [KS_ODBC_DECIMAL] = "numeric",     [KS_ODBC_FLOAT32] = "real",
        [KS_ODBC_FLOAT64] = "float8",      [KS_ODBC_TEXT] = "text",
        [KS_ODBC_BYTES] = "bytea",         [KS_ODBC_JSON] = "jsonb",
        [KS_ODBC_DATE] = "date",           [KS_ODBC_TIME] = "time",
        [KS_ODBC_TIMESTAMP] = "timestamp",
    };
    return names[type->base->traits & KS_ODBC_CLOCKED ? KS_ODBC_TIMESTAMP : type->base->kind];
}

static const char *marker(struct ks_arena *arena, const struct ks_odbc_type *type)
{
    return ks_format(arena, "CAST(? AS %s)", nearest(type));
}

static const char *definition(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                              const struct ks_column *column)
{
    struct ks_odbc_type type;
    ks_odbc_type_parse(arena, &dialect->types, column->type, &type);
    return ks_format(arena, "%s %s", ks_sql_name(arena, column->name), nearest(&type));
}

static const char *comment(struct ks_arena *arena, const char *table,
                           const struct ks_column *column)
{
    return ks_format(arena, "COMMENT ON COLUMN %s.%s IS %s", table,
                     ks_sql_name(arena, column->name), ks_pg_literal(arena, column->type));
}

static struct ks_strings create_table(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan)
{
    int required = KS_COLUMN_KEY | (dialect->drops_not_null ? KS_COLUMN_NOT_NULL : 0);
    struct ks_strings columns = {0}, comments = {0}, statements = {0};
    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++) {
        ks_push(arena, &columns,
                ks_format(arena, "%s%s", definition(arena, dialect, c),
                          c->flags & required ? " NOT NULL" : ""));
        ks_push(arena, &comments, comment(arena, ks_sql_table(arena, schema, name), c));
    }
    ks_push(arena, &statements,
            ks_format(arena, "%s; %s", ks_odbc_table_head(arena, schema, name, plan, columns),
                      ks_join(arena, &comments, "; ")));
    return statements;
}

static const char *alter_table(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                               const struct ks_table *plan, const struct ks_live_table *live)
{
    struct ks_odbc_changes changes = ks_odbc_changes(arena, plan, live);
    const char *table = ks_sql_table(arena, live->schema, live->name);
    struct ks_strings statements = {0};
    ks_each(column, &changes.added)
        ks_push(arena, &statements,
                ks_format(arena, "ALTER TABLE %s ADD %s; %s", table,
                          definition(arena, dialect, *column), comment(arena, table, *column)));
    ks_each(column, &changes.loosened)
        ks_push(arena, &statements,
                ks_format(arena, "ALTER TABLE %s ALTER %s DROP NOT NULL", table,
                          ks_sql_name(arena, (*column)->name)));
    return statements.count ? ks_join(arena, &statements, "; ") : NULL;
}

struct ks_odbc_dialect ks_odbc_stand_in(const struct ks_odbc_dialect *real)
{
    struct ks_odbc_dialect dialect = *real;
    dialect.product = "PostgreSQL";
    dialect.errors = errors;
    dialect.set_up = NULL;
    dialect.probe = "SELECT 1 WHERE CAST(? AS text) = U&'\\00E9\\20AC\\+01F600'";
    dialect.probe_help = "use the Unicode driver";
    dialect.columns_query = columns_query;
    dialect.keys_query = keys_query;
    dialect.schema_query =
        "SELECT 1 FROM pg_namespace WHERE upper(nspname) = upper(CAST(? AS text))";
    dialect.dual = real->dual ? "(SELECT) AS dual" : NULL;
    dialect.marker = marker;
    dialect.create_table = create_table;
    dialect.alter_table = alter_table;
    return dialect;
}
