/* Opens the connection, and tells a refused login from a server that is not there. */
#include <stdio.h>
#include <string.h>

#include "runtime/aws/rds.h"
#include "runtime/base/settings.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/link.h"
#include "runtime/targets/postgres/security.h"

/* Older servers refuse a binary array of enums or domains unless it carries their own OID. */
enum {
    OLDEST_SERVER = 14
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* libpq would take the rest of such a password for the host or database, and print it. */
static bool has_unescaped_password(const char *url)
{
    if (!starts_with(url, "postgres://") && !starts_with(url, "postgresql://"))
        return false;
    const char *rest = strstr(url, "://") + 3;
    rest += strcspn(rest, "@/");
    return *rest && rest[1 + strcspn(rest + 1, "@?")] == '@';
}

/* libpq reads these only as it connects, when a mistake looks like a server that is not there. */
static bool is_malformed_number(const PQconninfoOption *option)
{
    bool port = strcmp(option->keyword, "port") == 0;
    if (!port && !starts_with(option->keyword, "keepalives") && !strstr(option->keyword, "timeout"))
        return false;
    return option->val && option->val[strspn(option->val, port ? "0123456789, " : "0123456789+- ")];
}

/* Says what is wrong without quoting it, as libpq's own message would. */
static const char *check_url(const char *url, bool *several_hosts)
{
    if (!url || !*url)
        return "is empty";
    if (starts_with(url, "jdbc:"))
        return "is a JDBC URL: write postgresql://HOST:PORT/DATABASE";
    if (has_unescaped_password(url))
        return "has a bare @ or / in its password: write %40 or %2F, or use sink.password";
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    if (!options)
        return "is neither a libpq URI (postgresql://HOST:PORT/DATABASE) nor a list of "
               "keyword=value: check its parameters' names, and its % escapes";
    const char *mistake = NULL;
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        if (starts_with(option->keyword, "host") && option->val && strchr(option->val, ','))
            *several_hosts = true;
        if (is_malformed_number(option))
            mistake = "has a port, timeout or keepalive that is not a whole number: give no unit";
    }
    PQconninfoFree(options);
    return mistake;
}

