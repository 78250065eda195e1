/* Opens the connection, and sets its session up so that none of the server's defaults matter. */
#include <errmsg.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <sys/socket.h>

#include "runtime/aws/rds.h"
#include "runtime/base/authorities.h"
#include "runtime/base/settings.h"
#include "runtime/targets/mysql/link.h"
#include "runtime/targets/mysql/url.h"

#if MARIADB_PACKAGE_VERSION_ID < 30401
#error \
    "kspec needs Connector/C 3.4.1 or newer: install its libmariadb-dev, or build without SYSTEM_LIBS"
#endif

/* What a verifier is given. This starts MARIADB_TLS, whose installed header does not compile. */
struct tls {
    void *data, *socket;
    SSL *ssl;
};

enum {
    OLDEST_MARIADB = 100609,
    OLDEST_MYSQL = 80019
};

/* READ COMMITTED, since a statement must see what was committed while it waited. */
static const char *const set_up[] = {
    "SET NAMES utf8mb4",
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    ("SET sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO,"
     "NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 0, completion_type = 0,"
     " foreign_key_checks = 1, unique_checks = 1, explicit_defaults_for_timestamp = 1,"
     " sql_safe_updates = 0, sql_auto_is_null = 0, sql_select_limit = 18446744073709551615,"
     " sql_quote_show_create = 1 /*M! , check_constraint_checks = 1 */"),
};

#define HASHING_METHODS "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519"

/* The library's own check is lenient about names on loopback, and has no mode without names. These
 * take its place. Each returns nonzero to end the connection before any password is sent. */
static int conclude(struct tls *tls, const char *objection)
{
    MYSQL *connection = SSL_get_app_data(tls->ssl);
    connection->net.tls_verify_status = objection ? MARIADB_TLS_VERIFY_ERROR : 0;
    if (objection)
        connection->methods->set_error(connection, CR_SSL_CONNECTION_ERROR, "HY000",
                                       "the server's certificate is refused: %s", objection);
    return objection != NULL;
}

static int accept_any(struct tls *tls, unsigned flags)
{
    (void)flags;
    return conclude(tls, NULL);
}

static int verify_ca(struct tls *tls, unsigned flags)
{
    long result = SSL_get_verify_result(tls->ssl);
    (void)flags;
    if (!SSL_get0_peer_certificate(tls->ssl))
        return conclude(tls, "there is none");
    return conclude(tls, result == X509_V_OK ? NULL : X509_verify_cert_error_string(result));
}

