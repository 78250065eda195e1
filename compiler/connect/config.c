#include "compiler/connect/config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct ks_arena *arena_of(struct config config)
{
    return &config.table->file->c->arena;
}

static const char *full_name(struct config config, const char *name)
{
    return ks_format(arena_of(config), "%s%s", config.prefix, name);
}

static struct entry *find(struct config config, const char *name)
{
    return ks_map_find(&config.table->by_name, full_name(config, name));
}

static struct entry *take(struct config config, const char *name)
{
    struct entry *entry = find(config, name);
    if (entry)
        entry->is_taken = true;
    else
        ks_push(arena_of(config), &config.table->wanted, full_name(config, name));
    return entry;
}

static struct diagnostic *reject(struct config config, const char *name)
{
    const struct entry *entry = find(config, name);
    return diag_error(config.table->file->c, entry->value_span, DIAG_CONNECT_VALUE,
                      "%s cannot be \"%s\"", entry->name, entry->value);
}

const char *config_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool config_is_among(const char *name, const char *const *names)
{
    for (; *names; names++) {
        const char *after = config_after(name, *names);
        if (after && (!*after || after[-1] == '.'))
            return true;
    }
    return false;
}

struct ks_strings config_split(struct ks_arena *arena, const char *text, const char *separators)
{
    struct ks_strings pieces = {0};
    for (const char *at = text; *at; at += *at != '\0') {
        const char *start = at + strspn(at, " \t\r\n");
        at = start + strcspn(start, separators);
        const char *end = at;
        while (end > start && isspace((unsigned char)end[-1]))
            end--;
        if (end > start)
            ks_push(arena, &pieces, ks_strndup(arena, start, (size_t)(end - start)));
    }
    return pieces;
}

struct config config_empty(struct compilation *c)
{
    struct config_table *table = ks_new(&c->arena, struct config_table);
    table->file = ks_new(&c->arena, struct config_file);
    table->file->c = c;
    return (struct config){table, ""};
}

/* One that a later namesake has replaced stays taken. */
void config_reset(struct config config)
{
    ks_each(entry, &config.table->entries)
        (*entry)->is_taken = ks_map_find(&config.table->by_name, (*entry)->name) != *entry;
}

void config_imply(struct config config, const char *name, const char *value)
{
    if (config_has(config, name))
        return;
    take(config, name);
    struct entry *entry = ks_new(arena_of(config), struct entry);
    struct span place = config.table->place;
    *entry = (struct entry){full_name(config, name), value, place, place, .is_implied = true};
    ks_push(arena_of(config), &config.table->entries, entry);
    ks_map_set(&config.table->by_name, arena_of(config), entry->name, entry);
}

struct config config_within(struct config config, const char *name)
{
    return (struct config){config.table, ks_format(arena_of(config), "%s%s.", config.prefix, name)};
}

const char *config_name(struct config config, const struct entry *entry)
{
    return config_after(entry->name, config.prefix);
}

struct entries config_rest(struct config config)
{
    struct entries rest = {0};
    ks_each(entry, &config.table->entries)
        if (!(*entry)->is_taken && config_name(config, *entry))
            ks_push(arena_of(config), &rest, *entry);
    return rest;
}

bool config_names(struct config config, const char *name)
{
    return find(config, name) != NULL;
}

bool config_has(struct config config, const char *name)
{
    const struct entry *entry = find(config, name);
    return entry && *entry->value;
}

const char *config_peek(struct config config, const char *name)
{
    const struct entry *entry = find(config, name);
    return entry ? entry->value : "";
}

struct entry *config_take(struct config config, const char *name)
{
    struct entry *entry = take(config, name);
    return entry && *entry->value ? entry : NULL;
}

/* Connect takes any ${provider:key} for one. */
static bool names_a_provider(const char *value)
{
    for (const char *at = value; (at = strstr(at, "${")); at += 2)
        if (at[strcspn(at, ":}")] == ':' && strchr(at, '}'))
            return true;
    return false;
}

bool config_is_provided(struct config config, const char *name)
{
    const struct entry *entry = find(config, name);
    return entry && names_a_provider(entry->value);
}

const char *config_exact(struct config config, const char *name)
{
    struct entry *entry = take(config, name);
    if (!entry)
        return NULL;
    entry->is_public = true;
    if (!names_a_provider(entry->value))
        return entry->value;
    bool is_shells = strstr(entry->value, "${shell:") || strstr(entry->value, "${script:");
    config_refuse(config, name, "comes from %s, but decides what is compiled",
                  is_shells ? "the shell" : "a config provider")
        ->help = "write its value into the config, and import again";
    return NULL;
}

const char *config_text(struct config config, const char *name, const char *fallback)
{
    const char *value = config_exact(config, name);
    return value && *value ? value : fallback;
}

const char *config_required(struct config config, const char *name)
{
    if (!config_has(config, name))
        diag_error(config.table->file->c, config.table->place, DIAG_CONNECT_VALUE, "%s is missing",
                   full_name(config, name))
            ->help = "Connect needs it too; check its spelling and letter case";
    return config_text(config, name, "");
}

struct ks_strings config_list(struct config config, const char *name)
{
    return config_split(arena_of(config), config_text(config, name, ""), ",");
}

int config_choice(struct config config, const char *name, const char *const *choices)
{
    const char *value = config_text(config, name, choices[0]);
    struct ks_strings all = {0};
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0)
            return i;
        ks_push(arena_of(config), &all, choices[i]);
    }
    diag_suggest(config.table->file->c, reject(config, name), value, &all);
    return 0;
}

bool config_flag(struct config config, const char *name, bool fallback)
{
    return fallback ? !config_choice(config, name, CHOICES("true", "false"))
                    : config_choice(config, name, CHOICES("false", "true"));
}

long config_count(struct config config, const char *name, long fallback)
{
    enum {
        MOST_DIGITS = 10
    };
    const char *value = config_text(config, name, NULL);
    if (!value)
        return fallback;
    if (!value[strspn(value, "0123456789")] && strlen(value) <= MOST_DIGITS)
        return strtol(value, NULL, 10);
    reject(config, name)->help = "write a whole number";
    return fallback;
}

const char *config_either(struct config config, const char *name, const char *old)
{
    return !config_has(config, name) && find(config, old) ? old : name;
}

struct diagnostic *config_refuse(struct config config, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *why = ks_vformat(arena_of(config), format, arguments);
    va_end(arguments);

    const struct entry *entry = take(config, name);
    struct span span = entry ? entry->name_span : config.table->place;
    return diag_error(config.table->file->c, span, DIAG_NOT_TRANSLATED, "%s %s",
                      full_name(config, name), why);
}

struct diagnostic *config_refuse_all(struct config config, const char *name, const char *class_name)
{
    struct entries rest = config_rest(config);
    ks_each(entry, &rest)
        (*entry)->is_taken = true;
    return config_refuse(config, name, "%s has no counterpart in kspec", class_name);
}
