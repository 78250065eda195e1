/* An ODBC driver that has PostgreSQL 15 play Oracle or Netezza, so that tests can run an unchanged
 * kspec without either. `StandIn=Oracle` or `StandIn=Netezza` in the connection string says which.
 *
 * It is linked against PostgreSQL's own driver, where the driver manager finds every function that
 * is not defined here. Each statement is translated on its way there. A column gets PostgreSQL's
 * nearest type, and keeps the real one in its comment. The vendor's clauses at the end of CREATE
 * TABLE become the table's comment. Queries of the catalogue are replaced whole. What
 * the vendor's manual forbids fails here too.
 *
 * Two more attributes make it misbehave: `Arrays=Ignored`, and `NativeError=N` for every error. */
#include <dlfcn.h>
#include <iconv.h>
#include <sql.h>
#include <sqlext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct pair {
    const char *theirs, *ours;
};

#define OF_TABLE                                                                       \
    " JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace" \
    " WHERE nspname = coalesce(CAST(? AS text), current_schema) AND relname = CAST(? AS text)"

/* The columns that a test makes itself have no comment. */
static const char columns_query[] =
    "SELECT nspname, attname, coalesce(col_description(attrelid, attnum), replace(replace("
    "  format_type(atttypid, atttypmod), ' without time zone', ''), 'bytea', 'BLOB')),"
    " attnotnull::int, atthasdef::int, (attgenerated <> '')::int"
    " FROM pg_attribute" OF_TABLE " AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

static const char keys_query[] =
    "SELECT indexrelid::text, indisprimary::int, attname"
    " FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)" OF_TABLE
    " AND indisunique AND indexprs IS NULL AND indpred IS NULL ORDER BY indexrelid, attnum";

static const char hazards_query[] =
    "SELECT 1 FROM (SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D'"
    " UNION ALL SELECT indrelid FROM pg_index WHERE indisexclusion OR indisunique"
    "  AND (indexprs IS NOT NULL OR indpred IS NOT NULL)) AS hazard (attrelid)" OF_TABLE;

static const char cascades_query[] =
    "SELECT schema, child FROM (SELECT confrelid, relnamespace::regnamespace::text, "
    "relname::text"
    " FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid"
    " WHERE confdeltype IN ('c', 'n')) AS reference (attrelid, schema, child)" OF_TABLE;

static const char distribution_query[] =
    "SELECT attname FROM pg_attribute" OF_TABLE " AND strpos(substring(obj_description(c.oid)"
    " FROM '(?n)DISTRIBUTE ON .*'), '\"' || attname || '\"') > 0";

static const char schema_query[] =
    "SELECT 1 FROM pg_namespace WHERE upper(nspname) = upper(CAST(? AS text))";

static const char probe[] = "SELECT 1 WHERE CAST(? AS text) = U&'\\00E9\\20AC\\+01F600'";

/* Whole statements, each known by the first of these that it contains. */
static const struct pair statements[] = {
    {" all_tab_cols ", columns_query},
    {" _v_relation_column ", columns_query},
    {" all_triggers", hazards_query},
    {".delete_rule ", cascades_query},
    {" all_cons_columns ", keys_query},
    {" _v_relation_keydata ", keys_query},
    {" _v_table_dist_map ", distribution_query},
    {" all_users ", schema_query},
    {" _v_schema ", schema_query},
    {" ASCIISTR(?) ", probe},
    {"ALTER SESSION ", "SET TIME ZONE 'UTC'"},
    {"CREATE MATERIALIZED ZONEMAP ", "SELECT"},
};

#define TO_TIMESTAMP "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF')"

static const struct pair phrases[] = {
    {"TO_NUMBER(?)", "CAST(? AS numeric)"},
    {"TO_BINARY_FLOAT(?)", "CAST(? AS real)"},
    {"TO_BINARY_DOUBLE(?)", "CAST(? AS float8)"},
    {"TO_BOOLEAN(?)", "CAST(? AS boolean)"},
    {"TO_DATE(?, 'YYYY-MM-DD HH24:MI:SS')", "CAST(? AS timestamp)"},
    {TO_TIMESTAMP, "CAST(? AS timestamp)"},
    {"FROM_TZ(" TO_TIMESTAMP ", '+00:00')", "CAST(? AS timestamp)"},
    {" dual", " (SELECT) AS dual"},
    {" IS JSON", " LIKE ANY ('{\"[%\", \"{%\"}')"}, /* no scalar, as below `compatible` 20 */
};

