/* Who a connection to AWS logs in as, and in which region: an `aws` section of the spec, completed
 * from the variables and files that AWS's own tools read. Nothing here contacts anything. */
#pragma once

#include <stdatomic.h>

#include "runtime/base/settings.h"

struct ks_aws_login {
    const char *section; /* such as "source.aws", for messages */
    const char *region;
    const char *profile, *role_arn, *session_name, *external_id; /* may be NULL */

    const atomic_bool *abandoned; /* optional: a request ends soon after it is set */
};

static inline bool ks_aws_is_abandoned(const struct ks_aws_login *login)
{
    return login->abandoned && *login->abandoned;
}

/* `host`, which may be NULL, gives the region if it is one of AWS's names and the section has none.
 * The strings live in the settings' arena. */
enum ks_status ks_aws_login_read(struct ks_settings *settings, const char *section,
                                 const char *host, struct ks_aws_login *login);

/* The URL of a service, such as "glue": an override's, or else the region's own. */
enum ks_status ks_aws_endpoint(const struct ks_aws_login *login, const char *service,
                               struct ks_arena *arena, const char **url, struct ks_error *error);

/* Does it have the form of eu-west-1? */
bool ks_aws_is_region(const char *text);
