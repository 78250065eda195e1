/* JSON as a tree of nodes. The scanner checks the text first, so the rest can trust it. */
#include "compiler/spec/node.h"
#include "runtime/base/map.h"
#include "runtime/codecs/json_scan.h"

struct reader {
    struct compilation *c;
    const struct source *source;
    const ks_u8 *at, *end;
    bool keeps_repeats;
};

static struct node *read_value(struct reader *r);

static struct span span_between(const struct reader *r, const ks_u8 *start, const ks_u8 *end)
{
    const ks_u8 *text = (const ks_u8 *)r->source->text;
    return (struct span){r->source, (size_t)(start - text), (size_t)(end - text)};
}

static struct node *report(struct reader *r, const struct ks_json_fault *fault)
{
    struct span span = span_between(r, fault->at, fault->at + (fault->at < r->end));
    diag_error(r->c, span, DIAG_JSON_SYNTAX, "this is not valid JSON: %s", fault->why)->help =
        "JSON has double quotes, commas only between items, and no comments";
    return NULL;
}

/* Passes white space, and then `byte` if that comes next. */
static bool accept(struct reader *r, ks_u8 byte)
{
    r->at = ks_json_skip_space(r->at, r->end);
    bool found = *r->at == byte;
    r->at += found;
    return found;
}

static bool read_scalar(struct reader *r, struct node *node)
{
    struct ks_json_fault fault;
    const ks_u8 *start = r->at;
    r->at = ks_json_skip(start, r->end, &fault);
    node->kind = *start == 'n' ? NODE_NULL : NODE_SCALAR;
    node->quoted = *start == '"';

    size_t quote = node->quoted, size = (size_t)(r->at - start) - 2 * quote;
    ks_u8 *text = ks_alloc(&r->c->arena, size + 1);
    const ks_u8 *text_end = ks_json_unescape(start + quote, size, text, &fault);
    if (!text_end)
        return report(r, &fault);
    node->text = (const char *)text;
    node->size = (size_t)(text_end - text);
    return true;
}

static bool read_items(struct reader *r, struct node *list)
{
    list->kind = NODE_LIST;
    for (; !accept(r, ']'); accept(r, ',')) {
        struct node *item = read_value(r);
        if (!item)
            return false;
        ks_push(&r->c->arena, &list->items, item);
    }
    return true;
}

static bool read_pairs(struct reader *r, struct node *map)
{
    struct ks_map seen = {0};
    map->kind = NODE_MAP;
    for (; !accept(r, '}'); accept(r, ',')) {
        struct node *key = read_value(r);
        accept(r, ':');
        struct node *value = key ? read_value(r) : NULL;
        if (!value)
            return false;
        if (!r->keeps_repeats && ks_map_get(&seen, key->text, key->size)) {
            diag_help(r->c,
                      diag_error(r->c, key->span, DIAG_JSON_REPEATED_KEY,
                                 "the key \"%s\" is repeated", key->text),
                      "keep the one that is meant");
            return false;
        }
        ks_map_put(&seen, &r->c->arena, key->text, key->size, key);
        ks_push(&r->c->arena, &map->pairs, {key, value});
    }
    return true;
}

static struct node *read_value(struct reader *r)
{
    struct node *node = ks_new(&r->c->arena, struct node);
    const ks_u8 *start = ks_json_skip_space(r->at, r->end);
    bool ok = accept(r, '{')   ? read_pairs(r, node)
              : accept(r, '[') ? read_items(r, node)
                               : read_scalar(r, node);
    node->span = span_between(r, start, r->at);
    return ok ? node : NULL;
}

static struct node *read_text(struct compilation *c, struct span text, bool keeps_repeats)
{
    const ks_u8 *bytes = (const ks_u8 *)text.source->text, *end = bytes + text.end;
    struct reader r = {c, text.source, ks_json_skip_preamble(bytes + text.start, end), end,
                       keeps_repeats};
    struct ks_json_fault fault;
    if (!ks_json_validate(r.at, (size_t)(end - r.at), &fault))
        return report(&r, &fault);
    return read_value(&r);
}

struct node *node_from_json(struct compilation *c, struct span text)
{
    return read_text(c, text, false);
}

struct node *node_from_json_with_repeats(struct compilation *c, struct span text)
{
    return read_text(c, text, true);
}