/* By the start of a type's name. */
static const struct pair types[] = {
    {"BOOL", "boolean"},
    {"BYTEINT", "bigint"},
    {"SMALLINT", "bigint"},
    {"INT", "bigint"},
    {"BIGINT", "bigint"},
    {"NUM", "numeric"},
    {"FLOAT", "numeric"},
    {"REAL", "real"},
    {"BINARY_FLOAT", "real"},
    {"DOUBLE", "float8"},
    {"BINARY_DOUBLE", "float8"},
    {"CHAR", "text"},
    {"NCHAR", "text"},
    {"VARCHAR", "text"},
    {"NVARCHAR", "text"},
    {"CLOB", "text"},
    {"NCLOB", "text"},
    {"RAW", "bytea"},
    {"BLOB", "bytea"},
    {"VARBINARY", "bytea"},
    {"JSONB", "jsonb"},
    {"JSON", "text"},
    {"TIMESTAMP", "timestamp"},
    {"TIME", "time"},
    {"DATE", "date"},
};

/* Oracle's number for an error, by PostgreSQL's SQLSTATE or words. */
static const struct {
    const char *sign;
    int number;
} oracle_errors[] = {
    {"23505", 1},    {"40P01", 60},   {"23502", 1400},  {"44000", 1402},
    {"23514", 2290}, {"23503", 2291}, {"P0001", 20000}, {"authentication failed", 1017},
};

static bool is_oracle, ignores_arrays;
static int native_error;

/* Of the statement in hand. A thread of kspec has one at a time. */
static _Thread_local struct {
    SQLHDBC connection;
    SQLSMALLINT types[UINT16_MAX + 1]; /* of its parameters, from 1 */
    int parameters;
} current;

/* The caller frees the result, which ends in zeros. */
static void *recode(const char *to, const char *from, const void *text, size_t size)
{
    size_t room = 2 * size;
    char *result = calloc(room + 2, 1), *out = result;
    iconv_t coder = iconv_open(to, from);
    iconv(coder, (char **)&text, &size, &out, &room);
    iconv_close(coder);
    return result;
}

static char *narrow(const SQLWCHAR *text, SQLINTEGER count)
{
    if (count == SQL_NTS)
        for (count = 0; text[count];)
            count++;
    return recode("UTF-8", "UTF-16LE", text, (size_t)count * sizeof *text);
}

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const struct pair *find(const struct pair *pairs, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (starts(text, pairs[i].theirs))
            return &pairs[i];
    return NULL;
}

/* Of a quoted name, with its schema if it has one. */
static int name_size(const char *text)
{
    const char *at = text;
    while (*at == '"' || starts(at, ".\""))
        at = strchr(strchr(at, '"') + 1, '"') + 1;
    return (int)(at - text);
}

static int type_size(const char *text)
{
    static const struct pair ends[] = {
        {" PRECISION", ""}, {" WITH TIME ZONE", ""}, {" WITH LOCAL TIME ZONE", ""}};
    const char *at = text + strcspn(text, " (),\n");
    if (*at == '(')
        at = strchr(at, ')') + 1;
    const struct pair *end = find(ends, COUNT(ends), at);
    return (int)(at - text) + (end ? (int)strlen(end->theirs) : 0);
}

/* NULL unless the text starts with a type. */
static const char *nearest_type(const char *text)
{
    const struct pair *type = find(types, COUNT(types), text);
    return is_oracle && starts(text, "DATE") ? "timestamp" : type ? type->ours : NULL;
}

static void translate_dml(FILE *out, const char *sql)
{
    int markers = 0;
    for (const char *at = sql, *type; *at;) {
        const struct pair *phrase = find(phrases, COUNT(phrases), at);
        if (*at == '"') {
            at += fwrite(at, 1, (size_t)name_size(at), out);
        } else if (phrase) {
            fputs(phrase->ours, out);
            markers += strchr(phrase->theirs, '?') != NULL;
            at += strlen(phrase->theirs);
        } else if (starts(at, "? AS ") && (type = nearest_type(at + 5))) {
            fprintf(out, "? AS %s", type);
            markers++;
            at += 5 + type_size(at + 5);
        } else if (*at == '?') {
            SQLSMALLINT bound = current.types[++markers];
            bool binary = bound == SQL_VARBINARY || bound == SQL_LONGVARBINARY;
            fprintf(out, "CAST(? AS %s)", binary ? "bytea" : "text");
            at++;
        } else {
            fputc(*at++, out);
        }
    }
}

