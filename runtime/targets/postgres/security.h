/* What kspec adds to a URL that leaves its security to libpq. By default libpq verifies no server,
 * goes on without TLS when that fails, and hands the password in clear to whoever asks for it. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

/* Each is libpq's parameter of that name, or NULL to leave it as it is. */
struct ks_pg_security {
    const char *sslmode, *sslrootcert, *require_auth;
};

struct ks_pg_security ks_pg_security_for(const char *url, struct ks_arena *arena);

struct ks_pg_server {
    const char *host, *hostaddr, *port;
};

/* A token of IAM is for one address and user, and goes in clear within TLS. So these are settled
 * before libpq connects, and the server is verified unless the URL has chosen a mode. */
struct ks_pg_token_plan {
    struct ks_pg_security security;
    bool uses_tls, trusts_system;
    const char *user;
    KS_LIST(struct ks_pg_server) servers;
};

struct ks_pg_token_plan ks_pg_plan_token(const char *url, struct ks_arena *arena);
