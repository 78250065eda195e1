/* Runs statements from parameter arrays, and reads their results. */
#include "runtime/targets/odbc/link.h"

enum {
    /* Arrays are as wide as their longest value, so one long value could make them huge. */
    MOST_ARRAY_BYTES = 4 << 20,
    FETCHED_BYTES = 8192,
};

static bool statement_ok(struct ks_sql_link *link, SQLRETURN code)
{
    return ks_odbc_check(link, SQL_HANDLE_STMT, link->statement, code);
}

void ks_odbc_close_statement(struct ks_sql_link *link)
{
    if (link->statement)
        link->api.SQLFreeHandle(SQL_HANDLE_STMT, link->statement);
    link->statement = NULL;
    link->met_duplicate = false;
    ks_arena_reset(&link->arrays);
}

static void set_pointer(struct ks_sql_link *link, SQLINTEGER attribute, void *pointer)
{
    statement_ok(link, link->api.SQLSetStmtAttrW(link->statement, attribute, pointer, 0));
}

static void set_number(struct ks_sql_link *link, SQLINTEGER attribute, uintptr_t number)
{
    set_pointer(link, attribute, (void *)number); /* NOLINT(performance-no-int-to-ptr) */
}

/* Text for a plain column is not sent as national text, or Oracle would convert the column to
 * compare them, and pass over its index. */
static SQLSMALLINT sql_type_of(const struct ks_odbc_base *base)
{
    bool large = base && base->traits & KS_ODBC_LARGE;
    if (base && base->kind == KS_ODBC_BYTES)
        return large ? SQL_LONGVARBINARY : SQL_VARBINARY;
    if (base && base->traits & KS_ODBC_NATIONAL)
        return large ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
    return large ? SQL_LONGVARCHAR : SQL_VARCHAR;
}

static void bind_array(struct ks_sql_link *link, size_t index,
                       const struct ks_odbc_parameter *parameter, struct ks_sql_cell *const *rows,
                       size_t count)
{
    bool binary = parameter->base && parameter->base->kind == KS_ODBC_BYTES;
    int32_t longest = 1;
    for (size_t row = 0; row < count; row++)
        if (rows[row][parameter->cell].size > longest)
            longest = rows[row][parameter->cell].size;

    size_t width = binary ? (size_t)longest : ((size_t)longest + 1) * sizeof(SQLWCHAR);
    char *values = ks_alloc(&link->arrays, width * count);
    SQLLEN *sizes = ks_new_array(&link->arrays, SQLLEN, count);
    for (size_t row = 0; row < count; row++) {
        struct ks_sql_cell cell = rows[row][parameter->cell];
        void *value = values + row * width;
        sizes[row] = cell.size < 0 ? SQL_NULL_DATA : cell.size;
        if (cell.size > 0 && binary)
            memcpy(value, cell.bytes, (size_t)cell.size);
        else if (cell.size > 0)
            sizes[row] =
                (SQLLEN)(ks_odbc_widen(value, cell.bytes, (size_t)cell.size) * sizeof(SQLWCHAR));
    }
    statement_ok(link, link->api.SQLBindParameter(
                           link->statement, (SQLUSMALLINT)(index + 1), SQL_PARAM_INPUT,
                           binary ? SQL_C_BINARY : SQL_C_WCHAR, sql_type_of(parameter->base),
                           (SQLULEN)longest, 0, values, (SQLLEN)width, sizes));
}

/* A driver may answer SQL_SUCCESS_WITH_INFO when only some rows failed, or report a failure only
 * with a later row's result. Which rows it marks is not to be trusted, and one that takes the array
 * as a whole marks none. */
static bool outcome_ok(struct ks_sql_link *link, SQLRETURN code, const SQLUSMALLINT *outcomes,
                       size_t count)
{
    if (code == SQL_SUCCESS_WITH_INFO && ks_odbc_has_error(link))
        code = SQL_ERROR;
    for (size_t row = 0; code != SQL_SUCCESS && row < count; row++)
        if (outcomes[row] == SQL_PARAM_ERROR)
            code = SQL_ERROR;
    return statement_ok(link, code);
}

/* Netezza's driver has been seen to insert nothing from an array, and report success. What it did
 * do is unknown, so the transaction has to start again. */
static void give_up_arrays(struct ks_sql_link *link)
{
    link->without_arrays = true;
    ks_sql_fail(link->sink, KS_OUTAGE,
                "the driver passed over rows of an array, so they will now be sent one at a time");
}

static void execute_array(struct ks_sql_link *link, SQLWCHAR *sql, size_t count,
                          bool always_inserts)
{
    SQLULEN *processed = ks_new(&link->arrays, SQLULEN);
    set_pointer(link, SQL_ATTR_PARAMS_PROCESSED_PTR, processed);
    SQLUSMALLINT *outcomes = ks_new_array(&link->arrays, SQLUSMALLINT, count);
    for (size_t row = 0; row < count; row++)
        outcomes[row] = SQL_PARAM_SUCCESS;
    set_pointer(link, SQL_ATTR_PARAM_STATUS_PTR, outcomes);
    SQLRETURN code = link->api.SQLSetStmtAttrW(link->statement, SQL_ATTR_PARAMSET_SIZE,
                                               (void *)count, 0); /* NOLINT(performance-*) */
    if (code != SQL_SUCCESS) /* a warning means that it chose another size */
        ks_odbc_diagnose(link, SQL_HANDLE_STMT, link->statement);
    if (link->sink->status)
        return;

    SQLLEN inserted = 0;
    code = link->api.SQLExecDirectW(link->statement, sql, SQL_NTS);
    /* From the execution itself, SQL_NO_DATA says only that no row was changed. */
    while (outcome_ok(link, code, outcomes, count)) {
        if (always_inserts && !inserted)
            link->api.SQLRowCount(link->statement, &inserted);
        code = link->api.SQLMoreResults(link->statement);
        if (code == SQL_NO_DATA)
            break;
    }
    if (!link->sink->status && (*processed < count || (always_inserts && !inserted)))
        give_up_arrays(link);
}

