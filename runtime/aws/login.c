#include "runtime/aws/login.h"

#include <string.h>
#include <strings.h>

#include "runtime/aws/profile.h"
#include "runtime/base/try.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* The first whose prefix a region has is its partition. */
static const struct {
    const char *prefix, *domain;
} partitions[] = {
    {"cn-", "amazonaws.com.cn"},   {"eusc-", "amazonaws.eu"},      {"us-iso-", "c2s.ic.gov"},
    {"us-isob-", "sc2s.sgov.gov"}, {"us-isof-", "csp.hci.ic.gov"}, {"eu-isoe-", "cloud.adc-e.uk"},
    {"", "amazonaws.com"},
};

/* What the names of a region's services end in, such as amazonaws.com. */
static const char *domain_of(const char *region)
{
    size_t i = 0;
    while (strncmp(region, partitions[i].prefix, strlen(partitions[i].prefix)) != 0)
        i++;
    return partitions[i].domain;
}

bool ks_aws_is_region(const char *text)
{
    int words = 0;
    for (size_t size; (size = strspn(text, LETTERS)) && text[size] == '-'; text += size + 1)
        words++;
    return words >= 2 && *text && !text[strspn(text, DIGITS)];
}

static bool ends_with(const char *text, const char *end)
{
    size_t size = strlen(text);
    return size >= strlen(end) && strcasecmp(text + size - strlen(end), end) == 0;
}

/* As in b-1.shop.a1b2c3.c2.kafka.eu-west-1.amazonaws.com. The labels in front are the customer's,
 * and may look like a region too. */
static const char *region_in(const char *host, struct ks_arena *arena)
{
    const char *region = NULL;
    char *name = ks_strndup(arena, host, strcspn(host, ":,")), *rest = ks_strdup(arena, name);
    for (const char *label; (label = strsep(&rest, "."));)
        if (ks_aws_is_region(label))
            region = label;
    bool is_aws = region && (ends_with(name, domain_of(region)) || ends_with(name, ".aws"));
    return is_aws ? region : NULL;
}

static const char *option(struct ks_settings *settings, const char *section, const char *name)
{
    const char *text =
        ks_setting_text(settings, ks_format(settings->arena, "%s.%s", section, name));
    return text && *text ? text : NULL;
}

enum ks_status ks_aws_login_read(struct ks_settings *settings, const char *section,
                                 const char *host, struct ks_aws_login *login)
{
    *login = (struct ks_aws_login){
        .section = section,
        .region = option(settings, section, "region"),
        .profile = option(settings, section, "profile"),
        .role_arn = option(settings, section, "role_arn"),
        .session_name = option(settings, section, "session_name"),
        .external_id = option(settings, section, "external_id"),
    };
    KS_TRY(settings->status);
    if (!login->region && host)
        login->region = region_in(host, settings->arena);
    if (!login->region)
        login->region = ks_aws_variable("AWS_REGION");
    if (!login->region) {
        struct ks_aws_profile profile;
        KS_TRY(ks_aws_profile_read(login->profile, settings->arena, &profile, settings->error));
        login->region = ks_aws_configured(&profile, "AWS_DEFAULT_REGION", "region");
    }
    if (!login->region)
        return ks_fail(settings->error, KS_FAULT,
                       "the AWS region is not known: set %s.region, or AWS_REGION", section);
    if (!ks_aws_is_region(login->region))
        return ks_fail(settings->error, KS_FAULT,
                       "the AWS region is not a name such as eu-west-1: check %s.region, "
                       "AWS_REGION and the profile",
                       section);
    return KS_OK;
}

/* In GovCloud, the usual address of STS is that for FIPS. */
static bool needs_fips_name(const struct ks_aws_profile *profile, const char *service,
                            const char *region)
{
    if (strcmp(service, "sts") == 0 && strncmp(region, "us-gov-", strlen("us-gov-")) == 0)
        return false;
    return ks_aws_is_true(ks_aws_configured(profile, "AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint"));
}

enum ks_status ks_aws_endpoint(const struct ks_aws_login *login, const char *service,
                               struct ks_arena *arena, const char **url, struct ks_error *error)
{
    struct ks_aws_profile profile;
    KS_TRY(ks_aws_profile_read(login->profile, arena, &profile, error));
    *url = ks_aws_service_override(&profile, service);
    if (!*url)
        *url = ks_format(arena, "https://%s%s.%s.%s", service,
                         needs_fips_name(&profile, service, login->region) ? "-fips" : "",
                         login->region, domain_of(login->region));
    return KS_OK;
}
