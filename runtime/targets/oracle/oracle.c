/* Oracle 12.2 and newer. */
#include "runtime/targets/oracle/oracle.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/map.h"
#include "runtime/sql/session.h"

#define TO_TIMESTAMP "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF')"
#define IN_UTC "FROM_TZ(" TO_TIMESTAMP ", '+00:00')"

enum {
    LARGEST_LOB = 1 << 30, /* kspec's limit, not Oracle's */
    FULL = KS_ODBC_NOT_EMPTY,
    NATIONAL = KS_ODBC_NATIONAL,
    SIZED = KS_ODBC_SIZED,
    LARGE = KS_ODBC_LARGE,
};

/* Lengths over 4000 bytes, or 2000 for RAW, need MAX_STRING_SIZE = EXTENDED. CHAR has no marker:
 * a parameter equals a padded value only once it is cast. */
static const struct ks_odbc_base bases[] = {
    {"NUMBER", KS_ODBC_DECIMAL, 38, 38, 0, 0, "TO_NUMBER(?)"},
    {"FLOAT", KS_ODBC_DECIMAL, 37, 0, 0, 0, "TO_NUMBER(?)"}, /* 126 bits */
    {"BINARY_FLOAT", KS_ODBC_FLOAT32, 32, 0, 0, 0, "TO_BINARY_FLOAT(?)"},
    {"BINARY_DOUBLE", KS_ODBC_FLOAT64, 64, 0, 0, 0, "TO_BINARY_DOUBLE(?)"},
    {"BOOLEAN", KS_ODBC_BOOLEAN, 0, 0, 0, 0, "TO_BOOLEAN(?)"},
    {"VARCHAR2", KS_ODBC_TEXT, 0, 32767, FULL | KS_ODBC_IN_BYTES, SIZED, "?"},
    {"NVARCHAR2", KS_ODBC_TEXT, 0, 16383, FULL | KS_ODBC_IN_UTF16, SIZED | NATIONAL, "?"},
    {"CHAR", KS_ODBC_TEXT, 1, 2000, FULL | KS_ODBC_IN_BYTES, 0, NULL},
    {"NCHAR", KS_ODBC_TEXT, 1, 1000, FULL | KS_ODBC_IN_UTF16, NATIONAL, NULL},
    {"CLOB", KS_ODBC_TEXT, LARGEST_LOB, 0, FULL, LARGE, "?"},
    {"NCLOB", KS_ODBC_TEXT, LARGEST_LOB, 0, FULL, LARGE | NATIONAL, "?"},
    {"RAW", KS_ODBC_BYTES, 0, 32767, FULL, SIZED, "?"},
    {"BLOB", KS_ODBC_BYTES, LARGEST_LOB, 0, FULL, LARGE, "?"},
    {"JSON", KS_ODBC_JSON, LARGEST_LOB, 0, 0, LARGE, "?"},
    {"DATE", KS_ODBC_DATE, 0, 0, KS_ODBC_JULIAN, KS_ODBC_CLOCKED,
     "TO_DATE(?, 'YYYY-MM-DD HH24:MI:SS')"},
    {"TIMESTAMP", KS_ODBC_TIMESTAMP, 6, 9, KS_ODBC_JULIAN, 0, TO_TIMESTAMP},
    {"TIMESTAMP WITH TIME ZONE", KS_ODBC_TIMESTAMP, 6, 9, KS_ODBC_JULIAN, 0, IN_UTC},
    {"TIMESTAMP WITH LOCAL TIME ZONE", KS_ODBC_TIMESTAMP, 6, 9, KS_ODBC_JULIAN, 0, IN_UTC},
    {0},
};

static const struct ks_odbc_alias aliases[] = {
    {"INTEGER", "NUMBER(38)"},  {"INT", "NUMBER(38)"},
    {"SMALLINT", "NUMBER(38)"}, {"NUMERIC", "NUMBER(38)"},
    {"DECIMAL", "NUMBER(38)"},  {"DOUBLE PRECISION", "FLOAT"},
    {"VARCHAR", "VARCHAR2"},    {"CHARACTER VARYING", "VARCHAR2"},
    {"CHARACTER", "CHAR"},      {0},
};

#define ORA(class, ...) RANGE(class, __VA_ARGS__, __VA_ARGS__, 0)
#define RANGE(class, from, to, ...)                      \
    {                                                    \
        .status = (class), .first = (from), .last = (to) \
    }