const char *ks_pg_url_mistake(const char *url)
{
    bool several_hosts;
    return check_url(url, &several_hosts);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void name_link(struct ks_sink *sink)
{
    const char *database = PQdb(sink->link->conn);
    if (*PQhost(sink->link->conn) && database)
        snprintf(sink->name, sizeof sink->name, "PostgreSQL at %s:%s, database %s",
                 PQhost(sink->link->conn),
                 *PQport(sink->link->conn) ? PQport(sink->link->conn) : "5432", database);
}

/* Under sslmode=prefer, an attempt with TLS that was cut off or turned away is followed by one
 * without. A server that wants TLS refuses that, which says nothing about the login. */
static bool was_interrupted(const char *message)
{
    return strstr(message, "SSL SYSCALL error") || strstr(message, "SSL error: unexpected eof") ||
           strstr(message, ":  53300: ");
}

/* libpq itself has refused the way in which the server wants to log in, so there is no code. */
static bool breaks_require_auth(const PGconn *conn)
{
    return strstr(PQerrorMessage(conn), "authentication method requirement");
}

/* A verbose message holds the code, as in "FATAL:  28P01: password authentication failed". */
static bool login_refused(const PGconn *conn)
{
    static const char *const codes[] = {":  28P01: ", ":  3D000: ", ":  42501: "};
    const char *message = PQerrorMessage(conn);
    for (size_t i = 0; i < KS_COUNT(codes); i++)
        if (strstr(message, codes[i]))
            return true;
    if (strstr(message, ":  28000: "))
        return !was_interrupted(message);
    /* PgBouncer has the one code for everything, even for a server that is down. */
    return PQconnectionNeedsPassword(conn) || breaks_require_auth(conn) ||
           (strstr(message, ":  08P01: ") && strstr(message, "authentication failed"));
}

/* Only an existing connection can be made verbose, and only a blocking attempt keeps to
 * connect_timeout. So one is started, and then reset before it has sent anything. */
static enum ks_status open_connection(struct ks_sink *sink, const char *const *keywords,
                                      const char *const *values)
{
    sink->link->conn = PQconnectStartParams(keywords, values, true);
    if (PQstatus(sink->link->conn) == CONNECTION_BAD)
        return PQpingParams(keywords, values, true) == PQPING_NO_ATTEMPT ? KS_FAULT : KS_OUTAGE;
    PQsetErrorVerbosity(sink->link->conn, PQERRORS_VERBOSE);
    PQsetNoticeProcessor(sink->link->conn, ignore_notice, NULL);
    PQreset(sink->link->conn);
    if (PQstatus(sink->link->conn) == CONNECTION_OK)
        return KS_OK;
    return login_refused(sink->link->conn) ? KS_DENIED : KS_OUTAGE;
}

struct login {
    struct ks_sink *sink;
    const char *url, *user, *password;
    bool several_hosts;
    struct ks_pg_security security;
    struct ks_pg_server server; /* zeroed, it leaves the choice to libpq */
};

static void log_in(const struct login *login)
{
    struct ks_sink *sink = login->sink;
    struct ks_pg_security security = login->security;
    const char *pipeline = ks_pipeline_name(sink->settings);
    /* The URL overrides what comes before it, and is overridden by what follows. */
    const char *const options[][2] = {
        {"fallback_application_name", ks_format(&sink->arena, "kspec-%s", pipeline)},
        {"connect_timeout", "10"},
        {"keepalives_idle", "30"},
        {"keepalives_interval", "10"},
        {"keepalives_count", "3"},
        {"tcp_user_timeout", "60000"},
        {"target_session_attrs", login->several_hosts ? "read-write" : NULL},
        {"dbname", login->url},
        {"host", login->server.host},
        {"hostaddr", login->server.hostaddr},
        {"port", login->server.port},
        {"user", login->user},
        {"password", login->password},
        {"sslmode", security.sslmode},
        {"sslrootcert", security.sslrootcert},
        {"require_auth", security.require_auth},
        {"client_encoding", "UTF8"},
        {NULL, NULL},
    };
    const char *keywords[KS_COUNT(options)], *values[KS_COUNT(options)];
    for (size_t i = 0; i < KS_COUNT(options); i++) {
        keywords[i] = options[i][0];
        values[i] = options[i][1];
    }
    enum ks_status status = open_connection(sink, keywords, values);
    if (sink->link->conn && status != KS_FAULT)
        name_link(sink);
    const char *why = ks_pg_one_line(&sink->arena, PQerrorMessage(sink->link->conn));
    if (status == KS_FAULT)
        ks_sql_fail(sink, status, "sink.url: %s%s", why,
                    PQuser(sink->link->conn) && *PQuser(sink->link->conn) ? "" : "; set sink.user");
    else if (status && security.require_auth && breaks_require_auth(sink->link->conn))
        ks_sql_fail(sink, status,
                    "the server asks for the password in clear, and has not been verified; set "
                    "sslmode in sink.url, as in sslmode=verify-full&sslrootcert=system");
    else if (status)
        ks_sql_fail(sink, status, "%s", why);
    else if (PQserverVersion(sink->link->conn) < OLDEST_SERVER * 10000)
        ks_sql_fail(sink, KS_FAULT, "the server is version %s, and kspec needs %d or newer",
                    PQparameterStatus(sink->link->conn, "server_version"), OLDEST_SERVER);
}

static enum ks_status attempt_with(const struct ks_rds_login *iam, const char *token)
{
    struct login *login = iam->context;
    struct ks_sink *sink = login->sink;
    PQfinish(sink->link->conn);
    sink->link->conn = NULL;
    sink->status = KS_OK;
    login->password = token;
    log_in(login);
    return sink->status;
}

/* Each host needs a token of its own, so they are tried here and not by libpq. */
static void log_in_by_iam(struct login *login, struct ks_settings *reader)
{
    struct ks_sink *sink = login->sink;
    struct ks_pg_token_plan plan = ks_pg_plan_token(login->url, &sink->arena);
    if (!plan.uses_tls) {
        sink->status = ks_fail(sink->error, KS_FAULT,
                               "aws_iam sends its token only over TLS: give sink.url a host, and "
                               "sslmode=verify-full");
        return;
    }
    login->security = plan.security;
    if (!login->user || !*login->user)
        login->user = plan.user;
    ks_each(server, &plan.servers) {
        login->server = *server;
        struct ks_rds_login iam = {server->host, server->port, login->user, attempt_with, login};
        sink->status = ks_rds_log_in(reader, &iam);
        if (sink->status != KS_OUTAGE)
            break;
    }
    if (sink->status && plan.trusts_system &&
        strstr(sink->error->text, "certificate verify failed"))
        ks_rds_suggest_bundle(reader, "sslrootcert");
}

void ks_pg_connect(struct ks_sink *sink)
{
    PQfinish(sink->link->conn);
    sink->link->conn = NULL;
    snprintf(sink->name, sizeof sink->name, "PostgreSQL");
    struct ks_settings reader = {
        .list = sink->settings, .arena = &sink->arena, .error = sink->error};
    struct login login = {
        .sink = sink,
        .url = ks_setting_text(&reader, "sink.url"),
        .user = ks_setting_text(&reader, "sink.user"),
        .password = ks_setting_text(&reader, "sink.password"),
    };
    const char *mistake = reader.status ? NULL : check_url(login.url, &login.several_hosts);
    sink->status = mistake ? ks_fail(sink->error, KS_FAULT, "sink.url %s", mistake) : reader.status;
    if (!sink->status && ks_rds_is_chosen(&reader)) {
        log_in_by_iam(&login, &reader);
    } else if (!sink->status) {
        login.security = ks_pg_security_for(login.url, &sink->arena);
        log_in(&login);
    }
    if (sink->status) {
        PQfinish(sink->link->conn);
        sink->link->conn = NULL;
        return;
    }
    sink->session_id = PQbackendPID(sink->link->conn);
    PQfreeCancel(sink->link->canceller);
    sink->link->canceller = PQgetCancel(sink->link->conn);
}
