#include "runtime/aws/service.h"

#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/try.h"

#define UNKNOWN_KEY "AWS does not know the key or its session token"
#define BAD_SIGNATURE "check the secret key, and this machine's clock"

/* Each may also end in "Exception". */
static const struct {
    const char *code, *meaning;
} refusals[] = {
    {"AccessDenied", "no policy allows it"},
    {"ExpiredToken", "the token has expired"},
    {"IDPRejectedClaim", "the identity provider rejects the token"},
    {"InvalidIdentityToken", "check the token's audience, and the account's OIDC provider"},
    {"InvalidClientTokenId", UNKNOWN_KEY},
    {"UnrecognizedClient", UNKNOWN_KEY},
    {"InvalidSignature", BAD_SIGNATURE},
    {"SignatureDoesNotMatch", BAD_SIGNATURE},
    {"RequestExpired", "check this machine's clock"},
    {"RegionDisabled", "the account has not activated this region"},
};

/* NULL for an exception that refuses no credential. */
static const char *meaning_of(const char *exception)
{
    for (size_t i = 0; i < KS_COUNT(refusals); i++)
        if (strncmp(exception, refusals[i].code, strlen(refusals[i].code)) == 0)
            return refusals[i].meaning;
    return NULL;
}

static enum ks_status refuse(const struct ks_aws_action *action,
                             const struct ks_aws_request *request, struct ks_arena *arena,
                             struct ks_error *error)
{
    const char *meaning = meaning_of(action->exception);
    bool is_denied = meaning || request->status == 401 || request->status == 403;
    const char *caller =
        is_denied && action->credentials
            ? ks_format(arena, " with credentials from %s", action->credentials->origin)
            : "";
    return ks_fail(error, is_denied ? KS_DENIED : KS_FAULT, "%s refused %s%s (%s)%s%s",
                   action->server, action->name, caller, ks_aws_outcome(request, arena),
                   meaning ? ": " : "", meaning ? meaning : "");
}

enum ks_status ks_aws_perform(const struct ks_aws_login *login, struct ks_aws_action *action,
                              struct ks_arena *arena, struct ks_error *error)
{
    action->exception = "";
    const char *address = action->url, *owner = ks_format(arena, "AWS's %s", action->service);
    if (!address)
        KS_TRY(ks_aws_endpoint(login, action->service, arena, &address, error));
    struct ks_aws_url url;
    KS_TRY(ks_aws_url_parse(address, owner, arena, &url, error));
    action->server = ks_format(arena, "%s at %s", owner, url.text);

    struct ks_aws_request request = {action->server, "POST", url.text, .body = action->body};
    if (action->credentials) {
        struct ks_aws_signer signer = {action->credentials, login->region, action->service,
                                       ks_wall_millis()};
        struct ks_aws_post post = {url.host, url.path, action->content_type, action->body,
                                   action->target};
        request.headers = ks_aws_sign(&signer, &post, arena);
    } else {
        ks_push(arena, &request.headers, ks_format(arena, "content-type:%s", action->content_type));
    }
    KS_TRY(ks_aws_send(login, &request, arena, error));
    action->reply = request.reply;
    if (request.status == 200)
        return KS_OK;
    action->exception = ks_aws_exception(&request, arena);
    return refuse(action, &request, arena, error);
}
