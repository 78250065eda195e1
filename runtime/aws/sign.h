/* AWS's Signature Version 4. This is pure code: the caller gives the time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"

struct ks_aws_credentials {
    const char *key_id, *secret;
    const char *session_token; /* NULL for a user's own key */
    int64_t expires;           /* in milliseconds since 1970; 0 when that is not known */
    const char *origin;        /* for messages, as "the profile prod" */
    bool may_outlast;          /* AWS may go on accepting them after their expiry */
};

struct ks_aws_signer {
    const struct ks_aws_credentials *credentials;
    const char *region, *service;
    int64_t now; /* in milliseconds since 1970 */
};

/* How long a presigned URL is good for. */
#define KS_AWS_PRESIGNED_SECONDS 900

/* Percent-encodes all but letters, digits and -._~ */
const char *ks_aws_escape(struct ks_arena *arena, const char *text);

/* "HOST/?QUERY&...&X-Amz-Signature=...", for a GET. `query` is escaped and sorted, and its names
 * come before X-Amz-. */
const char *ks_aws_presign(const struct ks_aws_signer *signer, const char *host, const char *query,
                           struct ks_arena *arena);

struct ks_aws_post {
    const char *host, *path; /* as in the URL; the host with any port */
    const char *content_type, *body;
    const char *target; /* may be NULL */
};

/* All of the request's headers, as "name:value", with the signature last. */
struct ks_strings ks_aws_sign(const struct ks_aws_signer *signer, const struct ks_aws_post *post,
                              struct ks_arena *arena);
