#include "runtime/aws/call.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/aws/credentials.h"
#include "runtime/aws/service.h"
#include "runtime/base/try.h"

enum ks_status ks_aws_call(const struct ks_aws_login *login, struct ks_aws_call *call,
                           struct ks_arena *arena, struct ks_error *error)
{
    call->reply = NULL;
    call->exception = "";
    struct ks_aws_credentials credentials;
    KS_TRY(ks_aws_credentials_get(login, arena, &credentials, error));

    char *body = json_dumps(call->request, JSON_COMPACT);
    const char *dot = strrchr(call->target, '.');
    struct ks_aws_action action = {
        .service = call->service,
        .url = call->url,
        .name = dot ? dot + 1 : call->target,
        .credentials = &credentials,
        .content_type = "application/x-amz-json-1.1",
        .body = ks_strdup(arena, body ? body : "{}"),
        .target = call->target,
    };
    free(body);
    enum ks_status status = ks_aws_perform(login, &action, arena, error);
    call->exception = action.exception;
    KS_TRY(status);
    call->reply = json_loads(action.reply, 0, NULL);
    if (!call->reply)
        return ks_fail(error, KS_FAULT, "%s does not answer %s with JSON: check that address",
                       action.server, action.name);
    return KS_OK;
}