/* One line of CREATE or ALTER TABLE. If it defines a column, that gets its comment. */
static void translate_line(FILE *out, FILE *comments, const char *table, const char *line)
{
    const char *name = strchr(line, '"');
    const char *type = name ? name + name_size(name) : "";
    if (*type++ != ' ' || !nearest_type(type)) {
        translate_dml(out, line);
        return;
    }
    fprintf(out, "%.*s%s", (int)(type - line), line, nearest_type(type));
    translate_dml(out, type + type_size(type));
    fprintf(comments, "; COMMENT ON COLUMN %.*s.%.*s IS '%.*s'", name_size(table), table,
            name_size(name), name, type_size(type), type);
}

static void translate_create(FILE *out, FILE *comments, char *sql)
{
    const char *table = strchr(sql, '"');
    for (char *line = strsep(&sql, "\n"); *line != ')'; line = strsep(&sql, "\n"))
        translate_line(out, comments, table, line);
    fputc(')', out);
    if (sql)
        fprintf(comments, "; COMMENT ON TABLE %.*s IS $clauses$%s$clauses$", name_size(table),
                table, sql);
}

/* After the first, each line is one of: ADD (COLUMN), MODIFY (NAME NULL), or a column. */
static void translate_alter(FILE *out, FILE *comments, char *sql)
{
    const char *table = strchr(strsep(&sql, "\n"), '"');
    for (char *line; (line = strsep(&sql, "\n"));) {
        const char *name = strchr(line, '"');
        bool adds = !starts(line + strspn(line, " "), "MODIFY");
        fprintf(out, "ALTER TABLE %.*s %s ", name_size(table), table, adds ? "ADD" : "ALTER");
        if (is_oracle || sql)
            line[strlen(line) - 1] = 0; /* the bracket, or the comma */
        if (adds)
            translate_line(out, comments, table, name);
        else
            fprintf(out, "%.*s DROP NOT NULL", name_size(name), name);
        fputs(sql ? "; " : "", out);
    }
}

/* UPDATE (SELECT columns FROM t WHERE condition) t SET assignments, with its markers kept in order.
 */
static void translate_update_of_query(FILE *out, const char *sql)
{
    const char *table = strchr(strstr(sql, " FROM "), '"'), *set = strstr(sql, ") t SET ");
    const char *where = table + name_size(table);
    char *text;
    if (asprintf(&text,
                 "WITH found AS (SELECT ctid FROM %.*s%.*s FOR UPDATE) UPDATE %.*s%s WHERE ctid IN "
                 "(TABLE found)",
                 name_size(table), table, (int)(set - where), where, name_size(table), table,
                 set + strlen(") t")) < 0)
        abort();
    translate_dml(out, text);
    free(text);
}

static bool is_lob(SQLSMALLINT type)
{
    return type == SQL_LONGVARBINARY || type == SQL_LONGVARCHAR || type == SQL_WLONGVARCHAR;
}

/* Why the real server would not run the statement, or NULL. */
static const char *objection(const char *sql)
{
    for (int i = 1; is_oracle && i < current.parameters; i++)
        if (is_lob(current.types[i]) && !is_lob(current.types[i + 1]))
            return "ORA-24816: a parameter follows that of a LOB";
    if (!is_oracle && strstr(sql, "LENGTH(CAST(?") && current.types[1] != SQL_WVARCHAR)
        return "a VARCHAR holds only Latin-9";
    if (is_oracle || !starts(sql, "ALTER TABLE "))
        return NULL;
    SQLULEN mode = 0;
    REAL(SQLGetConnectAttrW)(current.connection, SQL_ATTR_AUTOCOMMIT, &mode, 0, NULL);
    return mode == SQL_AUTOCOMMIT_OFF ? "ALTER TABLE cannot run in a transaction" : NULL;
}

