#include <string.h>

#include "runtime/aws/sources.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/codecs/calendar.h"

enum {
    EXTENSION_MILLIS = 10 * 60 * 1000
};

static const char *kept(struct ks_arena *arena, const char *text)
{
    return text && *text ? ks_strdup(arena, text) : NULL;
}

enum ks_status ks_aws_accept(struct ks_aws_search *search, struct ks_aws_credentials credentials,
                             const char *expiry)
{
    credentials.key_id = kept(search->arena, credentials.key_id);
    credentials.secret = kept(search->arena, credentials.secret);
    credentials.session_token = kept(search->arena, credentials.session_token);
    if (!credentials.key_id || !credentials.secret)
        return ks_fail(search->error, KS_FAULT, "the AWS credentials from %s lack the %s",
                       credentials.origin,
                       credentials.key_id ? "secret access key" : "access key id");

    int64_t nanos = 0;
    if (expiry && ks_parse_timestamp(expiry, strlen(expiry), KS_NANOS, &nanos))
        return ks_fail(search->error, KS_FAULT,
                       "the AWS credentials from %s have an expiry that is no ISO 8601 time",
                       credentials.origin);
    credentials.expires = nanos / 1000000;
    if (expiry && credentials.expires <= ks_wall_millis()) {
        const char *lapse = ks_format(
            search->arena, "the AWS credentials from %s expired at %s, by this machine's clock",
            credentials.origin, expiry);
        if (!credentials.may_outlast)
            return ks_fail(search->error, KS_DENIED, "%s", lapse);
        ks_log(KS_WARN, "%s; using them until it has newer ones", lapse);
        credentials.expires = ks_wall_millis() + EXTENSION_MILLIS;
    }
    search->found = credentials;
    return KS_OK;
}
