/* Assumes a role, through AWS's Security Token Service. */
#include "runtime/aws/service.h"
#include "runtime/aws/sources.h"
#include "runtime/base/buffer.h"
#include "runtime/base/try.h"

/* AWS's libraries put the time into this name. But it is part of the principal, and a Kafka broker
 * drops a connection whose principal changes when it logs in again. */
#define SESSION_NAME "kspec"

static const char *form_of(const char *action, const struct ks_aws_role *role, const char *token,
                           struct ks_arena *arena)
{
    const char *const fields[][2] = {
        {"RoleArn", role->arn},
        {"RoleSessionName", role->session_name ? role->session_name : SESSION_NAME},
        {"ExternalId", token ? NULL : role->external_id},
        {"DurationSeconds", role->seconds},
        {"WebIdentityToken", token},
    };
    struct ks_buffer form = {0};
    ks_printf(&form, "Action=%s&Version=2011-06-15", action);
    for (size_t i = 0; i < KS_COUNT(fields); i++)
        if (fields[i][1])
            ks_printf(&form, "&%s=%s", fields[i][0], ks_aws_escape(arena, fields[i][1]));
    return ks_buffer_finish(&form, arena);
}

enum ks_status ks_aws_assume(struct ks_aws_search *search, const struct ks_aws_role *role)
{
    struct ks_arena *arena = search->arena;
    const char *token = NULL;
    if (role->token_file)
        KS_TRY(ks_aws_read_token(role->token_file, arena, &token, search->error));

    const char *name = token ? "AssumeRoleWithWebIdentity" : "AssumeRole";
    struct ks_aws_action action = {
        .service = "sts",
        .name = ks_format(arena, "%s for %s", name, role->arn),
        .credentials = token ? NULL : &search->found,
        .content_type = "application/x-www-form-urlencoded; charset=utf-8",
        .body = form_of(name, role, token, arena),
    };
    KS_TRY(ks_aws_perform(search->login, &action, arena, search->error));

    struct ks_aws_credentials credentials = {
        .key_id = ks_aws_element(action.reply, "AccessKeyId", arena),
        .secret = ks_aws_element(action.reply, "SecretAccessKey", arena),
        .session_token = ks_aws_element(action.reply, "SessionToken", arena),
        .origin = ks_format(arena, "the role %s", role->arn),
    };
    if (!credentials.key_id)
        return ks_fail(search->error, KS_FAULT,
                       "%s answers %s without credentials: check that address", action.server,
                       name);
    return ks_aws_accept(search, credentials, ks_aws_element(action.reply, "Expiration", arena));
}
