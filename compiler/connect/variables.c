#include "compiler/connect/variables.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"

const char *variables_escape(struct importer *im, const char *text)
{
    struct ks_buffer out = {0};
    for (; *text; text++)
        ks_printf(&out, "%s%c", config_after(text, "${") ? "$" : "", *text);
    return ks_buffer_finish(&out, im->arena);
}

struct ks_strings variables_escape_all(struct importer *im, struct ks_strings texts)
{
    ks_each(text, &texts)
        *text = variables_escape(im, *text);
    return texts;
}

static const char *meaning_of(const struct importer *im, const char *name)
{
    ks_each(variable, &im->variables)
        if (strcmp(variable->name, name) == 0)
            return variable->meaning;
    return NULL;
}

const char *variables_require(struct importer *im, const char *name, const char *meaning)
{
    const char *unique = name;
    for (int i = 2; meaning_of(im, unique) && strcmp(meaning_of(im, unique), meaning) != 0; i++)
        unique = ks_format(im->arena, "%s_%d", name, i);
    if (!meaning_of(im, unique))
        ks_push(im->arena, &im->variables, {unique, meaning});
    return ks_format(im->arena, "${%s}", unique);
}

static bool is_variable_name(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *text && !isdigit((unsigned char)*text);
}

/* The prefix keeps the key "user" from becoming the shell's USER. */
static const char *name_for_key(struct importer *im, const char *key)
{
    char *name = ks_format(im->arena, "SECRET_%s", key);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

/* `body` is provider:[path:]key, or the name in a template that a script fills in. NULL when it is
 * neither. A provider's name is the worker's choice; these are the customary ones. */
static const char *translate_reference(struct importer *im, const char *body)
{
    static const char inherited[] = "as in Connect's environment";
    const char *provider = ks_strndup(im->arena, body, strcspn(body, ":"));
    const char *rest = body + strlen(provider), *key = strrchr(body, ':');
    if (strcmp(body, "topic") == 0)
        return "${topic}";
    if (!key || config_after(rest, ":-"))
        return is_variable_name(provider) ? variables_require(im, provider, inherited) : NULL;
    if (strcmp(provider, "env") == 0 && is_variable_name(key + 1))
        return variables_require(im, key + 1, inherited);
    if (config_after(provider, "dir") && key > rest)
        return ks_format(im->arena, "${file:%.*s/%s}", (int)(key - rest - 1), rest + 1, key + 1);
    return variables_require(im, name_for_key(im, key + 1),
                             ks_format(im->arena, "what ${%s} was", body));
}

const char *variables_translate(struct importer *im, const char *text)
{
    struct ks_buffer out = {0};
    while (*text) {
        const char *body = config_after(text, "${"), *close = body ? strchr(body, '}') : NULL;
        const char *variable =
            close ? translate_reference(im, ks_strndup(im->arena, body, (size_t)(close - body)))
                  : NULL;
        if (variable)
            ks_puts(&out, variable);
        else
            ks_printf(&out, "%s%c", body ? "$" : "", *text);
        text = variable ? close + 1 : text + 1;
    }
    return ks_buffer_finish(&out, im->arena);
}

const char *variables_option(struct importer *im, struct config config, const char *name)
{
    struct entry *entry = config_take(config, name);
    if (!entry)
        return NULL;
    entry->is_public = true;
    return variables_translate(im, entry->value);
}

bool variables_is_reference(const char *text)
{
    return config_after(text, "${") && strchr(text, '}') == text + strlen(text) - 1;
}

const char *variables_secret(struct importer *im, const struct entry *entry, const char *name)
{
    if (!entry)
        return NULL;
    const char *own =
        variables_is_reference(entry->value) ? variables_translate(im, entry->value) : "";
    if (variables_is_reference(own))
        return own;
    /* `kspec build` would take one word after "PASSWORD:" for the password itself. */
    bool is_option = !strchr(entry->name, ' ');
    return variables_require(
        im, name, is_option ? ks_format(im->arena, "the value of %s", entry->name) : entry->name);
}

const char *variables_default(struct importer *im, const char *name, const char *value,
                              const char *meaning)
{
    if (!value)
        return variables_require(im, name, meaning);
    /* A brace would end the default early. */
    return strchr(value, '}') ? value : ks_format(im->arena, "${%s:-%s}", name, value);
}

const char *variables_address(struct importer *im, const char *name, const char *address,
                              const char *meaning)
{
    if (!address)
        return variables_require(im, name, meaning);
    const char *scheme_end = strstr(address, "://");
    bool host_is_variable = config_after(scheme_end ? scheme_end + strlen("://") : address, "${");
    if (host_is_variable && !strchr(address, ','))
        return address;
    return variables_require(im, name, ks_format(im->arena, "the connector used \"%s\"", address));
}