static void translate(FILE *out, char *sql)
{
    for (size_t i = 0; i < COUNT(statements); i++)
        if (strstr(sql, statements[i].theirs)) {
            fputs(statements[i].ours, out);
            return;
        }
    char *text;
    size_t size;
    FILE *comments = open_memstream(&text, &size);
    if (starts(sql, "CREATE TABLE "))
        translate_create(out, comments, sql);
    else if (starts(sql, "ALTER TABLE ") && !strstr(sql, "\" RENAME COLUMN \""))
        translate_alter(out, comments, sql);
    else if (starts(sql, "UPDATE ("))
        translate_update_of_query(out, sql);
    else
        translate_dml(out, sql);
    fclose(comments);
    fputs(text, out);
    free(text);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

SQLRETURN SQLExecDirectW(SQLHSTMT statement, SQLWCHAR *text, SQLINTEGER count)
{
    char *theirs = narrow(text, count), *ours;
    size_t size;
    FILE *out = open_memstream(&ours, &size);
    SQLULEN rows = 1;
    REAL(SQLGetStmtAttrW)(statement, SQL_ATTR_PARAMSET_SIZE, &rows, 0, NULL);
    const char *why = objection(theirs), *table = strchr(theirs, '"');
    if (why)
        fprintf(out, "DO $$ BEGIN RAISE '%s' USING ERRCODE = 'XX000'; END $$", why);
    else if (ignores_arrays && rows > 1)
        fprintf(out, "DELETE FROM %.*s WHERE false", name_size(table), table);
    else
        translate(out, theirs);
    fclose(out);
    SQLWCHAR *wide = recode("UTF-16LE", "UTF-8", ours, size);
    SQLRETURN code = REAL(SQLExecDirectW)(statement, wide, SQL_NTS);
    free(wide);
    free(ours);
    free(theirs);
    return code;
}

SQLRETURN SQLAllocHandle(SQLSMALLINT kind, SQLHANDLE parent, SQLHANDLE *out)
{
    current.connection = parent;
    current.parameters = 0;
    return REAL(SQLAllocHandle)(kind, parent, out);
}

SQLRETURN SQLBindParameter(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT direction,
                           SQLSMALLINT c_type, SQLSMALLINT sql_type, SQLULEN size,
                           SQLSMALLINT digits, SQLPOINTER values, SQLLEN width, SQLLEN *sizes)
{
    current.types[number] = sql_type;
    current.parameters = number;
    return REAL(SQLBindParameter)(statement, number, direction, c_type, sql_type, size, digits,
                                  values, width, sizes);
}

SQLRETURN SQLDriverConnectW(SQLHDBC connection, SQLHWND window, SQLWCHAR *string, SQLSMALLINT count,
                            SQLWCHAR *full, SQLSMALLINT room, SQLSMALLINT *length,
                            SQLUSMALLINT prompt)
{
    char *attributes = narrow(string, count);
    is_oracle = strstr(attributes, "StandIn=Oracle");
    ignores_arrays = strstr(attributes, "Arrays=Ignored");
    const char *error = strstr(attributes, "NativeError=");
    native_error = error ? (int)strtol(strchr(error, '=') + 1, NULL, 10) : 0;
    free(attributes);
    return REAL(SQLDriverConnectW)(connection, window, string, count, full, room, length, prompt);
}

SQLRETURN SQLGetInfoW(SQLHDBC connection, SQLUSMALLINT what, SQLPOINTER out, SQLSMALLINT room,
                      SQLSMALLINT *length)
{
    static const SQLWCHAR names[][sizeof "Netezza"] = {u"Netezza", u"Oracle"};
    if (what != SQL_DBMS_NAME)
        return REAL(SQLGetInfoW)(connection, what, out, room, length);
    memcpy(out, names[is_oracle], sizeof *names);
    return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagRecW(SQLSMALLINT kind, SQLHANDLE handle, SQLSMALLINT record, SQLWCHAR *state,
                         SQLINTEGER *native, SQLWCHAR *text, SQLSMALLINT room, SQLSMALLINT *length)
{
    SQLRETURN code = REAL(SQLGetDiagRecW)(kind, handle, record, state, native, text, room, length);
    if (!SQL_SUCCEEDED(code))
        return code;
    char *sqlstate = narrow(state, SQL_SQLSTATE_SIZE), *message = narrow(text, SQL_NTS);
    *native = 0;
    for (size_t i = 0; is_oracle && i < COUNT(oracle_errors); i++)
        if (!strcmp(sqlstate, oracle_errors[i].sign) || strstr(message, oracle_errors[i].sign))
            *native = oracle_errors[i].number;
    if (native_error) {
        *native = native_error;
        memcpy(state, u"HY000", sizeof u"HY000");
    }
    free(message);
    free(sqlstate);
    return code;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
