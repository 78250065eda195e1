/* Asks an OAuth 2 server for an access token, by the client credentials grant. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/base/arena.h"
#include "runtime/base/status.h"

/* What the spec calls a request's parts, for messages. */
struct ks_token_names {
    const char *url, *ca;
    const char *login; /* the client, its secret and the scope together */
};

struct ks_token_request {
    const char *url, *client, *secret;
    const char *scope, *ca;       /* may be NULL */
    const atomic_bool *abandoned; /* likewise */
    const struct ks_token_names *names;
};

struct ks_token {
    const char *text;
    int64_t lifetime; /* milliseconds */
};

/* One attempt. The token lives in `arena`. */
enum ks_status ks_token_fetch(const struct ks_token_request *request, struct ks_arena *arena,
                              struct ks_token *token, struct ks_error *error);
