#include "runtime/targets/odbc/types.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Oracle's limits. */
enum {
    LEAST_SCALE = -84,
    GREATEST_SCALE = 127
};

/* "timestamp (3) with time zone" has the words "TIMESTAMP WITH TIME ZONE" and the modifier "3". */
struct spelling {
    const char *words, *modifier;
};

static struct spelling split(struct ks_arena *arena, const char *text)
{
    struct spelling spelling = {0};
    char *rest = ks_strdup(arena, text);
    for (char *at = rest; *at; at++)
        *at = (char)toupper((unsigned char)*at);

    char *open = strchr(rest, '('), *close = open ? strchr(open, ')') : NULL;
    if (close) {
        spelling.modifier = ks_strndup(arena, open + 1, (size_t)(close - open) - 1);
        memset(open, ' ', (size_t)(close - open) + 1);
    }
    struct ks_strings words = {0};
    for (const char *word; (word = strtok_r(rest, " \t\r\n", &rest));)
        ks_push(arena, &words, word);
    spelling.words = ks_join(arena, &words, " ");
    return spelling;
}

static struct spelling resolve_alias(struct ks_arena *arena, const struct ks_odbc_types *types,
                                     struct spelling given)
{
    for (const struct ks_odbc_alias *alias = types->aliases; alias->name; alias++) {
        if (strcmp(alias->name, given.words) != 0)
            continue;
        struct spelling meant = split(arena, alias->meaning);
        return (struct spelling){meant.words, given.modifier ? given.modifier : meant.modifier};
    }
    return given;
}

static bool take(const char **at, const char *word)
{
    *at += strspn(*at, " ");
    bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool take_number(const char **at, long least, long most, int *out)
{
    char *end;
    long number = strtol(*at, &end, 10);
    bool found = end != *at && number >= least && number <= most;
    *at = end;
    *out = (int)number;
    return found;
}

/* A size; then a decimal's scale, or what Oracle's text is measured in. */
static bool read_modifier(const struct ks_odbc_types *types, const char *at,
                          struct ks_odbc_type *type)
{
    const struct ks_odbc_base *base = type->base;
    if (!take_number(&at, base->kind != KS_ODBC_TIMESTAMP, base->most, &type->size))
        return false;
    if (base->kind == KS_ODBC_DECIMAL && take(&at, ",") &&
        !take_number(&at, types->any_scale ? LEAST_SCALE : 0,
                     types->any_scale ? GREATEST_SCALE : type->size, &type->scale))
        return false;
    if (base->rules & KS_ODBC_IN_BYTES && !take(&at, "BYTE") && take(&at, "CHAR"))
        type->rules &= ~KS_ODBC_IN_BYTES;
    return !at[strspn(at, " ")];
}

static const char *full_name(struct ks_arena *arena, const struct ks_odbc_type *type)
{
    const char *name = type->base->name, *more = "";
    if (type->scale)
        more = ks_format(arena, ",%d", type->scale);
    else if (type->base->rules & KS_ODBC_IN_BYTES)
        more = type->rules & KS_ODBC_IN_BYTES ? " BYTE" : " CHAR";
    int first_word = (int)strcspn(name, " ");
    return ks_format(arena, "%.*s(%d%s)%s", first_word, name, type->size, more, name + first_word);
}

static const char *parse(struct ks_arena *arena, const struct ks_odbc_types *types,
                         const char *text, struct ks_odbc_type *type)
{
    struct spelling spelling = resolve_alias(arena, types, split(arena, text));
    const struct ks_odbc_base *base = types->bases;
    while (base->name && strcmp(base->name, spelling.words) != 0)
        base++;
    if (!base->name)
        return "kspec does not know that type";

    *type = (struct ks_odbc_type){base->name, base, base->size, .rules = base->rules};
    if (spelling.modifier && !base->most)
        return ks_format(arena, "%s takes nothing in brackets", base->name);
    if (spelling.modifier ? !read_modifier(types, spelling.modifier, type)
                          : base->traits & KS_ODBC_SIZED)
        return ks_format(arena, "%s takes a size of up to %d in brackets", base->name, base->most);
    type->floating = base->kind == KS_ODBC_DECIMAL && !spelling.modifier;
    if (base->most && !type->floating)
        type->name = full_name(arena, type);
    return NULL;
}

const char *ks_odbc_type_parse(struct ks_arena *arena, const struct ks_odbc_types *types,
                               const char *text, struct ks_odbc_type *out)
{
    static const struct ks_odbc_base unknown = {.kind = KS_ODBC_UNKNOWN, .marker = "?"};
    const char *why = parse(arena, types, text, out);
    if (why)
        *out = (struct ks_odbc_type){.name = text, .base = &unknown};
    return why;
}