static int verify_identity(struct tls *tls, unsigned flags)
{
    if (verify_ca(tls, flags))
        return 1;
    const MYSQL *connection = SSL_get_app_data(tls->ssl);
    X509 *certificate = SSL_get0_peer_certificate(tls->ssl);
    bool is_named = X509_check_ip_asc(certificate, connection->host, 0) == 1 ||
                    X509_check_host(certificate, connection->host, 0,
                                    X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1;
    return conclude(tls, is_named ? NULL : "it is for another host");
}

/* Unless it is told to verify, the library does without TLS where the server has none. */
static void set_security(MYSQL *connection, const struct ks_mysql_url *url)
{
    static int (*const verifiers[])(struct tls *, unsigned) = {
        [KS_MYSQL_DISABLED] = accept_any,
        [KS_MYSQL_PREFERRED] = accept_any,
        [KS_MYSQL_REQUIRED] = accept_any,
        [KS_MYSQL_VERIFY_CA] = verify_ca,
        [KS_MYSQL_VERIFY_IDENTITY] = verify_identity,
    };
    my_bool offers = url->ssl_mode >= KS_MYSQL_PREFERRED + (url->socket != NULL);
    my_bool insists = url->ssl_mode >= KS_MYSQL_REQUIRED;
    mysql_optionsv(connection, MYSQL_OPT_SSL_ENFORCE, &offers);
    mysql_optionsv(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &insists);
    mysql_optionsv(connection, MARIADB_OPT_TLS_VERIFICATION_CALLBACK, verifiers[url->ssl_mode]);
    if (url->ssl_mode >= KS_MYSQL_VERIFY_CA)
        mysql_optionsv(connection, MYSQL_OPT_SSL_CA,
                       url->ssl_ca ? url->ssl_ca : ks_http_authorities());
    mysql_optionsv(connection, MYSQL_OPT_SSL_CERT, url->ssl_cert);
    mysql_optionsv(connection, MYSQL_OPT_SSL_KEY, url->ssl_key);
    mysql_optionsv(connection, MARIADB_OPT_RESTRICTED_AUTH,
                   insists || url->socket ? HASHING_METHODS ",mysql_clear_password"
                                          : HASHING_METHODS);
}

/* A server that has vanished is noticed within a minute. */
static void keep_alive(int socket)
{
    static const int options[][3] = {
        {SOL_SOCKET, SO_KEEPALIVE, 1},          {IPPROTO_TCP, TCP_KEEPIDLE, 30},
        {IPPROTO_TCP, TCP_KEEPINTVL, 10},       {IPPROTO_TCP, TCP_KEEPCNT, 3},
        {IPPROTO_TCP, TCP_USER_TIMEOUT, 60000},
    };
    for (size_t i = 0; i < KS_COUNT(options); i++)
        setsockopt(socket, options[i][0], options[i][1], &options[i][2], sizeof(int));
}

static void explain_refusal(struct ks_sink *sink, const struct ks_mysql_url *url)
{
    MYSQL *connection = sink->link->connection;
    unsigned number = mysql_errno(connection);
    bool lacks_tls = url->ssl_mode >= KS_MYSQL_REQUIRED && connection->server_capabilities &&
                     !(connection->server_capabilities & CLIENT_SSL);
    if (number == CR_SSL_CONNECTION_ERROR &&
        (lacks_tls || connection->net.tls_verify_status == MARIADB_TLS_VERIFY_ERROR))
        ks_sql_fail(sink, KS_DENIED, "%s", mysql_error(connection));
    else if (number == CR_PLUGIN_NOT_ALLOWED && strstr(mysql_error(connection), "clear_password"))
        ks_sql_fail(sink, KS_DENIED,
                    "the server asks for the password in clear; set ssl-mode in sink.url, as in "
                    "ssl-mode=verify_identity");
    else
        ks_mysql_diagnose(sink, &(struct ks_mysql_request){0});
}

static void log_in(struct ks_sink *sink, const struct ks_mysql_url *url,
                   const struct ks_mysql_host *host)
{
    MYSQL *connection = sink->link->connection = mysql_init(NULL);
    unsigned protocol = url->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP, never = 0;
    mysql_optionsv(connection, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_optionsv(connection, MYSQL_OPT_CONNECT_TIMEOUT, &url->connect_timeout);
    mysql_optionsv(connection, MYSQL_OPT_LOCAL_INFILE, &never);
    mysql_optionsv(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_optionsv(connection, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "kspec");
    set_security(connection, url);
    if (!mysql_real_connect(connection, url->socket ? "localhost" : host->name, url->user,
                            url->password, url->database, host->port, url->socket,
                            CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS))
        explain_refusal(sink, url);
    else if (!url->socket)
        keep_alive(mysql_get_socket(connection));
}

struct iam_attempt {
    struct ks_sink *sink;
    struct ks_mysql_url url;
    const struct ks_mysql_host *host;
};

static enum ks_status attempt_with(const struct ks_rds_login *login, const char *token)
{
    struct iam_attempt *attempt = login->context;
    struct ks_sink *sink = attempt->sink;
    ks_mysql_close(sink);
    sink->status = KS_OK;
    attempt->url.password = token;
    log_in(sink, &attempt->url, attempt->host);
    return sink->status;
}

/* The token goes in clear within TLS, so the server is verified unless the URL says otherwise. */
static void log_in_by_iam(struct ks_sink *sink, const struct ks_mysql_url *url,
                          const struct ks_mysql_host *host, struct ks_settings *reader)
{
    struct iam_attempt attempt = {sink, *url, host};
    if (!url->has_ssl_mode)
        attempt.url.ssl_mode = KS_MYSQL_VERIFY_IDENTITY;
    if (url->socket || attempt.url.ssl_mode < KS_MYSQL_REQUIRED) {
        sink->status = ks_fail(sink->error, KS_FAULT,
                               "aws_iam sends its token only over TLS: give sink.url a host, and "
                               "ssl-mode=verify_identity");
        return;
    }
    struct ks_rds_login login = {host->name, ks_format(&sink->arena, "%u", host->port), url->user,
                                 attempt_with, &attempt};
    sink->status = ks_rds_log_in(reader, &login);
    if (sink->status && !url->ssl_ca && strstr(sink->error->text, "certificate is refused"))
        ks_rds_suggest_bundle(reader, "ssl-ca");
}

/* Among several hosts, one that is read-only is passed over. */
static void start_session(struct ks_sink *sink, bool has_choice)
{
    struct ks_sql_link *link = sink->link;
    link->is_mariadb = mariadb_connection(link->connection);
    sink->session_id = (int64_t)mysql_thread_id(link->connection);
    link->largest_packet = SIZE_MAX;
    link->patience = -1;
    if (mysql_get_server_version(link->connection) <
        (link->is_mariadb ? OLDEST_MARIADB : OLDEST_MYSQL))
        ks_sql_fail(
            sink, KS_FAULT,
            "the server is version %s, and kspec needs MySQL 8.0.19, MariaDB 10.6.9 or newer",
            mysql_get_server_info(link->connection));
    for (size_t i = 0; i < KS_COUNT(set_up); i++)
        ks_mysql_execute(sink, set_up[i]);
    ks_mysql_query(sink,
                   "SELECT @@max_allowed_packet, DATABASE(), CONCAT(@@read_only) IN ('0', 'OFF')");
    if (!ks_sql_fetch(sink))
        return;
    link->largest_packet = (size_t)ks_sql_next_number(sink).i - 1;
    link->database = ks_sql_next_text(sink, &sink->names);
    if (!ks_sql_next_flag(sink) && has_choice)
        ks_sql_fail(sink, KS_OUTAGE, "the server is read-only");
}

void ks_mysql_connect(struct ks_sink *sink)
{
    struct ks_settings reader = {
        .list = sink->settings, .arena = &sink->arena, .error = sink->error};
    const char *text = ks_setting_text(&reader, "sink.url");
    const char *user = ks_setting_text(&reader, "sink.user");
    const char *password = ks_setting_text(&reader, "sink.password");
    struct ks_mysql_url url = {0};
    const char *mistake = reader.status ? NULL : ks_mysql_url_parse(&sink->arena, text, &url);
    ks_mysql_close(sink);
    sink->status = mistake ? ks_fail(sink->error, KS_FAULT, "sink.url %s", mistake) : reader.status;
    if (sink->status)
        return;
    url.user = user ? user : url.user;
    url.password = password ? password : url.password;

    ks_each(host, &url.hosts) {
        const char *place =
            url.socket ? url.socket : ks_format(&sink->arena, "%s:%u", host->name, host->port);
        snprintf(sink->name, sizeof sink->name, "MySQL at %s, database %s", place, url.database);
        sink->status = KS_OK;
        if (ks_rds_is_chosen(&reader))
            log_in_by_iam(sink, &url, host, &reader);
        else
            log_in(sink, &url, host);
        if (!sink->status)
            start_session(sink, url.hosts.count > 1);
        if (sink->status)
            ks_mysql_close(sink);
        if (sink->status != KS_OUTAGE)
            break;
    }
}
