/* OAuth tokens for a registry. Requests are rare and token endpoints ration theirs, so all threads
 * share one token for each login, and the request that finds it half spent renews it. */
#pragma once

#include "runtime/http/token.h"

/* Sets *token, in `arena`. `refused` is one that the registry has just turned down, or NULL. */
enum ks_status ks_bearer_token(const struct ks_token_request *request, const char *refused,
                               struct ks_arena *arena, const char **token, struct ks_error *error);
