/* What kspec adds to a URL that leaves its security to libpq. By default libpq verifies no server,
 * goes on without TLS when that fails, and hands the password in clear to whoever asks for it. */
#pragma once

#include "runtime/base/arena.h"

/* Each is libpq's parameter of that name, or NULL to leave it as it is. */
struct ks_pg_security {
    const char *sslmode, *sslrootcert, *require_auth;
};

struct ks_pg_security ks_pg_security_for(const char *url, struct ks_arena *arena);
