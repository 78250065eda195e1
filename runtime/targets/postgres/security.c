#include "runtime/targets/postgres/security.h"

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/registry/http.h"

#ifndef LIBPQ_HAS_ASYNC_CANCEL
#error "kspec needs libpq 17 or newer: install its libpq-dev, or build without SYSTEM_LIBS"
#endif

/* "" when it is not set. */
static const char *value_of(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, keyword) == 0 && options->val)
            return options->val;
    return "";
}

/* The URL's options, and those that the environment and a service file add. libpq works them out
 * only for a connection, so this makes one that it rejects before it has reached for any server. */
static PQconninfoOption *options_in_effect(const char *url)
{
    PGconn *conn = PQconnectStartParams((const char *[]){"dbname", "channel_binding", NULL},
                                        (const char *[]){url, "invalid", NULL}, true);
    PQconninfoOption *options = PQconninfo(conn);
    PQfinish(conn);
    return options;
}

/* A Unix socket's server is vouched for by the file system. */
static bool crosses_a_network(const PQconninfoOption *options, struct ks_arena *arena)
{
    char *rest = ks_strdup(arena, value_of(options, "host"));
    for (const char *host; (host = strsep(&rest, ","));)
        if (*host && *host != '/')
            return true;
    return *value_of(options, "hostaddr");
}

struct ks_pg_security ks_pg_security_for(const char *url, struct ks_arena *arena)
{
    PQconninfoOption *written = PQconninfoParse(url, NULL), *options = options_in_effect(url);
    const char *mode = value_of(options, "sslmode");
    bool is_chosen =
        *value_of(written, "sslmode") || getenv("PGSSLMODE") || strcmp(mode, "prefer") != 0;

    struct ks_pg_security security = {0};
    if (strcmp(value_of(options, "sslrootcert"), "system") == 0) {
        /* OpenSSL would look only where the system that built it keeps its authorities. */
        if (strcmp(mode, "verify-full") == 0 && !getenv("SSL_CERT_DIR"))
            security = (struct ks_pg_security){"verify-full", .sslrootcert = ks_http_authorities()};
    } else if (!is_chosen && *value_of(written, "sslrootcert")) {
        security.sslmode = "verify-ca";
    } else if (!is_chosen && !*value_of(options, "require_auth") &&
               crosses_a_network(options, arena)) {
        security.require_auth = "!password";
    }
    PQconninfoFree(written);
    PQconninfoFree(options);
    return security;
}
