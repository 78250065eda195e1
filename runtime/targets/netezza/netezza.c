/* Netezza Performance Server 11.1 and newer. */
#include "runtime/targets/netezza/netezza.h"

#include "runtime/sql/session.h"

enum {
    LONGEST_VALUE = 64000, /* in bytes */
    MOST_DISTRIBUTION_COLUMNS = 4,
    SIZED = KS_ODBC_SIZED,
};

static const struct ks_odbc_base bases[] = {
    {"BOOLEAN", KS_ODBC_BOOLEAN, 0, 0, 0, 0, NULL},
    {"BYTEINT", KS_ODBC_INTEGER, 8, 0, 0, 0, NULL},
    {"SMALLINT", KS_ODBC_INTEGER, 16, 0, 0, 0, NULL},
    {"INTEGER", KS_ODBC_INTEGER, 32, 0, 0, 0, NULL},
    {"BIGINT", KS_ODBC_INTEGER, 64, 0, 0, 0, NULL},
    {"NUMERIC", KS_ODBC_DECIMAL, 0, 38, 0, 0, NULL},
    {"REAL", KS_ODBC_FLOAT32, 32, 0, KS_ODBC_NORMAL, 0, NULL},
    {"DOUBLE PRECISION", KS_ODBC_FLOAT64, 64, 0, KS_ODBC_NORMAL, 0, NULL},
    {"CHAR", KS_ODBC_TEXT, 1, LONGEST_VALUE, KS_ODBC_LATIN9, 0, NULL},
    {"VARCHAR", KS_ODBC_TEXT, 0, LONGEST_VALUE, KS_ODBC_LATIN9, SIZED, NULL},
    {"NCHAR", KS_ODBC_TEXT, 1, LONGEST_VALUE / 4, 0, KS_ODBC_NATIONAL, NULL},
    {"NVARCHAR", KS_ODBC_TEXT, 0, LONGEST_VALUE / 4, 0, SIZED | KS_ODBC_NATIONAL, NULL},
    {"VARBINARY", KS_ODBC_BYTES, 0, LONGEST_VALUE, 0, SIZED, "?"}, /* it cannot be cast */
    {"JSON", KS_ODBC_JSON, LONGEST_VALUE, 0, 0, KS_ODBC_LARGE | KS_ODBC_NATIONAL, NULL},
    {"JSONB", KS_ODBC_JSON, LONGEST_VALUE, 0, 0, KS_ODBC_LARGE | KS_ODBC_NATIONAL, NULL},
    {"DATE", KS_ODBC_DATE, 0, 0, 0, 0, NULL},
    {"TIME", KS_ODBC_TIME, 6, 0, 0, 0, NULL},
    {"TIMESTAMP", KS_ODBC_TIMESTAMP, 6, 0, 0, 0, NULL},
    {0},
};

static const struct ks_odbc_alias aliases[] = {
    {"BOOL", "BOOLEAN"},
    {"INT1", "BYTEINT"},
    {"INT2", "SMALLINT"},
    {"INT", "INTEGER"},
    {"INT4", "INTEGER"},
    {"INT8", "BIGINT"},
    {"NUMERIC", "NUMERIC(18)"},
    {"DECIMAL", "NUMERIC(18)"},
    {"FLOAT4", "REAL"},
    {"FLOAT8", "DOUBLE PRECISION"},
    {"FLOAT", "DOUBLE PRECISION"},
    {"DOUBLE", "DOUBLE PRECISION"},
    {"CHARACTER", "CHAR"},
    {"CHARACTER VARYING", "VARCHAR"},
    {"NATIONAL CHARACTER", "NCHAR"},
    {"NATIONAL CHARACTER VARYING", "NVARCHAR"},
    {"BINARY VARYING", "VARBINARY"},
    {"DATETIME", "TIMESTAMP"},
    {0},
};

/* The server sends no codes, so the driver has one SQLSTATE and one number for all its errors.
 * Refusals come first, since they may quote a record. */
static const struct ks_odbc_error_rule errors[] = {
    {KS_REFUSED, .words = "cannot contain null values"},
    {KS_REFUSED, .words = "character width exceeded"},
    {KS_REFUSED, .words = "too large for column"},
    {KS_REFUSED, .words = "numeric overflow"},
    {KS_REFUSED, .words = "unsupported unicode escape"},
    {KS_REFUSED, .words = "invalid input syntax for type json"},
    {KS_DENIED, .words = "authentication failed"},
    {KS_OUTAGE, .words = "could not serialize"},
    {KS_OUTAGE, .words = "concurrent update or delete"},
    {KS_OUTAGE, .words = "deadlock"},
    {KS_OUTAGE, .words = "query was cancelled"},
    {KS_OUTAGE, .words = "disk is full"},
    {KS_OUTAGE, .words = "transaction rolled back"},
    {0},
};

