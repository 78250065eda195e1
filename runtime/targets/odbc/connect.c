/* Logs in, and makes sure that the database is the expected one and gets text unchanged. */
#include <stdio.h>

#include "runtime/base/settings.h"
#include "runtime/targets/odbc/link.h"

#define LOGIN_SECONDS 10

/* With its semicolon. A value in braces may hold more of those, and }} for a brace. */
static size_t attribute_size(const char *text)
{
    const char *at = text + strcspn(text, "=;");
    if (strncmp(at, "={", 2) == 0)
        for (at += 2; *at && (*at != '}' || *++at == '}');)
            at++;
    at += strcspn(at, ";");
    return (size_t)(at - text) + (*at == ';');
}

static bool is_named(const char *attribute, const char *name)
{
    attribute += strspn(attribute, " \t\r\n");
    return strcspn(attribute, " =") == strlen(name) && !strncasecmp(attribute, name, strlen(name));
}

/* In braces only where it has to be: not every driver removes them. */
static void put_attribute(struct ks_buffer *out, const char *name, const char *value)
{
    if (!value)
        return;
    bool braced = value[strcspn(value, ";{} ")];
    ks_printf(out, "%s%s=%s", out->at == out->start || out->at[-1] == ';' ? "" : ";", name,
              braced ? "{" : "");
    for (; *value; value++)
        ks_printf(out, *value == '}' ? "%c}" : "%c", *value);
    ks_puts(out, braced ? "}" : "");
}

static const char *connection_string(struct ks_sink *sink)
{
    struct ks_settings reader = {
        .list = sink->settings, .arena = &sink->arena, .error = sink->error};
    const char *url = ks_setting_text(&reader, "sink.url");
    const char *user = ks_setting_text(&reader, "sink.user");
    const char *password = ks_setting_text(&reader, "sink.password");
    sink->status = reader.status;
    if (sink->status)
        return NULL;
    if (!url || (!strcasestr(url, "DSN") && !strcasestr(url, "Driver"))) {
        ks_sql_fail(sink, KS_FAULT,
                    "sink.url is not an ODBC connection string: it names no DSN= or Driver=");
        return NULL;
    }
    struct ks_buffer out = {0};
    /* ODBC says that the first of two values counts, and some drivers take the last. */
    for (const char *at = url; *at; at += attribute_size(at))
        if (!(user && is_named(at, "UID")) && !(password && is_named(at, "PWD")))
            ks_put(&out, at, attribute_size(at));
    put_attribute(&out, "UID", user);
    put_attribute(&out, "PWD", password);
    return ks_buffer_finish(&out, &sink->arena);
}

static bool connection_ok(struct ks_sql_link *link, SQLRETURN code)
{
    return ks_odbc_check(link, SQL_HANDLE_DBC, link->connection, code);
}

static bool log_in(struct ks_sql_link *link, const char *string)
{
    const struct ks_odbc_manager *api = &link->api;
    if (!SQL_SUCCEEDED(api->SQLAllocHandle(SQL_HANDLE_ENV, NULL, &link->environment)) ||
        !SQL_SUCCEEDED(api->SQLSetEnvAttr(link->environment, SQL_ATTR_ODBC_VERSION,
                                          (SQLPOINTER)SQL_OV_ODBC3, 0)) ||
        !SQL_SUCCEEDED(api->SQLAllocHandle(SQL_HANDLE_DBC, link->environment, &link->connection))) {
        ks_sql_fail(link->sink, KS_FAULT, "unixODBC does not start");
        return false;
    }
    /* Not every driver has it. */
    api->SQLSetConnectAttrW(link->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)LOGIN_SECONDS, 0);
    return connection_ok(link, api->SQLDriverConnectW(link->connection, NULL,
                                                      ks_odbc_wide(&link->sink->arena, string),
                                                      SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
}

/* A driver may keep another value than the one that was set, and only warn. A connection that might
 * still commit every statement must never get a batch, so it goes. */
void ks_odbc_autocommit(struct ks_sink *sink, bool on)
{
    struct ks_sql_link *link = sink->link;
    if (on)
        ks_odbc_commit(sink);
    if (!link->connection || (on && sink->status))
        return;
    ks_odbc_close_statement(link);
    SQLULEN mode = SQL_AUTOCOMMIT_OFF;
    SQLRETURN code = link->api.SQLSetConnectAttrW(
        link->connection, SQL_ATTR_AUTOCOMMIT,
        on ? (SQLPOINTER)SQL_AUTOCOMMIT_ON : (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
    if (SQL_SUCCEEDED(code) && !on)
        code = link->api.SQLGetConnectAttrW(link->connection, SQL_ATTR_AUTOCOMMIT, &mode, 0, NULL);
    if (connection_ok(link, code) && mode != SQL_AUTOCOMMIT_OFF)
        ks_sql_fail(sink, KS_FAULT,
                    "the driver commits every statement, so rows and offsets could not share a "
                    "transaction: remove what sets autocommit from sink.url or odbc.ini");
    if (!SQL_SUCCEEDED(code) || mode != SQL_AUTOCOMMIT_OFF)
        ks_odbc_close(sink);
}

static void check_session(struct ks_sql_link *link)
{
    const struct ks_odbc_dialect *dialect = link->dialect;
    SQLWCHAR wide[64] = {0};
    connection_ok(link,
                  link->api.SQLGetInfoW(link->connection, SQL_DBMS_NAME, wide, sizeof wide, NULL));
    const char *product = ks_odbc_narrow(&link->sink->arena, wide, KS_COUNT(wide));
    if (!strcasestr(product, dialect->product))
        ks_sql_fail(link->sink, KS_FAULT, "sink.url leads to %s, which is not sink.dialect",
                    product);

    ks_odbc_autocommit(link->sink, false);
    if (dialect->set_up)
        ks_odbc_run(link->sink, dialect->set_up, NULL, 0);
    ks_odbc_ask(link->sink, dialect->probe, KS_ODBC_PROBE);
    if (!ks_sql_fetch(link->sink))
        ks_sql_fail(link->sink, KS_FAULT, "text beyond ASCII would arrive changed: %s",
                    dialect->probe_help);
}

void ks_odbc_connect(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    ks_odbc_close(sink);
    *link = (struct ks_sql_link){.sink = sink,
                                 .dialect = ks_odbc_dialect(sink->dialect),
                                 .without_arrays = link->without_arrays};
    snprintf(sink->name, sizeof sink->name, "%s", link->dialect->product);
    const char *string = connection_string(sink);
    if (string)
        sink->status = ks_odbc_manager_load(&link->api, sink->error);
    if (!sink->status && log_in(link, string))
        check_session(link);
    if (sink->status)
        ks_odbc_close(sink);
}

/* Oracle commits what is open when a client says goodbye. */
void ks_odbc_close(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    sink->is_connected = false;
    ks_odbc_close_statement(link);
    ks_arena_free(&link->arrays);
    if (link->connection) {
        link->api.SQLEndTran(SQL_HANDLE_DBC, link->connection, SQL_ROLLBACK);
        link->api.SQLDisconnect(link->connection);
        link->api.SQLFreeHandle(SQL_HANDLE_DBC, link->connection);
    }
    if (link->environment)
        link->api.SQLFreeHandle(SQL_HANDLE_ENV, link->environment);
    link->connection = link->environment = NULL;
}
