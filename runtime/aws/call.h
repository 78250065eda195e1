/* Calls an action of an AWS service that speaks JSON, such as Glue. */
#pragma once

#include <jansson.h>

#include "runtime/aws/login.h"

struct ks_aws_call {
    const char *service; /* as in its address: "glue" */
    const char *target;  /* "AWSGlue.GetSchemaVersion" */
    const char *url;     /* NULL for ks_aws_endpoint's */
    const json_t *request;

    json_t *reply;         /* on success; the caller releases it */
    const char *exception; /* "EntityNotFoundException", or "" when the service named none */
};

/* Gets credentials, signs and sends, and tries again twice after an outage. Throttling is an
 * outage, a refused or expired credential KS_DENIED, and any other exception KS_FAULT. */
enum ks_status ks_aws_call(const struct ks_aws_login *login, struct ks_aws_call *call,
                           struct ks_arena *arena, struct ks_error *error);
