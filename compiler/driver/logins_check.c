#include "compiler/driver/logins_check.h"

#include <string.h>

#include "compiler/plan/target.h"
#include "runtime/aws/login.h"
#include "runtime/base/variable.h"
#include "runtime/source/mechanism.h"

bool logins_refuse_java(struct compilation *c, const struct pair *property)
{
    if (!strstr(property->value.value, KS_MSK_JAVA_PACKAGE))
        return false;
    diag_error(c, property->name.node->span, DIAG_KAFKA_PROPERTY, "%s is for Java's clients",
               property->name.value)
        ->help = "remove it: `sasl.mechanism: " KS_MSK_IAM "` is enough, and a role or profile "
                 "goes in the section `aws`";
    return true;
}

static bool check_mechanism(struct compilation *c, const struct spec *spec, bool is_sink)
{
    struct ks_plain_text mistake = ks_mechanism_mistake(spec->settings, is_sink, &c->arena);
    if (mistake.path)
        spec_refuse(c, spec, mistake.path, DIAG_KAFKA_PROPERTY, mistake.message, mistake.help);
    return !mistake.path;
}

static bool has_variable_mechanism(const struct pairs *properties)
{
    ks_each(property, properties)
        if (ks_is_mechanism(property->name.value) && ks_has_variables(property->value.value))
            return true;
    return false;
}

static bool may_be_msk(struct compilation *c, const struct spec *spec, bool is_sink)
{
    const char *mechanism = ks_mechanism_of(spec->settings, is_sink, &c->arena);
    return !mechanism || strcmp(mechanism, KS_MSK_IAM) == 0 ||
           has_variable_mechanism(&spec->source.properties) ||
           (is_sink && has_variable_mechanism(&spec->sink.properties));
}

static bool is_literal(struct text text)
{
    return text.node && *text.value && !ks_has_variables(text.value);
}

static void check_aws_values(struct compilation *c, const struct spec_aws *aws)
{
    if (is_literal(aws->region) && !ks_aws_is_region(aws->region.value))
        diag_error(c, aws->region.node->span, DIAG_OPTION_VALUE, "this is not a region of AWS")
            ->help = "write its code, such as eu-west-1";
    if (is_literal(aws->role_arn) &&
        (strncmp(aws->role_arn.value, "arn:", 4) != 0 || !strstr(aws->role_arn.value, ":role/")))
        diag_error(c, aws->role_arn.node->span, DIAG_OPTION_VALUE, "this is not a role's ARN")
            ->help = "write it as arn:aws:iam::ACCOUNT:role/NAME";
    const struct node *detail =
        aws->session_name.node ? aws->session_name.node : aws->external_id.node;
    if (detail && !aws->role_arn.node)
        diag_error(c, detail->span, DIAG_OPTION_CONFLICT, "there is no role to assume")->help =
            "add role_arn, or remove this";
}

/* `login` is what would use the section, or NULL if something does. */
static void check_section(struct compilation *c, const struct spec *spec, const char *path,
                          const struct spec_aws *aws, const char *login)
{
    if (login && (aws->region.node || aws->profile.node || aws->role_arn.node))
        spec_refuse(c, spec, path, DIAG_OPTION_CONFLICT,
                    ks_format(&c->arena, "no login uses %s", path),
                    ks_format(&c->arena, "add %s, or remove this", login));
    check_aws_values(c, aws);
}

void logins_check(struct compilation *c, const struct spec *spec)
{
    static const char msk[] = "`sasl.mechanism: " KS_MSK_IAM "` to the properties";
    bool produces = spec->target->takes & TAKES_TOPICS;
    if (!check_mechanism(c, spec, false) || (produces && !check_mechanism(c, spec, true)))
        return;

    bool source_uses = may_be_msk(c, spec, false) || spec->source.glue.registry.node ||
                       (produces && !spec->sink.brokers.node && may_be_msk(c, spec, true));
    check_section(c, spec, "source.aws", &spec->source.aws, source_uses ? NULL : msk);
    check_aws_values(c, &spec->source.glue.aws);

    bool uses_rds = spec->sink.login.value == LOGIN_AWS_IAM;
    bool sink_uses = produces ? may_be_msk(c, spec, true) : uses_rds;
    check_section(c, spec, "sink.aws", &spec->sink.aws,
                  sink_uses  ? NULL
                  : produces ? msk
                             : "`login: aws_iam`");
    if (uses_rds && spec->sink.password.node)
        spec_refuse(c, spec, "sink.password", DIAG_OPTION_CONFLICT,
                    "under aws_iam a token takes the place of the password", "remove it");
}
