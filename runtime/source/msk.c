#include "runtime/source/msk.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/aws/credentials.h"
#include "runtime/aws/tokens.h"
#include "runtime/base/clock.h"

/* A producer on the source's cluster is the source's identity, unless the sink has its own. */
static const char *section_for(const struct ks_kafka *kafka, struct ks_settings *settings)
{
    bool is_sink = kafka->options[1], shares_cluster = kafka->options[0];
    return is_sink && (!shares_cluster || ks_setting_map(settings, "sink.aws").count)
               ? "sink.aws"
               : "source.aws";
}

enum ks_status ks_msk_token(const struct ks_kafka *kafka, const atomic_bool *abandoned,
                            struct ks_arena *arena, struct ks_token *token, const char **signer,
                            struct ks_error *error)
{
    struct ks_settings settings = {.list = kafka->settings, .arena = arena, .error = error};
    struct ks_aws_login login;
    struct ks_aws_credentials credentials;
    KS_TRY(ks_aws_login_read(&settings, section_for(kafka, &settings), kafka->brokers, &login));
    login.abandoned = abandoned;
    KS_TRY(ks_aws_credentials_get(&login, arena, &credentials, error));

    /* A token ends with the credentials that signed it. */
    int64_t now = ks_wall_millis(), lifetime = KS_AWS_PRESIGNED_SECONDS * INT64_C(1000);
    if (credentials.expires)
        lifetime = MAX(1, MIN(lifetime, credentials.expires - now));
    *token = (struct ks_token){
        .text =
            ks_aws_msk_token((struct ks_aws_signer){&credentials, login.region, .now = now}, arena),
        .lifetime = lifetime,
    };
    *signer = ks_format(arena, KS_AWS_SIGNED_BY, login.region, credentials.origin);
    return KS_OK;
}

bool ks_msk_is_passing(const char *reason)
{
    static const char *const reasons[] = {
        "Too many connects",
        "Internal error",
        "Session too short", /* the credentials are about to end */
        /* Those of EKS Pod Identity have a new session name each time, and so a new principal. */
        "Cannot change principals",
    };
    for (size_t i = 0; i < KS_COUNT(reasons); i++)
        if (strstr(reason, reasons[i]))
            return true;
    return false;
}
