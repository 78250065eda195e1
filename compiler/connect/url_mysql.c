/* The URLs of MySQL's and MariaDB's JDBC drivers, which differ mostly in how they ask for TLS. */
#include "compiler/connect/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/variables.h"

/* They tune the driver, or say what kspec always does. Connect's sinks give each time with a zone
 * of their own, so the connection's does not count. */
static const char unused_names[] =
    " allowLoadLocalInfile allowLocalInfile allowMultiQueries allowPublicKeyRetrieval autoReconnect"
    " autoReconnectForPools cachePrepStmts cacheResultSetMetadata cacheServerConfiguration"
    " characterEncoding characterSetResults charset connectionCollation connectionTimeZone"
    " createDatabaseIfNotExist defaultFetchSize elideSetAutoCommits enabledSslProtocolSuites"
    " enabledTLSProtocols failOverReadOnly maintainTimeStats maxAllowedPacket maxReconnects"
    " nullCatalogMeansCurrent nullDatabaseMeansCurrent nullNamePatternMatchesAll permitMysqlScheme"
    " prepStmtCacheSize prepStmtCacheSqlLimit rewriteBatchedStatements serverTimezone socketTimeout"
    " tcpKeepAlive tinyInt1isBit tlsVersions useAffectedRows useBatchMultiSend useBulkStmts"
    " useBulkStmtsForInserts useCompression useCursorFetch useJDBCCompliantTimezoneShift"
    " useLegacyDatetimeCode useLocalSessionState useMysqlMetadata useServerPrepStmts useUnicode"
    " zeroDateTimeBehavior clientCertificateKeyStorePassword clientCertificateKeyStoreType"
    " keyStorePassword keyStoreType keyPassword trustCertificateKeyStorePassword"
    " trustCertificateKeyStoreType trustStorePassword trustStoreType initialTimeout"
    " interactiveClient ";

/* They are a connection pool's, or PostgreSQL's. */
static const char foreign_names[] =
    " currentSchema schema keepaliveTime minEvictableIdleTimeMillis testOnBorrow testOnReturn"
    " testWhileIdle timeBetweenEvictionRunsMillis validationQuery ";

static const char about_tls[] =
    " sslMode useSsl requireSsl verifyServerCertificate trustServerCertificate"
    " disableSslHostnameVerification serverSslCert trustStore trustCertificateKeyStoreUrl keyStore"
    " clientCertificateKeyStoreUrl ";

static bool take_parameter(struct url *url, const char *name, const char *value)
{
    struct ks_arena *arena = url->im->arena;
    const char *word = ks_format(arena, " %s ", name);
    if (strcasestr(about_tls, word)) {
        ks_map_set(&url->tls, arena, import_fold(url->im, name, CASE_LOWER), value);
    } else if (strcasecmp(name, "connectTimeout") == 0 && strtol(value, NULL, 10) > 0) {
        long seconds = (strtol(value, NULL, 10) - 1) / 1000 + 1;
        url_add_parameter(url, "connect-timeout", ks_format(arena, "%ld", seconds));
    } else if (strcasecmp(name, "localSocket") == 0) {
        url_add_parameter(url, "socket", value);
    } else if (strcasestr(unused_names, word) || strcasecmp(name, "connectTimeout") == 0) {
        url_drop_parameter(url, name);
    } else if (strcasestr(foreign_names, word)) {
        url_ignore_parameter(url, name);
    } else {
        return url_take_aws(url, name, value);
    }
    return true;
}

static bool is_on(const struct url *url, const char *name)
{
    const char *value = ks_map_find(&url->tls, name);
    return value && strcasecmp(value, "false") != 0 && strcasecmp(value, "no") != 0;
}

/* Without sslMode. NULL is for TLS where the server offers it. */
static const char *older_ssl_mode(const struct url *url, bool is_mariadb)
{
    if (ks_map_find(&url->tls, "usessl") && !is_on(url, "usessl"))
        return "disabled";
    if (is_mariadb && is_on(url, "usessl"))
        return is_on(url, "trustservercertificate")           ? "required"
               : is_on(url, "disablesslhostnameverification") ? "verify_ca"
                                                              : "verify_identity";
    if (is_on(url, "verifyservercertificate"))
        return "verify_ca";
    return is_on(url, "requiressl") ? "required" : NULL;
}

static const char *ssl_mode(const struct url *url, bool is_mariadb)
{
    static const char *const mariadb_words[][2] = {{"disable", "disabled"},
                                                   {"trust", "required"},
                                                   {"verify-ca", "verify_ca"},
                                                   {"verify-full", "verify_identity"}};
    const char *mode = ks_map_find(&url->tls, "sslmode");
    if (!mode)
        return older_ssl_mode(url, is_mariadb);
    for (size_t i = 0; i < KS_COUNT(mariadb_words); i++)
        if (strcasecmp(mode, mariadb_words[i][0]) == 0)
            return mariadb_words[i][1];
    return strstr(mode, "${") ? mode : import_fold(url->im, mode, CASE_LOWER);
}

static bool has_either(const struct url *url, const char *name, const char *other_name)
{
    return ks_map_find(&url->tls, name) || ks_map_find(&url->tls, other_name);
}

/* Java's key stores have to be turned into PEM files. */
static void add_tls(struct url *url, const char *mode)
{
    struct importer *im = url->im;
    const char *authority = ks_map_find(&url->tls, "serversslcert");
    if (mode)
        url_add_parameter(url, "ssl-mode", mode);
    if (mode && config_after(mode, "verify")) {
        if (authority && *authority == '/')
            url_add_parameter(url, "ssl-ca", authority);
        else if (authority || strcmp(mode, "verify_ca") == 0 ||
                 has_either(url, "truststore", "trustcertificatekeystoreurl"))
            url_add_parameter(url, "ssl-ca",
                              variables_require(im, "DATABASE_CA_FILE",
                                                "the database's authority, as a PEM file"));
    }
    if (has_either(url, "keystore", "clientcertificatekeystoreurl") &&
        !(mode && strcmp(mode, "disabled") == 0))
        url_add_parameter(url, "ssl-cert",
                          variables_require(im, "DATABASE_CERTIFICATE_FILE",
                                            "the client's certificate and key, as one PEM file"));
}

/* A word such as replication: or sequential: may come first. kspec always takes the first host that
 * can be written to. */
static const char *translate(struct url *url, char *rest, bool is_mariadb)
{
    struct ks_arena *arena = url->im->arena;
    url_take_parameters(url, url_cut(rest, "?"), "&", take_parameter);
    add_tls(url, ssl_mode(url, is_mariadb));
    while (isalpha((unsigned char)*rest))
        rest++;
    rest += *rest == ':';
    if (!config_after(rest, "//"))
        return NULL;
    const char *location = url_take_login(url, rest + 2, ":");
    if (!url_is_location(location) || strchr(location, '('))
        return NULL;
    return ks_format(arena, "mysql://%s%s%s%s", *location == '/' ? "localhost" : "", location,
                     url->parameters.count ? "?" : "", ks_join(arena, &url->parameters, "&"));
}

const char *url_of_mysql(struct url *url, char *rest)
{
    return translate(url, rest, false);
}

const char *url_of_mariadb(struct url *url, char *rest)
{
    return translate(url, rest, true);
}