#define SCHEMA "COALESCE(CAST(? AS NVARCHAR(128)), CURRENT_SCHEMA)"

static const char columns_query[] =
    "SELECT schema, attname, format_type, CASE WHEN attnotnull THEN 1 ELSE 0 END,"
    " CASE WHEN coldefault IS NULL THEN 0 ELSE 1 END, 0 FROM _v_relation_column"
    " WHERE database = CURRENT_CATALOG AND schema = " SCHEMA " AND name = ? AND attnum > 0"
    " ORDER BY attnum";

static const char keys_query[] =
    "SELECT constraintname, CASE WHEN contype = 'p' THEN 1 ELSE 0 END, attname"
    " FROM _v_relation_keydata"
    " WHERE database = CURRENT_CATALOG AND schema = " SCHEMA " AND relation = ?"
    " AND contype IN ('p', 'u') ORDER BY constraintname, conseq";

static const char distribution_query[] =
    "SELECT attname FROM _v_table_dist_map"
    " WHERE database = CURRENT_CATALOG AND schema = " SCHEMA " AND tablename = ?"
    " AND distseqno IS NOT NULL";

static const char *marker(struct ks_arena *arena, const struct ks_odbc_type *type)
{
    return type->base->marker ? type->base->marker : ks_format(arena, "CAST(? AS %s)", type->name);
}

/* Left to itself the server takes the first column, which no UPDATE could then set. */
static const char *distribution(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                const struct ks_table *plan)
{
    struct ks_strings names =
        ks_sql_column_names(arena, dialect, plan, ks_sql_indexing(plan)->distribute);
    if (!names.count)
        names = ks_sql_key_names(arena, dialect, plan);
    if (names.count > MOST_DISTRIBUTION_COLUMNS)
        names.count = MOST_DISTRIBUTION_COLUMNS;
    return names.count ? ks_format(arena, "(%s)", ks_join(arena, &names, ", ")) : "RANDOM";
}

/* Only keys are NOT NULL, because a later schema could never have it dropped. */
static struct ks_strings create_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan)
{
    struct ks_strings cluster =
        ks_sql_column_names(arena, dialect, plan, ks_sql_indexing(plan)->cluster);
    struct ks_strings columns = {0}, statements = {0};

    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
        ks_push(arena, &columns,
                ks_format(arena, "%s %s%s", ks_sql_name(arena, c->name), c->type,
                          c->flags & KS_COLUMN_KEY ? " NOT NULL" : ""));
    const char *sql = ks_format(arena, "%s\nDISTRIBUTE ON %s",
                                ks_sql_table_head(arena, dialect, schema, name, plan, columns),
                                distribution(arena, dialect, plan));
    if (cluster.count)
        sql = ks_format(arena, "%s\nORGANIZE ON (%s)", sql, ks_join(arena, &cluster, ", "));
    ks_push(arena, &statements, sql);
    return statements;
}

static const char *alter_table(struct ks_arena *arena, const char *table,
                               const struct ks_sql_changes *changes)
{
    struct ks_strings columns = {0};

    ks_each(column, &changes->added)
        ks_push(arena, &columns,
                ks_format(arena, "%s %s", ks_sql_name(arena, (*column)->name), (*column)->type));
    return ks_format(arena, "ALTER TABLE %s ADD COLUMN\n    %s", table,
                     ks_join(arena, &columns, ",\n    "));
}

const struct ks_odbc_dialect ks_netezza_dialect = {
    .sql =
        {
            KS_ODBC_DIALECT_PARTS,
            .own = {"NVARCHAR(255)", "BIGINT", "NVARCHAR(2000)", "VARBINARY(16000)", 16000},
            .first_rows = "LIMIT %d",
            .create_table = create_table,
            .alter_table = alter_table,
        },
    .product = "Netezza",
    .types = {.bases = bases, .aliases = aliases},
    .errors = errors,
    .probe = "SELECT 1 WHERE LENGTH(CAST(? AS NVARCHAR(16))) = 3",
    .probe_help = "set UnicodeTranslationOption=utf16 for the driver, in odbcinst.ini",
    .columns_query = columns_query,
    .keys_query = keys_query,
    .distribution_query = distribution_query,
    .schema_query = "SELECT 1 FROM _v_schema WHERE database = CURRENT_CATALOG"
                    " AND UPPER(schema) = UPPER(CAST(? AS NVARCHAR(128)))",
    .national_arguments = true,
    .marker = marker,
};

KS_SQL_SINK(ks_netezza_sink, &ks_netezza_dialect.sql, &ks_odbc_driver, KS_ODBC_LONGEST_NAME,
            .name = "netezza", .print_row = ks_odbc_print_row);
