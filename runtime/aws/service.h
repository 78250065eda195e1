/* One action of one of AWS's services, signed, and with its exceptions classed. */
#pragma once

#include "runtime/aws/request.h"
#include "runtime/aws/sign.h"

struct ks_aws_action {
    const char *service;                          /* as in its address */
    const char *url;                              /* NULL for ks_aws_endpoint's */
    const char *name;                             /* for messages */
    const struct ks_aws_credentials *credentials; /* NULL for an action that is not signed */
    const char *content_type, *body;
    const char *target; /* may be NULL */

    const char *server; /* for messages */
    const char *reply, *exception;
};

enum ks_status ks_aws_perform(const struct ks_aws_login *login, struct ks_aws_action *action,
                              struct ks_arena *arena, struct ks_error *error);
