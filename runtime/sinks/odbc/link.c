/* Transactions, and what a failure means. */
#include "runtime/sinks/odbc/link.h"

#include <string.h>

/* Where the dialect has no rule, the first prefix that matches decides. Any other is a fault. */
static const struct {
    const char *prefix;
    enum ks_status status;
} states[] = {
    {"08", KS_OUTAGE},    /* connection exception */
    {"25006", KS_OUTAGE}, /* read-only */
    {"40", KS_OUTAGE},    /* deadlock, serialisation failure */
    {"53", KS_OUTAGE},    /* out of resources */
    {"57", KS_OUTAGE},    /* cancelled, shutting down */
    {"HY008", KS_OUTAGE}, /* cancelled */
    {"HYT", KS_OUTAGE},   /* timed out */
    {"28", KS_DENIED},    /* invalid authorisation */
    {"22", KS_REFUSED},   /* data exception */
    {"23", KS_REFUSED},   /* integrity constraint */
};

void ks_odbc_fail(struct ks_odbc_link *link, enum ks_status status, const char *format, ...)
{
    if (link->status)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = ks_vformat(&link->arena, format, arguments);
    va_end(arguments);
    link->status = ks_fail(link->error, status, "%s: %s", link->dialect.product, text);
}

static enum ks_status classify(const struct ks_odbc_link *link, const char *state, int native,
                               const char *message)
{
    for (const struct ks_odbc_error_rule *rule = link->dialect.errors; rule->status; rule++)
        if (rule->words ? strcasestr(message, rule->words) != NULL
                        : native >= rule->first && native <= rule->last)
            return rule->status;
    for (size_t i = 0; i < KS_COUNT(states); i++)
        if (strncmp(state, states[i].prefix, strlen(states[i].prefix)) == 0)
            return states[i].status;
    return KS_FAULT;
}

static bool connection_is_dead(const struct ks_odbc_link *link)
{
    SQLULEN dead = SQL_CD_FALSE;
    link->api.SQLGetConnectAttrW(link->connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead == SQL_CD_TRUE;
}

/* The first record that is no mere warning. Its later lines may quote a whole row. */
void ks_odbc_diagnose(struct ks_odbc_link *link, SQLSMALLINT kind, SQLHANDLE handle)
{
    const char *state = "HY000", *message = "the driver gives no reason";
    SQLINTEGER native = 0;
    for (SQLSMALLINT record = 1;; record++) {
        SQLWCHAR code[SQL_SQLSTATE_SIZE + 1], text[SQL_MAX_MESSAGE_LENGTH] = {0};
        SQLSMALLINT length;
        if (!SQL_SUCCEEDED(link->api.SQLGetDiagRecW(kind, handle, record, code, &native, text,
                                                    KS_COUNT(text) - 1, &length)))
            break;
        state = ks_odbc_narrow(&link->arena, code, SQL_SQLSTATE_SIZE);
        message = ks_odbc_narrow(&link->arena, text, KS_COUNT(text));
        if (strncmp(state, "01", 2) != 0)
            break;
    }
    message = ks_strndup(&link->arena, message, strcspn(message, "\n"));
    enum ks_status status = classify(link, state, native, message);
    if (status == KS_FAULT && link->statement && connection_is_dead(link))
        status = KS_OUTAGE;
    ks_odbc_fail(link, status, "%s (SQLSTATE %s)", message, state);
}

bool ks_odbc_check(struct ks_odbc_link *link, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN code)
{
    if (!SQL_SUCCEEDED(code) && code != SQL_NO_DATA)
        ks_odbc_diagnose(link, kind, handle);
    return !link->status;
}

void ks_odbc_start(struct ks_odbc_link *link, struct ks_error *error)
{
    link->status = KS_OK;
    link->error = error;
    link->patience = 0;
    if (!link->connection)
        ks_odbc_fail(link, KS_OUTAGE, "not connected");
}

void ks_odbc_commit(struct ks_odbc_link *link)
{
    if (link->status)
        return;
    ks_odbc_close_statement(link);
    ks_odbc_check(link, SQL_HANDLE_DBC, link->connection,
                  link->api.SQLEndTran(SQL_HANDLE_DBC, link->connection, SQL_COMMIT));
    if (link->status == KS_FAULT && connection_is_dead(link))
        link->status = KS_OUTAGE;
}

/* What cannot be rolled back must never be committed, so the connection goes. */
void ks_odbc_roll_back(struct ks_odbc_link *link)
{
    ks_odbc_close_statement(link);
    if (!link->connection ||
        SQL_SUCCEEDED(link->api.SQLEndTran(SQL_HANDLE_DBC, link->connection, SQL_ROLLBACK)))
        return;
    ks_odbc_disconnect(link);
    ks_odbc_fail(link, KS_OUTAGE, "cannot roll back");
}

enum ks_status ks_odbc_end(struct ks_odbc_link *link)
{
    ks_odbc_commit(link);
    if (link->status)
        ks_odbc_roll_back(link);
    ks_arena_reset(&link->arena);
    return link->status;
}
