#include "runtime/aws/rds.h"

#include <string.h>

#include "runtime/aws/credentials.h"
#include "runtime/aws/tokens.h"
#include "runtime/base/clock.h"
#include "runtime/base/jitter.h"
#include "runtime/base/try.h"

enum {
    ATTEMPTS = 3,
    FIRST_PAUSE = 500,
};

bool ks_rds_is_chosen(struct ks_settings *settings)
{
    const char *login = ks_setting_text(settings, "sink.login");
    return login && strcmp(login, "aws_iam") == 0;
}

static enum ks_status find_signer(struct ks_settings *settings, const struct ks_rds_login *login,
                                  struct ks_aws_login *aws, struct ks_aws_credentials *credentials)
{
    if (!login->user || !*login->user)
        return ks_fail(settings->error, KS_FAULT, "aws_iam needs a user: set sink.user");
    KS_TRY(ks_aws_login_read(settings, "sink.aws", login->host, aws));
    return ks_aws_credentials_get(aws, settings->arena, credentials, settings->error);
}

static const char *last_error(struct ks_settings *settings)
{
    return ks_strdup(settings->arena, settings->error->text);
}

enum ks_status ks_rds_log_in(struct ks_settings *settings, const struct ks_rds_login *login)
{
    for (int attempt = 1;; attempt++) {
        struct ks_aws_login aws = {0};
        struct ks_aws_credentials credentials = {0};
        enum ks_status status = find_signer(settings, login, &aws, &credentials);
        if (status != KS_OK)
            return ks_fail(settings->error, status, "cannot log in to the database at %s:%s: %s",
                           login->host, login->port, last_error(settings));

        struct ks_aws_signer signer = {&credentials, aws.region, .now = ks_wall_millis()};
        status = login->attempt(login, ks_aws_rds_token(signer, login->host, login->port,
                                                        login->user, settings->arena));
        if (status != KS_DENIED)
            return status;
        if (strstr(settings->error->text, "too many competing requests")) /* RDS Proxy's words */
            return KS_OUTAGE;
        if (attempt == ATTEMPTS)
            return ks_fail(settings->error, KS_DENIED, "%s" KS_AWS_SIGNED_BY, last_error(settings),
                           aws.region, credentials.origin);
        ks_pause_about((int64_t)FIRST_PAUSE * attempt);
    }
}

void ks_rds_suggest_bundle(struct ks_settings *settings, const char *parameter)
{
    ks_fail(settings->error, KS_DENIED,
            "%s; RDS has authorities of its own, so add %s=global-bundle.pem to sink.url, with "
            "that file from AWS",
            last_error(settings), parameter);
}
