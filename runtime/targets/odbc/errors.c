/* What a failure means. */
#include "runtime/targets/odbc/link.h"

/* Where the dialect has no rule, the first prefix that matches decides. Any other is a fault. */
static const struct {
    const char *prefix;
    enum ks_status status;
} states[] = {
    {"08", KS_OUTAGE},    /* connection exception */
    {"25006", KS_OUTAGE}, /* read-only */
    {"25S0", KS_OUTAGE},  /* a commit that did not happen, or may not have */
    {"40002", KS_FAULT},  /* a constraint that failed the commit, as it would again */
    {"40", KS_OUTAGE},    /* deadlock, serialisation failure */
    {"53", KS_OUTAGE},    /* out of resources */
    {"57", KS_OUTAGE},    /* cancelled, shutting down */
    {"HY008", KS_OUTAGE}, /* cancelled */
    {"HY117", KS_OUTAGE}, /* suspended after such a commit */
    {"HYT", KS_OUTAGE},   /* timed out */
    {"28", KS_DENIED},    /* invalid authorisation */
    {"22", KS_REFUSED},   /* data exception */
    {"23", KS_REFUSED},   /* integrity constraint */
    {"44", KS_REFUSED},   /* a view's WITH CHECK OPTION */
};

static enum ks_status classify(const struct ks_sql_link *link, const char *state, int native,
                               const char *message)
{
    for (const struct ks_odbc_error_rule *rule = link->dialect->errors; rule->status; rule++)
        if (rule->words ? strcasestr(message, rule->words) != NULL
                        : native >= rule->first && native <= rule->last)
            return rule->status;
    for (size_t i = 0; i < KS_COUNT(states); i++)
        if (strncmp(state, states[i].prefix, strlen(states[i].prefix)) == 0)
            return states[i].status;
    return KS_FAULT;
}

/* False before a login, when the driver manager refuses to say. */
static bool connection_is_dead(const struct ks_sql_link *link)
{
    SQLULEN dead = SQL_CD_FALSE;
    link->api.SQLGetConnectAttrW(link->connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead == SQL_CD_TRUE;
}

struct diagnosis {
    const char *state, *message;
    SQLINTEGER native;
};

/* Reads up to the first record that is no mere warning, and returns whether there is one. */
static bool find_error(struct ks_sql_link *link, SQLSMALLINT kind, SQLHANDLE handle,
                       struct diagnosis *last)
{
    for (SQLSMALLINT record = 1; record < INT16_MAX; record++) {
        SQLWCHAR code[SQL_SQLSTATE_SIZE + 1], text[SQL_MAX_MESSAGE_LENGTH] = {0};
        SQLSMALLINT length;
        if (!SQL_SUCCEEDED(link->api.SQLGetDiagRecW(kind, handle, record, code, &last->native, text,
                                                    KS_COUNT(text) - 1, &length)))
            break;
        last->state = ks_odbc_narrow(&link->sink->arena, code, SQL_SQLSTATE_SIZE);
        last->message = ks_odbc_narrow(&link->sink->arena, text, KS_COUNT(text));
        if (strncmp(last->state, "00", 2) != 0 && strncmp(last->state, "01", 2) != 0)
            return true;
    }
    return false;
}

bool ks_odbc_has_error(struct ks_sql_link *link)
{
    return find_error(link, SQL_HANDLE_STMT, link->statement, &(struct diagnosis){0});
}

/* A message's later lines may quote a whole row. */
void ks_odbc_diagnose(struct ks_sql_link *link, SQLSMALLINT kind, SQLHANDLE handle)
{
    struct diagnosis found = {.state = "HY000", .message = "the driver gives no reason"};
    find_error(link, kind, handle, &found);
    const char *message =
        ks_strndup(&link->sink->arena, found.message, strcspn(found.message, "\n"));
    enum ks_status status = classify(link, found.state, found.native, message);
    if (status == KS_FAULT && connection_is_dead(link))
        status = KS_OUTAGE;
    if (status == KS_REFUSED && link->sink->discreet) /* it may quote a value, in whatever way */
        message =
            ks_format(&link->sink->arena, "the database refused it, with error %d: " KS_HIDDEN,
                      (int)found.native);
    link->met_duplicate = found.native && found.native == link->dialect->duplicate_key;
    link->met_foreign_key = found.native && (found.native == link->dialect->no_parent ||
                                             found.native == link->dialect->has_child);
    ks_sql_fail(link->sink, status, "%s (SQLSTATE %s)", message, found.state);
}

bool ks_odbc_check(struct ks_sql_link *link, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN code)
{
    if (!SQL_SUCCEEDED(code) && code != SQL_NO_DATA)
        ks_odbc_diagnose(link, kind, handle);
    return !link->sink->status;
}
