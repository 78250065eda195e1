/* Both files go into one map, under keys such as "profile prod/region". An indented line belongs
 * to the key above it, as in "services local/sts/endpoint_url". */
#include "runtime/aws/profile.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/bom.h"
#include "runtime/base/try.h"

const char *ks_aws_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool ks_aws_is_true(const char *value)
{
    return value && strcasecmp(value, "true") == 0;
}

/* NULL, with errno set, when it cannot be read. */
static char *read_text(const char *path, struct ks_arena *arena)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *bytes = NULL;
    size_t capacity = 0;
    ssize_t size = getdelim(&bytes, &capacity, '\0', file);
    int failure = errno;
    char *text = ferror(file) ? NULL : ks_strdup(arena, size > 0 ? ks_after_bom(bytes) : "");
    free(bytes);
    fclose(file);
    errno = failure;
    return text;
}

static char *trimmed(char *text)
{
    for (size_t size = strlen(text); size && isspace((unsigned char)text[size - 1]); size--)
        text[size - 1] = '\0';
    return text + strspn(text, " \t");
}

enum ks_status ks_aws_read_token(const char *path, struct ks_arena *arena, const char **token,
                                 struct ks_error *error)
{
    char *text = read_text(path, arena);
    if (!text)
        return ks_fail(error, KS_DENIED, "cannot read the token in %s: %s", path, strerror(errno));
    *token = trimmed(text);
    return **token ? KS_OK : ks_fail(error, KS_OUTAGE, "the token in %s is empty", path);
}

/* The file of credentials leaves out the word "profile", and so may the default profile. */
static const char *section_of(char *header, bool is_config, struct ks_arena *arena)
{
    char *name = trimmed(strsep(&header, "]"));
    if (!is_config || strcmp(name, "default") == 0)
        return ks_format(arena, "profile %s", name);
    const char *kind = strsep(&name, " \t");
    name = name ? trimmed(name) : NULL;
    if (name && (*name == '"' || *name == '\'')) {
        name++;
        name = strsep(&name, "\"'");
    }
    return ks_format(arena, "%s %s", kind, name ? name : "");
}

static const char *in_case(char *text, int (*convert)(int))
{
    for (char *at = text; *at; at++)
        *at = (char)convert((unsigned char)*at);
    return text;
}

static void add_entries(struct ks_aws_profile *profile, char *text, bool is_config)
{
    struct ks_arena *arena = profile->arena;
    const char *section = "", *parent = NULL;
    size_t parent_margin = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t margin = strspn(line, " \t");
        line = trimmed(line);
        if (*line == '[') {
            section = section_of(line + 1, is_config, arena);
            parent = NULL;
            ks_map_set(&profile->entries, arena, section, "");
        } else if (*line != '#' && *line != ';' && strpbrk(line, "=:")) {
            bool is_nested = parent && margin > parent_margin;
            const char *name = in_case(trimmed(strsep(&line, "=:")), tolower);
            const char *key = ks_format(arena, "%s/%s", is_nested ? parent : section, name);
            ks_map_set(&profile->entries, arena, key, trimmed(line));
            if (!is_nested) {
                parent = key;
                parent_margin = margin;
            }
        }
    }
}

static const char *path_of(const char *variable, const char *usual, struct ks_arena *arena)
{
    const char *path = ks_aws_variable(variable), *home = ks_aws_variable("HOME");
    path = path ? path : usual;
    return home && strncmp(path, "~/", 2) == 0 ? ks_format(arena, "%s%s", home, path + 1) : path;
}

/* A service's account often has a home that it cannot enter, and then it has no profiles. */
static enum ks_status add_file(struct ks_aws_profile *profile, const char *variable,
                               const char *path, bool is_config, struct ks_error *error)
{
    char *text = read_text(path, profile->arena);
    if (text)
        add_entries(profile, text, is_config);
    else if (errno != ENOENT && ks_aws_variable(variable))
        return ks_fail(error, KS_FAULT, "%s: cannot read %s: %s", variable, path, strerror(errno));
    return KS_OK;
}

enum ks_status ks_aws_profile_read(const char *name, struct ks_arena *arena,
                                   struct ks_aws_profile *profile, struct ks_error *error)
{
    name = name ? name : ks_aws_variable("AWS_PROFILE");
    name = name ? name : ks_aws_variable("AWS_DEFAULT_PROFILE");
    *profile = (struct ks_aws_profile){.name = name ? name : "default", .arena = arena};
    const char *config = path_of("AWS_CONFIG_FILE", "~/.aws/config", arena);
    const char *keys = path_of("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", arena);
    KS_TRY(add_file(profile, "AWS_CONFIG_FILE", config, true, error));
    KS_TRY(add_file(profile, "AWS_SHARED_CREDENTIALS_FILE", keys, false, error));
    if (strcmp(profile->name, "default") != 0 &&
        !ks_map_find(&profile->entries, ks_format(arena, "profile %s", profile->name)))
        return ks_fail(error, KS_FAULT, "the AWS profile %s is in neither %s nor %s", profile->name,
                       config, keys);
    return KS_OK;
}

static const char *entry(const struct ks_aws_profile *profile, const char *key)
{
    const char *value = ks_map_find(&profile->entries, key);
    return value && *value ? value : NULL;
}

const char *ks_aws_profile_get(const struct ks_aws_profile *profile, const char *key)
{
    return entry(profile, ks_format(profile->arena, "profile %s/%s", profile->name, key));
}

const char *ks_aws_configured(const struct ks_aws_profile *profile, const char *variable,
                              const char *key)
{
    const char *value = ks_aws_variable(variable);
    return value ? value : ks_aws_profile_get(profile, key);
}

const char *ks_aws_service_override(const struct ks_aws_profile *profile, const char *service)
{
    struct ks_arena *arena = profile->arena;
    const char *services = ks_aws_profile_get(profile, "services");
    const char *const choices[] = {
        ks_aws_variable(in_case(ks_format(arena, "AWS_ENDPOINT_URL_%s", service), toupper)),
        ks_aws_variable("AWS_ENDPOINT_URL"),
        services
            ? entry(profile, ks_format(arena, "services %s/%s/endpoint_url", services, service))
            : NULL,
        ks_aws_profile_get(profile, "endpoint_url"),
    };
    for (size_t i = 0; i < KS_COUNT(choices); i++)
        if (choices[i])
            return choices[i];
    return NULL;
}