/* The driver gives most of these the SQLSTATE HY000. */
static const struct ks_odbc_error_rule errors[] = {
    ORA(KS_DENIED, 1005),         /* empty password */
    ORA(KS_DENIED, 1017),         /* wrong user or password */
    ORA(KS_DENIED, 1045),         /* no CREATE SESSION */
    ORA(KS_DENIED, 28000, 28001), /* account locked, password expired */

    ORA(KS_OUTAGE, 18, 20),       /* too many sessions or processes */
    ORA(KS_OUTAGE, 22),           /* session gone */
    ORA(KS_OUTAGE, 28),           /* session killed */
    ORA(KS_OUTAGE, 31),           /* about to be */
    ORA(KS_OUTAGE, 45),           /* ended without replay */
    ORA(KS_OUTAGE, 54),           /* resource busy */
    ORA(KS_OUTAGE, 60),           /* deadlock */
    ORA(KS_OUTAGE, 257),          /* archiver stuck */
    ORA(KS_OUTAGE, 602, 603),     /* the session's process died */
    ORA(KS_OUTAGE, 609),          /* or could not attach */
    ORA(KS_OUTAGE, 1012, 1014),   /* not logged on, cancelled, shutting down */
    ORA(KS_OUTAGE, 1033, 1035),   /* starting, down, restricted */
    ORA(KS_OUTAGE, 1041),         /* the client has lost its session */
    ORA(KS_OUTAGE, 1089, 1092),   /* shutting down */
    ORA(KS_OUTAGE, 1109),         /* not open */
    ORA(KS_OUTAGE, 1536),         /* over quota */
    ORA(KS_OUTAGE, 1555),         /* snapshot too old */
    ORA(KS_OUTAGE, 1650, 1659),   /* tablespace full */
    ORA(KS_OUTAGE, 1683, 1692),   /* the same, for partitions and LOBs */
    ORA(KS_OUTAGE, 2396),         /* idle too long */
    ORA(KS_OUTAGE, 3113, 3114),   /* connection lost */
    ORA(KS_OUTAGE, 3135, 3136),   /* likewise, or timed out */
    ORA(KS_OUTAGE, 4030, 4031),   /* out of memory */
    ORA(KS_OUTAGE, 8177),         /* cannot serialise */
    ORA(KS_OUTAGE, 12150, 12236), /* network; a failed DNS look-up can be 12154 */
    ORA(KS_OUTAGE, 12262),        /* or this, in newer clients */
    ORA(KS_OUTAGE, 12500, 12637), /* listener and transport */
    ORA(KS_OUTAGE, 16000),        /* a read-only standby */
    ORA(KS_OUTAGE, 25400, 25409), /* failed over */
    ORA(KS_OUTAGE, 27146),        /* the instance is gone */
    ORA(KS_OUTAGE, 30036),        /* undo full */

    ORA(KS_REFUSED, 1),            /* unique constraint */
    ORA(KS_REFUSED, 1400),         /* NULL inserted */
    ORA(KS_REFUSED, 1402),         /* a view's WITH CHECK OPTION */
    ORA(KS_REFUSED, 1407),         /* NULL by an update */
    ORA(KS_REFUSED, 1426),         /* numeric overflow */
    ORA(KS_REFUSED, 1438),         /* more digits than the precision */
    ORA(KS_REFUSED, 1461),         /* too long to bind */
    ORA(KS_REFUSED, 1839, 1841),   /* no such date */
    ORA(KS_REFUSED, 2290, 2292),   /* check constraint, foreign key */
    ORA(KS_REFUSED, 12899),        /* too large for the column */
    ORA(KS_REFUSED, 20000, 20999), /* RAISE_APPLICATION_ERROR, in a trigger */
    ORA(KS_REFUSED, 40441),        /* not JSON */
    {0},
};

#define OWNER "NVL(?, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))"