static void execute(struct ks_sql_link *link, const struct ks_odbc_statement *statement,
                    struct ks_sql_cell *const *rows, size_t count)
{
    ks_odbc_close_statement(link);
    if (!ks_odbc_check(
            link, SQL_HANDLE_DBC, link->connection,
            link->api.SQLAllocHandle(SQL_HANDLE_STMT, link->connection, &link->statement)))
        return;
    if (link->sink->patience)
        set_number(link, SQL_ATTR_QUERY_TIMEOUT, (uintptr_t)link->sink->patience);
    for (size_t i = 0; i < statement->parameters.count; i++)
        bind_array(link, i, &statement->parameters.items[i], rows, count);

    SQLWCHAR *sql = ks_odbc_wide(&link->arrays, statement->sql);
    if (count > 1)
        execute_array(link, sql, count, statement->always_inserts);
    else if (!link->sink->status)
        statement_ok(link, link->api.SQLExecDirectW(link->statement, sql, SQL_NTS));
}

/* Each parameter's longest value may be in another row. Without parameters there is no array. */
static size_t rows_that_fit(struct ks_sql_link *link, const struct ks_odbc_statement *statement,
                            struct ks_sql_cell *const *rows, size_t count)
{
    size_t parameters = statement->parameters.count, width = parameters;
    int32_t *longest = ks_new_array(&link->arrays, int32_t, parameters);
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < parameters; i++) {
            int32_t size = rows[row][statement->parameters.items[i].cell].size;
            if (size > longest[i]) {
                width += (size_t)(size - longest[i]);
                longest[i] = size;
            }
        }
        if (row && (!width || width * (row + 1) > MOST_ARRAY_BYTES))
            return row;
    }
    return count;
}

void ks_odbc_execute(struct ks_sql_link *link, const struct ks_odbc_statement *statement,
                     struct ks_sql_cell *const *rows, size_t count)
{
    for (size_t done = 0, size; done < count && !link->sink->status; done += size) {
        size = link->without_arrays ? 1 : rows_that_fit(link, statement, rows + done, count - done);
        execute(link, statement, rows + done, size);
    }
}

void ks_odbc_run(struct ks_sink *sink, const char *sql, const char *const *arguments, size_t count)
{
    static const struct ks_odbc_base national = {.kind = KS_ODBC_TEXT, .traits = KS_ODBC_NATIONAL};
    const struct ks_odbc_base *base = sink->link->dialect->national_arguments ? &national : NULL;
    struct ks_odbc_statement statement = {.sql = sql};
    struct ks_sql_cell *row = ks_new_array(&sink->arena, struct ks_sql_cell, count);
    for (size_t i = 0; i < count; i++) {
        row[i] = ks_sql_text_cell(arguments[i]);
        ks_push(&sink->arena, &statement.parameters, {(int)i, base});
    }
    ks_odbc_execute(sink->link, &statement, &row, 1);
}

int64_t ks_odbc_changed(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    SQLLEN count = 0;
    if (!link->sink->status)
        statement_ok(link, link->api.SQLRowCount(link->statement, &count));
    if (count < 0)
        ks_sql_fail(link->sink, KS_FAULT,
                    "the driver does not say how many rows a statement changed");
    return count;
}

bool ks_odbc_fetch(struct ks_sink *sink)
{
    if (!sink->link->statement)
        return false;
    SQLRETURN code = sink->link->api.SQLFetch(sink->link->statement);
    return statement_ok(sink->link, code) && code != SQL_NO_DATA;
}

/* Appends the field, piece by piece. False for NULL. */
static bool get(struct ks_sql_link *link, int field, SQLSMALLINT as, struct ks_buffer *out)
{
    SQLLEN room = FETCHED_BYTES - (as == SQL_C_WCHAR ? (SQLLEN)sizeof(SQLWCHAR) : 0);
    for (SQLLEN left = 0; !link->sink->status;) {
        SQLRETURN code =
            link->api.SQLGetData(link->statement, (SQLUSMALLINT)field, as,
                                 ks_buffer_room(out, FETCHED_BYTES), FETCHED_BYTES, &left);
        if (!statement_ok(link, code) || left == SQL_NULL_DATA)
            break;
        bool more = code != SQL_NO_DATA && (left == SQL_NO_TOTAL || left > room);
        out->at += more ? room : code == SQL_NO_DATA ? 0 : left;
        if (!more)
            return true;
    }
    return false;
}

struct ks_value ks_odbc_field(struct ks_sink *sink, int index, bool binary, struct ks_arena *arena)
{
    struct ks_buffer got = {0};
    struct ks_value value = {0};
    if (!get(sink->link, index + 1, binary ? SQL_C_BINARY : SQL_C_WCHAR, &got)) {
        value.null = KS_NULL;
    } else if (binary) {
        value.size = ks_buffer_size(&got);
        value.p = (ks_u8 *)ks_strndup(arena, got.start, value.size);
    } else {
        value.p = (ks_u8 *)ks_odbc_narrow(arena, (void *)got.start,
                                          ks_buffer_size(&got) / sizeof(SQLWCHAR));
        value.size = strlen((const char *)value.p);
    }
    ks_buffer_free(&got);
    return value;
}
