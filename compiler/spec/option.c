/* Reads a mapping by its option table. */
#include "compiler/spec/option.h"

#include <string.h>

#include "runtime/base/map.h"

static bool is_spelling_of(const char *written, const char *name)
{
    while (*written && (*written == *name || (*written == '.' && *name == '_'))) {
        written++;
        name++;
    }
    return !*written && !*name;
}

const struct option *option_find(const struct option *table, const char *name)
{
    for (const struct option *option = table; option->name; option++)
        if (is_spelling_of(name, option->name) ||
            (option->alias && is_spelling_of(name, option->alias)))
            return option;
    return NULL;
}

bool option_is_for(const struct option *option, unsigned groups)
{
    return !option->group || option->group & groups;
}

static const struct option *shorthand_of(const struct option *table)
{
    for (const struct option *option = table; option->name; option++)
        if (option->flags & OPTION_SHORTHAND)
            return option;
    return NULL;
}

static struct ks_strings names_of(struct compilation *c, const struct option *table)
{
    struct ks_strings names = {0};
    for (const struct option *option = table; option->name; option++)
        ks_push(&c->arena, &names, option->name);
    return names;
}

/* One mapping that is being read. */
struct section {
    struct compilation *c;
    const struct option *table;
    const char *what; /* empty for the spec itself */
    void *out;
    struct ks_map given;      /* option name to the node that gives it */
    struct ks_map misspelled; /* the same, for options that an unknown key was probably meant as */
};

static const char *title_of(const struct section *s)
{
    return *s->what ? s->what : "a spec";
}

static bool read_given(struct section *s, const struct option *option, const struct node *value)
{
    const char *path =
        ks_format(&s->c->arena, "%s%s%s", s->what, *s->what ? "." : "", option->name);
    ks_map_set(&s->given, &s->c->arena, option->name, value);
    return option_read(s->c, option, value, path, s->out);
}

/* The section inside this one that has the option, if any. */
static const struct option *section_with(const struct option *table, const char *name)
{
    for (const struct option *option = table; option->name; option++)
        if (option->kind == OPTION_SECTION && option_find(option->options, name))
            return option;
    return NULL;
}

static void report_unknown(struct section *s, const struct node *key)
{
    struct compilation *c = s->c;
    struct ks_strings names = names_of(c, s->table);
    const char *meant = diag_closest(key->text, &names);
    size_t before_colon = strcspn(key->text, ":"); /* what follows may be a password */
    const struct option *home = section_with(s->table, key->text);
    struct diagnostic *d =
        diag_error(c, key->span, DIAG_UNKNOWN_OPTION, "%s has no option \"%.*s%s\"", title_of(s),
                   (int)before_colon, key->text, key->text[before_colon] ? ":..." : "");
    if (home)
        diag_help(c, d, "it belongs under \"%s:\"", home->name);
    else if (key->text[before_colon])
        diag_help(c, d, "put a space after the colon");
    else
        diag_suggest(c, d, key->text, &names);
    if (meant)
        ks_map_set(&s->misspelled, &c->arena, meant, key);
}

static bool read_pair(struct section *s, const struct node_pair *pair)
{
    const struct option *option = option_find(s->table, pair->key->text);
    if (!option) {
        report_unknown(s, pair->key);
        return false;
    }
    if (ks_map_find(&s->given, option->name)) {
        diag_error(s->c, pair->key->span, DIAG_REPEATED, "\"%s\" is given twice, in two spellings",
                   option->name)
            ->help = "keep one of the two";
        return false;
    }
    return read_given(s, option, pair->value);
}

/* `node` is NULL when the whole section is left out, in which case nothing in it is required.
 * What only some dialects require is checked once the dialect is known. */
static bool read_left_out(struct section *s, const struct option *option, const struct node *node)
{
    option_read(s->c, option, NULL, option->name, s->out);
    if (!node || !(option->flags & OPTION_REQUIRED) || option->group)
        return true;
    if (!ks_map_find(&s->misspelled, option->name)) {
        struct diagnostic *d = diag_error(s->c, node_label(node), DIAG_MISSING_OPTION,
                                          "%s needs \"%s\"", title_of(s), option->name);
        diag_help(s->c, d, "add \"%s\": %s", option->name, option->help);
    }
    return false;
}

static void report_kind(struct section *s, const struct node *node)
{
    struct ks_strings names = names_of(s->c, s->table);
    struct diagnostic *d = diag_error(s->c, node->span, DIAG_OPTION_KIND, "%s is a mapping, not %s",
                                      title_of(s), node_describe(node));
    diag_help(s->c, d, "write `option: value` for any of %s", ks_join(&s->c->arena, &names, ", "));
}

bool options_read(struct compilation *c, const struct option *table, const struct node *node,
                  const char *what, void *out)
{
    struct section s = {.c = c, .table = table, .what = what, .out = out};
    bool ok = true;
    if (node && node->kind == NODE_MAP) {
        ks_each(pair, &node->pairs)
            ok &= read_pair(&s, pair);
    } else if (node && node->kind != NODE_NULL && shorthand_of(table)) {
        ks_map_set(&s.given, &c->arena, shorthand_of(table)->name, node);
        ok = option_read(c, shorthand_of(table), node, what, out);
    } else if (node && node->kind != NODE_NULL) {
        report_kind(&s, node);
        ok = false;
        node = NULL;
    }
    for (const struct option *option = table; option->name; option++)
        if (!ks_map_find(&s.given, option->name))
            ok &= read_left_out(&s, option, node);
    return ok;
}