/* DATA_TYPE has a timestamp's precision already. */
static const char columns_query[] =
    "SELECT c.owner, c.column_name, c.data_type || CASE"
    " WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL"
    "  THEN '(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')'"
    " WHEN c.data_type = 'FLOAT' AND c.data_precision < 126 THEN '(' || c.data_precision || ')'"
    " WHEN c.data_type IN ('VARCHAR2', 'CHAR')"
    "  THEN '(' || c.char_length || DECODE(c.char_used, 'C', ' CHAR)', ' BYTE)')"
    " WHEN c.data_type IN ('NVARCHAR2', 'NCHAR') THEN '(' || c.char_length || ')'"
    " WHEN c.data_type = 'RAW' THEN '(' || c.data_length || ')' END,"
    " CASE WHEN c.nullable = 'N' THEN 1 ELSE 0 END,"
    " CASE WHEN c.default_length > 0 THEN 1 ELSE 0 END,"
    " CASE WHEN c.virtual_column = 'YES' OR i.generation_type = 'ALWAYS' THEN 1 ELSE 0 END"
    " FROM all_tab_cols c LEFT JOIN all_tab_identity_cols i"
    "  ON i.owner = c.owner AND i.table_name = c.table_name AND i.column_name = c.column_name"
    " WHERE c.owner = " OWNER " AND c.table_name = ? AND c.user_generated = 'YES'"
    " ORDER BY c.internal_column_id";

/* A unique index on plain columns is as good as a constraint, and may share the name of one. */
static const char keys_query[] =
    "SELECT key_name, is_primary, column_name FROM ("
    " SELECT k.owner, k.table_name, 'C ' || k.constraint_name AS key_name,"
    "  CASE WHEN k.constraint_type = 'P' THEN 1 ELSE 0 END AS is_primary, c.column_name, c.position"
    " FROM all_constraints k JOIN all_cons_columns c"
    "  ON c.owner = k.owner AND c.constraint_name = k.constraint_name"
    " WHERE k.constraint_type IN ('P', 'U') AND k.status = 'ENABLED'"
    " UNION ALL"
    " SELECT i.table_owner, i.table_name, 'I ' || i.owner || '.' || i.index_name, 0,"
    "  c.column_name, c.column_position"
    " FROM all_indexes i JOIN all_ind_columns c"
    "  ON c.index_owner = i.owner AND c.index_name = i.index_name"
    " WHERE i.uniqueness = 'UNIQUE' AND i.index_type IN ('NORMAL', 'NORMAL/REV')"
    "  AND NOT EXISTS (SELECT 1 FROM all_constraints k WHERE k.owner = i.table_owner"
    "   AND k.table_name = i.table_name AND k.index_name = i.index_name))"
    " WHERE owner = " OWNER " AND table_name = ? ORDER BY key_name, position";

static const char hazards_query[] =
    "SELECT 1 FROM (SELECT table_owner, table_name FROM all_triggers WHERE status = 'ENABLED'"
    " UNION ALL SELECT table_owner, table_name FROM all_indexes"
    "  WHERE uniqueness = 'UNIQUE' AND index_type LIKE 'FUNCTION-BASED%')"
    " WHERE table_owner = " OWNER " AND table_name = ?";

static const char cascades_query[] =
    "SELECT child.owner, child.table_name FROM all_constraints child JOIN all_constraints k"
    "  ON k.owner = child.r_owner AND k.constraint_name = child.r_constraint_name"
    " WHERE child.constraint_type = 'R' AND child.status = 'ENABLED'"
    " AND child.delete_rule <> 'NO ACTION' AND k.owner = " OWNER " AND k.table_name = ?";

static const char *marker(struct ks_arena *arena, const struct ks_odbc_type *type)
{
    return type->base->marker ? type->base->marker : ks_format(arena, "CAST(? AS %s)", type->name);
}

/* IS JSON refuses a bare scalar unless the database's `compatible` is 20 or more. */
static const char *definition(struct ks_arena *arena, const struct ks_column *column, bool not_null)
{
    const char *line = ks_format(arena, "%s %s%s", ks_sql_name(arena, column->name), column->type,
                                 not_null ? " NOT NULL" : "");
    bool is_document = column->wire == KS_ODBC_JSON && strcmp(column->type, "JSON") != 0 &&
                       !(column->flags & KS_COLUMN_SCALARS);
    return is_document
               ? ks_format(arena, "%s CHECK (%s IS JSON)", line, ks_sql_name(arena, column->name))
               : line;
}

