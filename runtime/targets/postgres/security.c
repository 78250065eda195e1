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

static bool has_chosen_mode(const PQconninfoOption *written, const char *mode)
{
    return *value_of(written, "sslmode") || getenv("PGSSLMODE") || strcmp(mode, "prefer") != 0;
}

struct ks_pg_security ks_pg_security_for(const char *url, struct ks_arena *arena)
{
    PQconninfoOption *written = PQconninfoParse(url, NULL), *options = options_in_effect(url);
    const char *mode = value_of(options, "sslmode");
    bool is_chosen = has_chosen_mode(written, mode);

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

/* One port may stand for all hosts. */
static void list_servers(const PQconninfoOption *options, struct ks_pg_token_plan *plan,
                         struct ks_arena *arena)
{
    char *hosts = ks_strdup(arena, value_of(options, "host"));
    char *addresses = ks_strdup(arena, value_of(options, "hostaddr"));
    char *ports = ks_strdup(arena, value_of(options, "port"));
    for (const char *host, *port = ""; (host = strsep(&hosts, ","));) {
        port = ports ? strsep(&ports, ",") : port;
        ks_push(arena, &plan->servers, {host, strsep(&addresses, ","), *port ? port : "5432"});
        /* libpq ignores sslmode on a Unix socket. */
        plan->uses_tls &= *host && *host != '/' && *host != '@';
    }
}

struct ks_pg_token_plan ks_pg_plan_token(const char *url, struct ks_arena *arena)
{
    PQconninfoOption *written = PQconninfoParse(url, NULL), *options = options_in_effect(url);
    const char *mode = value_of(options, "sslmode"), *roots = value_of(options, "sslrootcert");
    if (!has_chosen_mode(written, mode))
        mode = "verify-full";
    struct ks_pg_token_plan plan = {
        .security.sslmode = ks_strdup(arena, mode),
        .uses_tls = strcmp(mode, "require") == 0 || strncmp(mode, "verify-", 7) == 0,
        .trusts_system =
            strcmp(mode, "verify-full") == 0 && (!*roots || strcmp(roots, "system") == 0),
        .user = ks_strdup(arena, value_of(options, "user")),
    };
    if (plan.trusts_system)
        plan.security.sslrootcert = getenv("SSL_CERT_DIR") ? "system" : ks_http_authorities();
    list_servers(options, &plan, arena);
    PQconninfoFree(written);
    PQconninfoFree(options);
    return plan;
}
