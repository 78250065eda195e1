/* The sources of credentials, in the order of AWS's own libraries. One that is not configured is
 * passed over. One that is configured and fails ends the search, since the next would be another
 * identity. */
#include <string.h>
#include <strings.h>

#include "runtime/aws/sources.h"
#include "runtime/base/try.h"

enum {
    MAX_ROLES = 8 /* in a row, each assumed with the last */
};

static enum ks_status from_variables(struct ks_aws_search *search)
{
    struct ks_aws_credentials credentials = {
        .key_id = ks_aws_variable("AWS_ACCESS_KEY_ID"),
        .secret = ks_aws_variable("AWS_SECRET_ACCESS_KEY"),
        .session_token = ks_aws_variable("AWS_SESSION_TOKEN"),
        .origin = "the environment",
    };
    if (!credentials.key_id && !credentials.secret)
        return KS_OK;
    return ks_aws_accept(search, credentials, ks_aws_variable("AWS_CREDENTIAL_EXPIRATION"));
}

static enum ks_status from_web_identity(struct ks_aws_search *search)
{
    struct ks_aws_role role = {
        .arn = ks_aws_variable("AWS_ROLE_ARN"),
        .session_name = ks_aws_variable("AWS_ROLE_SESSION_NAME"),
        .token_file = ks_aws_variable("AWS_WEB_IDENTITY_TOKEN_FILE"),
    };
    if (!role.token_file)
        return KS_OK;
    if (!role.arn)
        return ks_fail(search->error, KS_FAULT, "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN");
    return ks_aws_assume(search, &role);
}

static enum ks_status refuse_interaction(struct ks_aws_search *search,
                                         const struct ks_aws_profile *profile)
{
    static const char *const keys[] = {"sso_session", "sso_start_url", "login_session",
                                       "credential_process", "mfa_serial"};
    for (size_t i = 0; i < KS_COUNT(keys); i++)
        if (ks_aws_profile_get(profile, keys[i]))
            return ks_fail(
                search->error, KS_FAULT,
                "the AWS profile %s has %s, which kspec does not support; `aws configure "
                "export-credentials --format env` gives its credentials as variables",
                profile->name, keys[i]);
    return KS_OK;
}

static enum ks_status from_keys(struct ks_aws_search *search, const struct ks_aws_profile *profile)
{
    struct ks_aws_credentials credentials = {
        .key_id = ks_aws_profile_get(profile, "aws_access_key_id"),
        .secret = ks_aws_profile_get(profile, "aws_secret_access_key"),
        .session_token = ks_aws_profile_get(profile, "aws_session_token"),
        .origin = ks_format(search->arena, "the profile %s", profile->name),
    };
    if (!credentials.key_id && !credentials.secret)
        return refuse_interaction(search, profile);
    return ks_aws_accept(search, credentials, NULL);
}

static enum ks_status from_role(struct ks_aws_search *search, const struct ks_aws_profile *profile,
                                int depth);

/* Those with which the profile's role is assumed. A source's own keys come before its role. */
static enum ks_status from_source_of(struct ks_aws_search *search,
                                     const struct ks_aws_profile *profile, int depth)
{
    const char *name = ks_aws_profile_get(profile, "source_profile");
    const char *kind = ks_aws_profile_get(profile, "credential_source");
    if (name) {
        struct ks_aws_profile source;
        KS_TRY(ks_aws_profile_read(name, search->arena, &source, search->error));
        KS_TRY(from_keys(search, &source));
        return search->found.key_id ? KS_OK : from_role(search, &source, depth + 1);
    }
    if (kind && strcasecmp(kind, "Environment") == 0)
        return from_variables(search);
    if (kind && strcasecmp(kind, "EcsContainer") == 0)
        return ks_aws_ask_container(search);
    if (kind && strcasecmp(kind, "Ec2InstanceMetadata") == 0)
        return ks_aws_ask_instance(search);
    return KS_OK;
}

static enum ks_status from_role(struct ks_aws_search *search, const struct ks_aws_profile *profile,
                                int depth)
{
    struct ks_aws_role role = {
        .arn = ks_aws_profile_get(profile, "role_arn"),
        .session_name = ks_aws_profile_get(profile, "role_session_name"),
        .external_id = ks_aws_profile_get(profile, "external_id"),
        .seconds = ks_aws_profile_get(profile, "duration_seconds"),
        .token_file = ks_aws_profile_get(profile, "web_identity_token_file"),
    };
    if (!role.arn)
        return KS_OK;
    KS_TRY(refuse_interaction(search, profile));
    if (depth == MAX_ROLES)
        return ks_fail(search->error, KS_FAULT,
                       "the source_profile of the AWS profile %s leads in a circle", profile->name);
    if (!role.token_file)
        KS_TRY(from_source_of(search, profile, depth));
    if (!role.token_file && !search->found.key_id)
        return ks_fail(search->error, KS_FAULT,
                       "the AWS profile %s has a role_arn, but no source_profile or "
                       "credential_source that gives credentials",
                       profile->name);
    return ks_aws_assume(search, &role);
}

static enum ks_status from_profile_role(struct ks_aws_search *search)
{
    return from_role(search, &search->profile, 0);
}

static enum ks_status from_profile_keys(struct ks_aws_search *search)
{
    return from_keys(search, &search->profile);
}

static const struct source {
    enum ks_status (*ask)(struct ks_aws_search *search);
    bool yields_to_spec; /* a profile that the spec names comes before it */
} sources[] = {
    {from_variables, true},     {from_profile_role, false},    {from_web_identity, true},
    {from_profile_keys, false}, {ks_aws_ask_container, false}, {ks_aws_ask_instance, false},
};

/* The instance is asked wherever nothing is configured, which may well be no instance at all. */
static enum ks_status find_none(struct ks_aws_search *search, enum ks_status status)
{
    const char *instance = status ? ks_strdup(search->arena, search->error->text)
                                  : "AWS_EC2_METADATA_DISABLED rules out the instance's";
    return ks_fail(search->error, status ? status : KS_DENIED,
                   "no AWS credentials are in %sthe profile %s or a container's endpoint, and %s",
                   search->login->profile ? "" : "the environment, a web identity token, ",
                   search->profile.name, instance);
}

static enum ks_status ask_each(struct ks_aws_search *search, size_t *source)
{
    for (size_t i = 0; i < KS_COUNT(sources); i++) {
        if (sources[i].yields_to_spec && search->login->profile)
            continue;
        enum ks_status status = sources[i].ask(search);
        if (status != KS_OK)
            return sources[i].ask == ks_aws_ask_instance ? find_none(search, status) : status;
        if (search->found.key_id) {
            *source = i + 1;
            return KS_OK;
        }
    }
    return find_none(search, KS_OK);
}

enum ks_status ks_aws_follow_chain(struct ks_aws_search *search, size_t *source)
{
    const struct ks_aws_login *login = search->login;
    KS_TRY(ks_aws_profile_read(login->profile, search->arena, &search->profile, search->error));
    KS_TRY(*source ? sources[*source - 1].ask(search) : ask_each(search, source));
    if (!search->found.key_id)
        return ks_fail(search->error, KS_DENIED, "the AWS profile %s no longer has credentials",
                       search->profile.name);
    struct ks_aws_role role = {.arn = login->role_arn,
                               .session_name = login->session_name,
                               .external_id = login->external_id};
    return role.arn ? ks_aws_assume(search, &role) : KS_OK;
}