static const char *zonemap_name(struct ks_arena *arena, const char *table)
{
    const char *name = ks_format(arena, "%s_zm", table);
    return strlen(name) <= KS_ODBC_LONGEST_NAME
               ? name
               : ks_format(arena, "kspec_%016" PRIx64 "_zm", ks_hash(table, strlen(table)));
}

static struct ks_strings create_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan)
{
    const struct ks_indexing *indexing = ks_sql_indexing(plan);
    struct ks_strings distribute = ks_sql_column_names(arena, dialect, plan, indexing->distribute);
    struct ks_strings cluster = ks_sql_column_names(arena, dialect, plan, indexing->cluster);
    struct ks_strings zonemap = ks_sql_column_names(arena, dialect, plan, indexing->zonemap);
    struct ks_strings columns = {0}, clauses = {0}, statements = {0};

    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
        ks_push(arena, &columns,
                definition(arena, c, c->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY)));
    ks_push(arena, &clauses, ks_sql_table_head(arena, dialect, schema, name, plan, columns));
    if (distribute.count)
        ks_push(arena, &clauses,
                ks_format(arena, "PARTITION BY HASH (%s) PARTITIONS %d",
                          ks_join(arena, &distribute, ", "), indexing->partitions));
    if (cluster.count)
        ks_push(arena, &clauses,
                ks_format(arena, "CLUSTERING BY INTERLEAVED ORDER (%s)",
                          ks_join(arena, &cluster, ", ")));
    if (distribute.count) /* or no update could change those columns */
        ks_push(arena, &clauses, "ENABLE ROW MOVEMENT");
    ks_push(arena, &statements, ks_join(arena, &clauses, "\n"));
    if (zonemap.count)
        ks_push(arena, &statements,
                ks_format(arena, "CREATE MATERIALIZED ZONEMAP %s REFRESH FAST ON COMMIT ON %s (%s)",
                          ks_sql_table(arena, schema, zonemap_name(arena, name)),
                          ks_sql_table(arena, schema, name), ks_join(arena, &zonemap, ", ")));
    return statements;
}

static const char *alter_table(struct ks_arena *arena, const char *table,
                               const struct ks_sql_changes *changes)
{
    struct ks_strings actions = {0};

    ks_each(column, &changes->added)
        ks_push(arena, &actions, ks_format(arena, "ADD (%s)", definition(arena, *column, false)));
    ks_each(column, &changes->loosened)
        ks_push(arena, &actions,
                ks_format(arena, "MODIFY (%s NULL)", ks_sql_name(arena, (*column)->name)));
    return ks_format(arena, "ALTER TABLE %s\n    %s", table, ks_join(arena, &actions, "\n    "));
}

const struct ks_odbc_dialect ks_oracle_dialect = {
    .sql =
        {
            KS_ODBC_DIALECT_PARTS,
            .own = {"VARCHAR2(255 CHAR)", "NUMBER(19)", "VARCHAR2(4000 BYTE)", "BLOB", LARGEST_LOB},
            .first_rows = "FETCH FIRST %d ROWS ONLY",
            .savepoints = true,
            .deferrable = true,
            .enforces_keys = true,
            .drops_not_null = true,
            .create_table = create_table,
            .alter_table = alter_table,
        },
    .product = "Oracle",
    .types = {bases, aliases, .any_scale = true},
    .errors = errors,
    .duplicate_key = 1,
    .no_parent = 2291,
    .has_child = 2292,
    .set_up = "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = 'GREGORIAN'"
              " NLS_COMP = 'BINARY' TIME_ZONE = '+00:00'",
    .set_up_reading = "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS'"
                      " NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'"
                      " NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'",
    .probe = "SELECT 1 FROM dual WHERE ASCIISTR(?) = '\\00E9\\20AC\\D83D\\DE00'",
    .probe_help = "set NLS_LANG=.AL32UTF8, and use a database whose character set is AL32UTF8",
    .columns_query = columns_query,
    .keys_query = keys_query,
    .hazards_query = hazards_query,
    .cascades_query = cascades_query,
    .schema_query = "SELECT 1 FROM all_users WHERE UPPER(username) = UPPER(?)",
    .dual = "dual",
    .lobs_last = true,
    .marker = marker,
};

KS_SQL_SINK(ks_oracle_sink, &ks_oracle_dialect.sql, &ks_odbc_driver, KS_ODBC_LONGEST_NAME,
            .name = "oracle", .print_row = ks_odbc_print_row);
