/* Logs in, and makes sure that the database is the expected one and gets text unchanged. */
#include <string.h>

#include "runtime/base/buffer.h"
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

static const char *connection_string(struct ks_odbc_link *link, const struct ks_setting *settings)
{
    struct ks_settings reader = {.list = settings, .arena = &link->arena, .error = link->error};
    const char *url = ks_setting_text(&reader, "sink.url");
    const char *user = ks_setting_text(&reader, "sink.user");
    const char *password = ks_setting_text(&reader, "sink.password");
    link->status = reader.status;
    if (link->status)
        return NULL;
    if (!url || (!strcasestr(url, "DSN") && !strcasestr(url, "Driver"))) {
        ks_odbc_fail(link, KS_FAULT,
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
    return ks_buffer_finish(&out, &link->arena);
}

static bool connection_ok(struct ks_odbc_link *link, SQLRETURN code)
{
    return ks_odbc_check(link, SQL_HANDLE_DBC, link->connection, code);
}

static bool log_in(struct ks_odbc_link *link, const char *string)
{
    const struct ks_odbc_manager *api = &link->api;
    if (!SQL_SUCCEEDED(api->SQLAllocHandle(SQL_HANDLE_ENV, NULL, &link->environment)) ||
        !SQL_SUCCEEDED(api->SQLSetEnvAttr(link->environment, SQL_ATTR_ODBC_VERSION,
                                          (SQLPOINTER)SQL_OV_ODBC3, 0)) ||
        !SQL_SUCCEEDED(api->SQLAllocHandle(SQL_HANDLE_DBC, link->environment, &link->connection))) {
        ks_odbc_fail(link, KS_FAULT, "unixODBC does not start");
        return false;
    }
    /* Not every driver has it. */
    api->SQLSetConnectAttrW(link->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)LOGIN_SECONDS, 0);
    return connection_ok(link, api->SQLDriverConnectW(link->connection, NULL,
                                                      ks_odbc_wide(&link->arena, string), SQL_NTS,
                                                      NULL, 0, NULL, SQL_DRIVER_NOPROMPT)) &&
           connection_ok(link, api->SQLSetConnectAttrW(link->connection, SQL_ATTR_AUTOCOMMIT,
                                                       (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0));
}

/* A driver may keep another value than the one that was set, and only warn. */
static void check_manual_commit(struct ks_odbc_link *link)
{
    SQLULEN mode = SQL_AUTOCOMMIT_OFF;
    connection_ok(
        link, link->api.SQLGetConnectAttrW(link->connection, SQL_ATTR_AUTOCOMMIT, &mode, 0, NULL));
    if (mode != SQL_AUTOCOMMIT_OFF)
        ks_odbc_fail(link, KS_FAULT,
                     "the driver commits every statement, so rows and offsets could not share a "
                     "transaction: remove what sets autocommit from sink.url or odbc.ini");
}

static void check_session(struct ks_odbc_link *link)
{
    const struct ks_odbc_dialect *dialect = &link->dialect;
    SQLWCHAR wide[64] = {0};
    connection_ok(link,
                  link->api.SQLGetInfoW(link->connection, SQL_DBMS_NAME, wide, sizeof wide, NULL));
    const char *product = ks_odbc_narrow(&link->arena, wide, KS_COUNT(wide));
    if (!strcasestr(product, dialect->product))
        ks_odbc_fail(link, KS_FAULT, "sink.url leads to %s, which is not sink.dialect", product);

    check_manual_commit(link);
    if (dialect->set_up)
        ks_odbc_do(link, dialect->set_up);
    ks_odbc_ask(link, dialect->probe, KS_ODBC_PROBE);
    if (!ks_odbc_fetch(link))
        ks_odbc_fail(link, KS_FAULT, "text beyond ASCII would arrive changed: %s",
                     dialect->probe_help);
}

enum ks_status ks_odbc_connect(struct ks_odbc_link *link, const struct ks_odbc_dialect *dialect,
                               const struct ks_setting *settings, struct ks_error *error)
{
    ks_odbc_disconnect(link);
    *link = (struct ks_odbc_link){.dialect = *dialect, .arena = link->arena, .error = error};
    const char *string = connection_string(link, settings);
    if (string)
        link->status = ks_odbc_manager_load(&link->api, error);
    if (!link->status && log_in(link, string))
        check_session(link);
    if (link->status)
        ks_odbc_disconnect(link);
    return ks_odbc_end(link);
}

/* Oracle commits what is open when a client says goodbye. */
void ks_odbc_disconnect(struct ks_odbc_link *link)
{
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
