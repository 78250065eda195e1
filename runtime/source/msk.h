/* Amazon MSK's IAM login: where the tokens of runtime/source/oauth.h come from under AWS_MSK_IAM.
 */
#pragma once

#include "runtime/http/token.h"
#include "runtime/source/kafka.h"

/* One attempt. `*signer` says whose token it is, for messages. Both live in `arena`. */
enum ks_status ks_msk_token(const struct ks_kafka *kafka, const atomic_bool *abandoned,
                            struct ks_arena *arena, struct ks_token *token, const char **signer,
                            struct ks_error *error);

/* Is it a reason for which a broker turns away a login that is good? */
bool ks_msk_is_passing(const char *reason);
