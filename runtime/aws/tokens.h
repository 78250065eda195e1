/* The passwords of IAM's logins. Each is a presigned URL that nobody fetches: the server has AWS
 * check its signature. This is pure code, and it sets the signer's service itself. */
#pragma once

#include "runtime/aws/sign.h"

/* Follows a server's refusal, with the region and the credentials' origin. */
#define KS_AWS_SIGNED_BY " (the token was for %s, with AWS credentials from %s)"

/* For MSK's brokers, under OAUTHBEARER. */
const char *ks_aws_msk_token(struct ks_aws_signer signer, struct ks_arena *arena);

/* For a user of RDS or Aurora, at that one address. */
const char *ks_aws_rds_token(struct ks_aws_signer signer, const char *host, const char *port,
                             const char *user, struct ks_arena *arena);
