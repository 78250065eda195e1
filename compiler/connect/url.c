#include "compiler/connect/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/buffer.h"

char *url_cut(char *text, const char *marks)
{
    char *mark = strpbrk(text, marks);
    if (mark)
        *mark++ = '\0';
    return mark;
}

char *url_take_login(struct url *url, char *text, const char *separator)
{
    char *at = strrchr(text, '@');
    if (!at)
        return text;
    *at = '\0';
    url->password.value = url_cut(text, separator);
    url->user = *text ? text : NULL;
    return at + 1;
}

static const char *percent_decoded(struct importer *im, const char *text)
{
    char *decoded = ks_strdup(im->arena, text), *to = decoded;
    for (; *text; text++) {
        bool is_escape =
            *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        *to++ = is_escape ? (char)strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text;
        text += is_escape ? 2 : 0;
    }
    *to = '\0';
    return decoded;
}

/* Returns whether it is one that all the drivers have. */
static bool take_common(struct url *url, const char *name, const char *value)
{
    struct importer *im = url->im;
    if (strcasecmp(name, "user") == 0)
        url->user = percent_decoded(im, value);
    else if (strcasecmp(name, "password") == 0)
        url->password.value = value;
    else if (strcasecmp(name, "currentSchema") == 0 || strcasecmp(name, "schema") == 0)
        url->schema = percent_decoded(im, value);
    else
        return false;
    return true;
}

void url_forward(struct url *url, const char *name, const char *value)
{
    struct ks_buffer out = {0};
    ks_printf(&out, "%s=", name);
    for (; *value; value++)
        ks_printf(&out, strchr(" &=%", *value) ? "%%%02X" : "%c", *value);
    ks_push(url->im->arena, &url->forwarded, ks_buffer_finish(&out, url->im->arena));
}

void url_add_parameter(struct url *url, const char *name, const char *value)
{
    ks_push(url->im->arena, &url->parameters, ks_format(url->im->arena, "%s=%s", name, value));
}

void url_drop_parameter(struct url *url, const char *name)
{
    struct importer *im = url->im;
    ks_push(im->arena, &im->needless, ks_format(im->arena, "%s in " URL_OPTION, name));
}

void url_ignore_parameter(struct url *url, const char *name)
{
    struct importer *im = url->im;
    ks_push(im->arena, &im->ignored, ks_format(im->arena, "%s in " URL_OPTION, name));
}

/* The others find a cluster's writer, which its own address does for kspec. */
static void take_plugins(struct url *url, const char *list)
{
    struct ks_strings plugins = config_split(url->im->arena, list, ",");
    ks_each(plugin, &plugins) {
        if (strcmp(*plugin, "iam") == 0)
            url->has_iam_login = true;
        else if (config_is_among(*plugin, CHOICES("awsSecretsManager", "federatedAuth", "okta")))
            config_refuse(url->im->config, URL_OPTION, "logs in with the plugin %s", *plugin)
                ->help = "set sink.user and sink.password, or for RDS `login: aws_iam`";
    }
}

bool url_take_aws(struct url *url, const char *name, const char *value)
{
    if (strcmp(name, "wrapperPlugins") == 0)
        take_plugins(url, percent_decoded(url->im, value));
    else if (strcmp(name, "useAwsIam") == 0)
        url->has_iam_login = strcasecmp(value, "true") == 0;
    else if (strcmp(name, "credentialType") == 0 && strcasecmp(value, "AWS-IAM") == 0)
        url->has_iam_login = true;
    else if (config_is_among(name, CHOICES("iamRegion", "region")))
        draft_text(url->aws, "region", value);
    else if (strcmp(name, "awsProfile") == 0)
        draft_text(url->aws, "profile", value);
    else if (config_is_among(name, CHOICES("iamExpiration", "iamDefaultPort", "wrapperDialect")))
        url_drop_parameter(url, name);
    else
        return false;
    return true;
}

void url_take_parameters(struct url *url, const char *text, const char *separators,
                         bool (*take_own)(struct url *, const char *, const char *))
{
    struct importer *im = url->im;
    struct ks_strings parameters = url->forwarded;
    struct ks_strings own = config_split(im->arena, text ? text : "", separators);
    ks_each(parameter, &own)
        ks_push(im->arena, &parameters, *parameter);
    ks_each(parameter, &parameters) {
        char *name = ks_strdup(im->arena, *parameter);
        const char *given = url_cut(name, "="), *value = given ? given : "";
        if ((take_own && take_own(url, name, value)) || take_common(url, name, value))
            continue;
        /* Without a "=", it may be the end of a password that has the separator in it. */
        config_refuse(im->config, URL_OPTION, "has %s%s that is not known",
                      given ? "a parameter, " : "a parameter",
                      given ? ks_format(im->arena, "%s,", name) : "")
            ->help = "if the database's C client has its like, add that to sink.url";
    }
}

bool url_is_location(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (config_after(at, "${") && strchr(at, '}'))
            at = strchr(at, '}');
        else if (*at == '[' && strchr(at, ']'))
            at = strchr(at, ']');
        else if (strchr(";=& ", *at) || (*at == ':' && !strchr("0123456789$", at[1])))
            return false;
    }
    return true;
}
