/* The replaced list is never compiled, and may not fit the spec's schemas at all. So both lists are
 * judged by their text, for the ways of hiding that the plan knows (compiler/expr/provenance.c). A
 * constant column may well hide nothing, but only a schema could tell, so it counts too. */
#include "compiler/spec/still_hidden.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct hidden_name {
    const char *name;
    bool is_in_key;
    const struct source *file;
};

struct search {
    struct compilation *c;
    KS_LIST(struct hidden_name) found;
    bool is_in_key;
};

/* A quoted string, a path, or one other character. */
struct word {
    const char *text;
    size_t size;
};

static bool is_in_path(char c)
{
    return isalnum((unsigned char)c) || c & 0x80 || (c && strchr("_$.", c));
}

static const char *past_quotes(const char *at)
{
    const char *end = strchr(at + 1, *at);
    return end ? end + 1 : at + strlen(at);
}

static struct word word_after(struct word last)
{
    const char *start = last.text + last.size, *at;
    at = start += strspn(start, " \t\r\n");
    while (*at == '\'')
        at = past_quotes(at);
    while (*start != '\'' && (is_in_path(*at) || *at == '`' || *at == '"'))
        at = is_in_path(*at) ? at + 1 : past_quotes(at);
    return (struct word){start, (size_t)(at - start) + (at == start && *at)};
}

static bool word_is(struct word word, const char *text)
{
    return word.size == strlen(text) && strncasecmp(word.text, text, word.size) == 0;
}

static void add(struct search *s, const struct node *scalar, struct word path)
{
    char *name = ks_strndup(&s->c->arena, path.text, path.size), *end = name;
    for (const char *at = name; *at; at++)
        if (*at != '`' && *at != '"')
            *end++ = *at;
    *end = '\0';
    if (strncmp(name, "$value.", 7) == 0)
        name += 7;
    ks_push(&s->c->arena, &s->found, {name, s->is_in_key, scalar->span.source});
}

static bool is_hiding_function(struct word word)
{
    static const char *const names[] = {"md5",       "sha256",     "hmac_sha256",
                                        "left",      "right",      "substr",
                                        "substring", "split_part", "regexp_replace"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (word_is(word, names[i]))
            return true;
    return false;
}

static bool is_constant(struct word word)
{
    return *word.text == '\'' || isdigit((unsigned char)*word.text) || word_is(word, "null");
}

/* A function hides the first path among its arguments. The whole value's hash is a checksum. */
static void search_sql(struct search *s, const struct node *scalar)
{
    bool is_in_call = false, starts_column = false;
    struct word word = word_after((struct word){scalar->text, 0}), next;
    for (; word.size && !word_is(word, "where"); word = next) {
        next = word_after(word);
        bool is_name = is_in_path(*word.text) || *word.text == '`' || *word.text == '"';
        if (word_is(next, "(")) {
            is_in_call |= is_hiding_function(word);
        } else if (is_constant(word)) {
            if (starts_column && word_is(next, "as"))
                add(s, scalar, word_after(next));
        } else if (is_in_call && is_name) {
            is_in_call = false;
            if (!word_is(word, "$value"))
                add(s, scalar, word);
        }
        starts_column = word_is(word, ",") || word_is(word, "select");
    }
}

/* Fields come as a list, or with commas between them. */
static void search_fields(struct search *s, const struct node *fields)
{
    if (!fields)
        return;
    ks_each(item, &fields->items)
        search_fields(s, *item);
    char *rest = fields->kind == NODE_SCALAR ? ks_strdup(&s->c->arena, fields->text) : NULL;
    for (const char *field; (field = strsep(&rest, ","));) {
        field += strspn(field, " ");
        if (*field)
            add(s, fields, (struct word){field, strlen(field)});
    }
}

static void search_expressions(struct search *s, const struct node *node)
{
    if (!node)
        return;
    ks_each(pair, &node->pairs)
        search_expressions(s, pair->value);
    if (node->kind == NODE_SCALAR)
        search_sql(s, node);
}

static void search_list(struct search *s, const struct node *node)
{
    ks_each(item, &node->items)
        search_list(s, *item);
    const struct node *part = node_get(node, "part"), *mask = node_get(node, "mask_field"),
                      *edit = node_get(node, "replace_field");
    s->is_in_key = part && part->text && strcasecmp(part->text, "key") == 0;
    search_fields(s, mask);
    search_fields(s, node_get(mask, "fields"));
    search_fields(s, node_get(edit, "exclude"));
    search_fields(s, node_get(edit, "blacklist"));
    search_expressions(s, node_get(node, "sql"));
    search_expressions(s, node_get(node, "extract"));
}

static bool has_found(const struct search *s, const struct hidden_name *wanted)
{
    ks_each(each, &s->found)
        if (each->is_in_key == wanted->is_in_key && strcmp(each->name, wanted->name) == 0)
            return true;
    return false;
}

static void check_list(struct compilation *c, const char *list, const struct node *replaced,
                       const struct node *own)
{
    if (!replaced || !own || own->kind == NODE_NULL)
        return;
    struct search before = {.c = c}, after = {.c = c};
    search_list(&before, replaced);
    search_list(&after, own);
    ks_each(hidden, &before.found) {
        if (has_found(&after, hidden))
            continue;
        ks_push(&c->arena, &after.found, *hidden); /* so that it is reported once */
        diag_help(c,
                  diag_error(c, node_label(own), DIAG_OPTION_UNUSED,
                             "these replace the %s of %s, which hide \"%s\"", list,
                             hidden->file->path, hidden->name),
                  "a list is replaced as a whole: repeat here what hides it, or write "
                  "`%s: null` in a file between the two",
                  list);
    }
}

void check_still_hidden(struct compilation *c, const struct node *under, const struct node *over)
{
    check_list(c, "transforms", node_get(under, "transforms"), node_get(over, "transforms"));
    check_list(c, "routes", node_get(under, "routes"), node_get(over, "routes"));
}
