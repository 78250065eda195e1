/* Looking into a document's tree. */
#include "compiler/spec/node.h"

#include <ctype.h>
#include <string.h>

struct node *node_get(const struct node *map, const char *key)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    size_t size = strlen(key);
    ks_each(pair, &map->pairs)
        if (pair->key->size == size && memcmp(pair->key->text, key, size) == 0)
            return pair->value;
    return NULL;
}

struct span node_label(const struct node *node)
{
    return node->key ? node->key->span : node->span;
}

const char *node_describe(const struct node *node)
{
    static const char *const names[] = {
        [NODE_NULL] = "nothing",
        [NODE_SCALAR] = "a single value",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "a mapping",
    };
    return names[node->kind];
}

/* Walks a scalar's source and its text side by side. */
struct alignment {
    const char *source, *source_end;
    const char *text;
    char style; /* the opening quote, | or >, or 0 */
};

static bool is_blank(char byte)
{
    return isspace((unsigned char)byte);
}

static void step_over_escape(struct alignment *a)
{
    static const char sizes[] = {['x'] = 4, ['u'] = 6, ['U'] = 10};
    unsigned char letter = (unsigned char)a->source[1];
    bool is_surrogate = letter == 'u' && tolower((unsigned char)a->source[2]) == 'd' &&
                        strchr("89abAB", a->source[3]);
    int size = letter < sizeof sizes && sizes[letter] ? sizes[letter] : 2;
    a->source += is_surrogate ? 2 * size : size;
    if (letter == '\n' || letter == '\r')
        return;
    do
        a->text++;
    while ((*a->text & 0xc0) == 0x80);
}

static void align_to(struct alignment *a, const char *target)
{
    while (a->text < target && a->source < a->source_end) {
        if (a->style == '"' && *a->source == '\\') {
            step_over_escape(a);
        } else if (*a->source != *a->text && is_blank(*a->source)) {
            a->source++;
        } else if (*a->source != *a->text && is_blank(*a->text)) {
            a->text++;
        } else {
            a->source += a->style == '\'' && *a->source == '\'' ? 2 : 1;
            a->text++;
        }
    }
}

/* Passes the line breaks and indentation that are no part of the text. */
static void skip_folding(struct alignment *a)
{
    while (a->source < a->source_end &&
           (is_blank(*a->source) ||
            (a->style == '"' && *a->source == '\\' && strchr("\r\n", a->source[1]))))
        a->source++;
}

static bool has_source(const struct node *scalar)
{
    return scalar->span.source && scalar->span.start < scalar->span.end && scalar->text;
}

static struct alignment align_start(const struct node *scalar)
{
    const char *base = scalar->span.source->text;
    struct alignment a = {base + scalar->span.start, base + scalar->span.end, scalar->text, 0};
    if (scalar->quoted && strchr("\"'|>", *a.source))
        a.style = *a.source++;
    while ((a.style == '|' || a.style == '>') && a.source < a.source_end && *a.source != '\n')
        a.source++;
    return a;
}

/* Moves on to that byte of the text. */
static struct node_place place_of(struct alignment *a, const struct node *scalar, size_t at)
{
    align_to(a, scalar->text + (at < scalar->size ? at : scalar->size));
    struct alignment past_folding = *a;
    if (at < scalar->size && !is_blank(*a->text))
        skip_folding(&past_folding);
    const char *base = scalar->span.source->text;
    return (struct node_place){(size_t)(past_folding.source - base), (size_t)(a->source - base)};
}

const struct node_place *node_places(struct compilation *c, const struct node *scalar)
{
    if (!has_source(scalar))
        return NULL;
    struct node_place *places = ks_new_array(&c->arena, struct node_place, scalar->size + 1);
    struct alignment a = align_start(scalar);
    for (size_t at = 0; at <= scalar->size; at++)
        places[at] = place_of(&a, scalar, at);
    return places;
}

struct span node_span_between(const struct node *scalar, struct node_place start,
                              struct node_place end)
{
    return (struct span){scalar->span.source, start.as_start,
                         end.as_end > start.as_start ? end.as_end : start.as_start};
}

struct span node_span_within(const struct node *scalar, size_t start, size_t end)
{
    if (!has_source(scalar))
        return scalar->span;
    struct alignment a = align_start(scalar);
    struct node_place first = place_of(&a, scalar, start);
    return node_span_between(scalar, first, place_of(&a, scalar, end));
}

struct node *node_slice(struct compilation *c, const struct node *scalar, size_t start, size_t end)
{
    while (start < end && is_blank(scalar->text[start]))
        start++;
    while (start < end && is_blank(scalar->text[end - 1]))
        end--;
    struct node *slice = ks_new(&c->arena, struct node);
    *slice = (struct node){.kind = NODE_SCALAR,
                           .span = node_span_within(scalar, start, end),
                           .text = ks_strndup(&c->arena, scalar->text + start, end - start),
                           .size = end - start};
    return slice;
}

bool node_equals(const struct node *a, const struct node *b,
                 bool (*same_scalar)(const struct node *a, const struct node *b))
{
    if (!b || a->kind != b->kind || a->items.count != b->items.count ||
        a->pairs.count != b->pairs.count)
        return false;
    for (size_t i = 0; i < a->items.count; i++)
        if (!node_equals(a->items.items[i], b->items.items[i], same_scalar))
            return false;
    ks_each(pair, &a->pairs)
        if (!node_equals(pair->value, node_get(b, pair->key->text), same_scalar))
            return false;
    return a->kind != NODE_SCALAR || same_scalar(a, b);
}
