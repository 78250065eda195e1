#include "compiler/connect/variables.h"

#include <ctype.h>
#include <stdlib.h>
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

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void variables_scope(struct importer *im, struct config config, const char *const *names)
{
    struct ks_strings values = {0};
    ks_each(entry, &config.table->entries) {
        const char *name = config_name(config, *entry);
        if (name && config_is_among(name, names))
            ks_push(im->arena, &values, (*entry)->value);
    }
    if (values.count)
        qsort((void *)values.items, values.count, sizeof *values.items, compare_texts);
    im->scope = ks_join(im->arena, &values, "\n");
}

/* Two that differ in their meaning or scope get different names. */
static struct variable *declare(struct importer *im, const char *name, const char *meaning,
                                const char *scope)
{
    struct variable_names *all = im->variable_names;
    const char *identity = ks_format(im->arena, "%s\n%s\n%s", name, meaning, scope);
    struct variable *variable = ks_map_find(&all->by_identity, identity);
    if (variable)
        return variable;
    variable = ks_new(im->arena, struct variable);
    *variable = (struct variable){name, meaning};
    for (int i = 2; ks_map_find(&all->by_name, variable->name); i++)
        variable->name = ks_format(im->arena, "%s_%d", name, i);
    ks_map_set(&all->by_identity, im->arena, identity, variable);
    ks_map_set(&all->by_name, im->arena, variable->name, variable);
    return variable;
}

static const char *require(struct importer *im, const char *name, const char *meaning,
                           const char *scope)
{
    struct variable *variable = declare(im, name, meaning, scope);
    bool is_listed = false;
    ks_each(listed, &im->variables)
        is_listed |= *listed == variable;
    if (!is_listed)
        ks_push(im->arena, &im->variables, variable);
    return ks_format(im->arena, "${%s}", variable->name);
}

const char *variables_require(struct importer *im, const char *name, const char *meaning)
{
    return require(im, name, meaning, im->scope);
}

const char *variables_own(struct importer *im, const char *name, const char *meaning)
{
    return require(im, name, meaning, ks_format(im->arena, "%p", (void *)im));
}

static bool is_variable_name(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *text && !isdigit((unsigned char)*text) && strcmp(text, "topic") != 0 &&
           strcmp(text, "route") != 0;
}

/* The prefix keeps the key "user" from becoming the shell's USER. */
static const char *name_for_key(struct importer *im, const char *prefix, const char *key)
{
    char *name = ks_format(im->arena, "%s_%s", prefix, key);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

/* Of ${shell:key} and ${script:key}; see shell.h. */
static const char *translate_shells(struct importer *im, const char *key, bool is_constant)
{
    const char *name = is_variable_name(key) ? key : name_for_key(im, "SCRIPT", key);
    const char *line = config_after(key, "line-");
    const char *meaning = line ? ks_format(im->arena, "what the script works out on line %.*s",
                                           (int)strcspn(line, "."), line)
                               : ks_format(im->arena, "the script's $%s", key);
    return is_constant ? require(im, name, meaning, im->config.table->file->source.path)
                       : variables_own(im, name, meaning);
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
    if (im->id && strcmp(body, "connector") == 0)
        return im->id;
    if (!key || config_after(rest, ":-"))
        return is_variable_name(provider) ? require(im, provider, inherited, "") : NULL;
    if (strcmp(provider, "env") == 0 && is_variable_name(key + 1))
        return require(im, key + 1, inherited, "");
    if (strcmp(provider, "shell") == 0 || strcmp(provider, "script") == 0)
        return translate_shells(im, key + 1, strcmp(provider, "shell") == 0);
    if (config_after(provider, "dir") && key > rest)
        return ks_format(im->arena, "${file:%.*s/%s}", (int)(key - rest - 1), rest + 1, key + 1);
    return require(im, name_for_key(im, "SECRET", key + 1),
                   ks_format(im->arena, "what ${%s} was", body), "");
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
    if (strchr(value, '}'))
        return value;
    return ks_format(im->arena, "${%s:-%s}", declare(im, name, value, "")->name, value);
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
    return require(im, name, ks_format(im->arena, "the connector used \"%s\"", address), "");
}
