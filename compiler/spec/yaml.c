/* Builds a tree of nodes from libyaml's events. */
#include <string.h>
#include <yaml.h>

#include "compiler/spec/encoding.h"
#include "compiler/spec/node.h"
#include "compiler/spec/yaml_slips.h"
#include "runtime/base/bom.h"
#include "runtime/base/map.h"

enum {
    MAX_SIZE = 1 << 20,
    MAX_EXPANDED_SIZE = 16 << 20, /* with every alias written out */
    NODE_SIZE = 32,               /* what a node counts as, besides its text */
    MAX_DEPTH = 64,
};

struct anchor {
    struct node *node;
    size_t size;
    int height;
};

struct reader {
    struct compilation *c;
    const struct source *source;
    size_t *offsets; /* of each character, which is what libyaml counts */
    size_t length;

    yaml_parser_t parser;
    yaml_event_t event;
    const struct node *last_scalar;

    struct ks_map anchors;
    size_t expanded_size;
    int depth, deepest;
    bool faulty; /* something was reported that reading could go on after */
};

static struct node *read_node(struct reader *r);

static size_t offset_of(const struct reader *r, yaml_mark_t mark)
{
    return r->offsets[mark.index < r->length ? mark.index : r->length];
}

static struct span event_span(const struct reader *r)
{
    return (struct span){r->source, offset_of(r, r->event.start_mark),
                         offset_of(r, r->event.end_mark)};
}

static void report_problem(struct reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    size_t at = offset_of(r, parser->problem_mark);
    /* These are noticed long after the place that is at fault. */
    if (parser->context && (at == r->source->size || strstr(problem, "could not find")))
        at = offset_of(r, parser->context_mark);
    if (parser->error == YAML_READER_ERROR)
        at = r->offsets[0] + parser->problem_offset;
    yaml_report_problem(r->c, problem, (struct span){r->source, at, at + 1}, r->last_scalar);
}

static bool advance(struct reader *r)
{
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return true;
    report_problem(r);
    return false;
}

static void complain(struct reader *r, struct span span, enum diag_code code, const char *message,
                     const char *help)
{
    diag_error(r->c, span, code, "%s", message)->help = help;
    r->faulty = true;
}

/* Accounts for a subtree, so that whatever walks the document later is bounded too. */
static bool grow(struct reader *r, size_t size, int height)
{
    r->expanded_size += size;
    if (r->depth + height > r->deepest)
        r->deepest = r->depth + height;
    if (r->deepest > MAX_DEPTH)
        complain(r, event_span(r), DIAG_TOO_LARGE, "this is nested more than 64 levels deep",
                 "look for brackets that are never closed");
    else if (r->expanded_size > MAX_EXPANDED_SIZE)
        complain(r, event_span(r), DIAG_TOO_LARGE,
                 "with its aliases written out, this is over 16 MiB",
                 "use fewer aliases inside anchored values");
    else
        return true;
    return false;
}

/* An event starts at its anchor or tag; the value itself follows them. */
static struct span value_span(const struct reader *r)
{
    struct span span = event_span(r);
    const char *text = r->source->text;
    while (span.start < span.end && strchr("&!", text[span.start])) {
        while (span.start < span.end && !strchr(" \t\r\n", text[span.start]))
            span.start++;
        while (span.start < span.end && strchr(" \t\r\n", text[span.start]))
            span.start++;
    }
    return span;
}

static struct node *new_node(struct reader *r, enum node_kind kind, const yaml_char_t *tag)
{
    static const char standard[] = "tag:yaml.org,2002:";
    if (tag && strncmp((const char *)tag, standard, strlen(standard)) != 0)
        complain(r, event_span(r), DIAG_YAML_SYNTAX, "YAML reads a leading \"!\" as a tag",
                 "put the whole value in quotes; a variable is written ${NAME}");
    struct node *node = ks_new(&r->c->arena, struct node);
    node->kind = kind;
    node->span = value_span(r);
    return node;
}

static bool spells_null(const char *text)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    for (size_t i = 0; i < KS_COUNT(spellings); i++)
        if (strcmp(text, spellings[i]) == 0)
            return true;
    return false;
}

static struct node *read_scalar(struct reader *r)
{
    const char *tag = (const char *)r->event.data.scalar.tag;
    struct node *node = new_node(r, NODE_SCALAR, r->event.data.scalar.tag);
    node->size = r->event.data.scalar.length;
    node->text = ks_strndup(&r->c->arena, r->event.data.scalar.value, node->size);
    node->quoted = r->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
                   (tag && strcmp(tag, YAML_STR_TAG) == 0);
    if (!node->quoted && spells_null(node->text))
        node->kind = NODE_NULL;
    r->last_scalar = node;
    return grow(r, node->size, 0) ? node : NULL;
}

/* A block ends where the next thing starts, so its last entry gives the better end. */
static void extend(struct node *collection, struct span part)
{
    if (part.end > collection->span.end)
        collection->span.end = part.end;
}

static struct node *read_list(struct reader *r)
{
    struct node *list = new_node(r, NODE_LIST, r->event.data.sequence_start.tag);
    bool is_flow = r->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    while (advance(r)) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT) {
            if (is_flow)
                extend(list, event_span(r));
            return list;
        }
        struct node *item = read_node(r);
        if (!item)
            break;
        ks_push(&r->c->arena, &list->items, item);
        extend(list, item->span);
    }
    return NULL;
}

/* A mapping that is being read. */
struct mapping {
    struct node *node;
    struct ks_map keys;
    struct node_pair merge;           /* its `<<` */
    const struct node *cut, *cut_end; /* a value that commas have cut, and its last part */
};

static bool read_pair(struct reader *r, struct node_pair *pair)
{
    const struct node *key = read_node(r);
    if (!key)
        return false;
    if (!key->text) {
        complain(r, key->span, DIAG_YAML_SYNTAX, "a key has to be a single value",
                 "put a value that starts with \"{\" or \"[\" in quotes");
        return false;
    }
    pair->key = ks_copy(&r->c->arena, key, sizeof *key);
    pair->key->kind = NODE_SCALAR;
    pair->value = advance(r) ? read_node(r) : NULL;
    if (pair->value && !pair->value->key)
        pair->value->key = pair->key;
    return pair->value != NULL;
}

static void report_cut(struct reader *r, struct mapping *mapping)
{
    if (mapping->cut_end) {
        yaml_report_comma(r->c, mapping->cut, mapping->cut_end);
        r->faulty = true;
    }
    mapping->cut = mapping->cut_end = NULL;
}

/* Is it a key without even a colon, after a value without quotes? */
static bool continues_value(struct reader *r, struct mapping *mapping, struct node_pair pair)
{
    size_t from = pair.key->span.end, to = pair.value->span.start;
    if (mapping->cut && pair.value->kind == NODE_NULL && from <= to &&
        !memchr(r->source->text + from, ':', to - from)) {
        mapping->cut_end = pair.key;
        return true;
    }
    report_cut(r, mapping);
    if (pair.value->kind == NODE_SCALAR && !pair.value->quoted)
        mapping->cut = pair.value;
    return false;
}

static void add_pair(struct reader *r, struct mapping *mapping, struct node_pair pair)
{
    struct ks_arena *arena = &r->c->arena;
    const struct node *first = ks_map_get(&mapping->keys, pair.key->text, pair.key->size);
    if (first) {
        int line, column;
        span_position(first->span, &line, &column);
        complain(r, pair.key->span, DIAG_REPEATED,
                 ks_format(arena, "\"%s\" is given twice", pair.key->text),
                 ks_format(arena, "it is also on line %d; keep one of the two", line));
        return;
    }
    ks_map_put(&mapping->keys, arena, pair.key->text, pair.key->size, pair.key);
    if (!pair.key->quoted && strcmp(pair.key->text, "<<") == 0)
        mapping->merge = pair;
    else
        ks_push(arena, &mapping->node->pairs, pair);
    extend(mapping->node, pair.value->span);
}

static void merge_from(struct reader *r, struct mapping *mapping, const struct node *other)
{
    if (other->kind != NODE_MAP)
        complain(r, mapping->merge.key->span, DIAG_BAD_ALIAS, "only mappings can be merged",
                 "write `<<: *name`, where &name marks a mapping");
    ks_each(pair, &other->pairs) {
        if (ks_map_get(&mapping->keys, pair->key->text, pair->key->size))
            continue;
        ks_map_put(&mapping->keys, &r->c->arena, pair->key->text, pair->key->size, pair->key);
        ks_push(&r->c->arena, &mapping->node->pairs, *pair);
    }
}

/* Merged entries come first, and give way to the mapping's own. */
static void merge(struct reader *r, struct mapping *mapping)
{
    struct node own = *mapping->node;
    memset(&mapping->node->pairs, 0, sizeof mapping->node->pairs);
    if (mapping->merge.value->kind != NODE_LIST)
        merge_from(r, mapping, mapping->merge.value);
    ks_each(other, &mapping->merge.value->items)
        merge_from(r, mapping, *other);
    ks_each(pair, &own.pairs)
        ks_push(&r->c->arena, &mapping->node->pairs, *pair);
}

static struct node *read_map(struct reader *r)
{
    struct mapping mapping = {.node = new_node(r, NODE_MAP, r->event.data.mapping_start.tag)};
    bool is_flow = r->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    for (;;) {
        struct node_pair pair;
        if (!advance(r))
            return NULL;
        if (r->event.type == YAML_MAPPING_END_EVENT)
            break;
        if (!read_pair(r, &pair))
            return NULL;
        if (!is_flow || !continues_value(r, &mapping, pair))
            add_pair(r, &mapping, pair);
    }
    report_cut(r, &mapping);
    if (is_flow)
        extend(mapping.node, event_span(r));
    if (mapping.merge.key)
        merge(r, &mapping);
    return mapping.node;
}

static struct node *read_alias(struct reader *r)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    const struct anchor *anchor = ks_map_find(&r->anchors, name);
    if (anchor)
        return grow(r, anchor->size, anchor->height) ? anchor->node : NULL;
    complain(r, event_span(r), DIAG_BAD_ALIAS,
             ks_format(&r->c->arena, "nothing that ends before this is marked &%s", name),
             "put the anchor first, or quote a value that starts with \"*\"");
    return NULL;
}

static struct node *read_value(struct reader *r)
{
    struct node *node = NULL;
    r->depth++;
    if (grow(r, NODE_SIZE, 0)) {
        if (r->event.type == YAML_SCALAR_EVENT)
            node = read_scalar(r);
        else
            node = r->event.type == YAML_SEQUENCE_START_EVENT ? read_list(r) : read_map(r);
    }
    r->depth--;
    return node;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                    : event->data.mapping_start.anchor;
}

/* Reads the node that starts with the current event, up to its last one. */
static struct node *read_node(struct reader *r)
{
    if (r->event.type == YAML_ALIAS_EVENT)
        return read_alias(r);
    if (!anchor_of(&r->event))
        return read_value(r);

    const char *name = ks_strdup(&r->c->arena, (const char *)anchor_of(&r->event));
    struct anchor *anchor = ks_new(&r->c->arena, struct anchor);
    size_t size_before = r->expanded_size;
    int deepest_before = r->deepest;
    r->deepest = r->depth;
    anchor->node = read_value(r);
    anchor->size = r->expanded_size - size_before;
    anchor->height = r->deepest - r->depth;
    if (deepest_before > r->deepest)
        r->deepest = deepest_before;
    ks_map_set(&r->anchors, &r->c->arena, name, anchor);
    return anchor->node;
}

/* Empty documents, as a stray `---` makes, do not count. */
static struct node *read_stream(struct reader *r)
{
    struct node *root = ks_new(&r->c->arena, struct node);
    root->span.source = r->source;
    while (advance(r)) {
        if (r->event.type == YAML_STREAM_END_EVENT)
            return r->faulty ? NULL : root;
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct span start = event_span(r);
        struct node *document = advance(r) ? read_node(r) : NULL;
        if (!document)
            break;
        if (document->kind == NODE_NULL)
            continue;
        if (root->kind != NODE_NULL)
            complain(r, start, DIAG_SEVERAL_DOCUMENTS, "a second document starts here",
                     "give each spec a file of its own");
        root = document;
    }
    return NULL;
}

static void index_characters(struct reader *r)
{
    const struct source *source = r->source;
    r->offsets = ks_new_array(&r->c->arena, size_t, source->size + 1);
    for (size_t at = ks_bom_size(source->text, source->size); at < source->size; at++)
        if ((source->text[at] & 0xc0) != 0x80)
            r->offsets[r->length++] = at;
    r->offsets[r->length] = source->size;
}

struct node *node_from_yaml(struct compilation *c, const struct source *source)
{
    if (source->size > MAX_SIZE) {
        diag_error(c, (struct span){0}, DIAG_TOO_LARGE, "%s is larger than 1 MiB", source->path)
            ->help = "check that this is the file you meant";
        return NULL;
    }
    if (!encoding_check(c, source))
        return NULL;
    struct reader r = {.c = c, .source = source};
    index_characters(&r);

    yaml_parser_initialize(&r.parser);
    yaml_parser_set_encoding(&r.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&r.parser, (const yaml_char_t *)r.source->text + r.offsets[0],
                                 r.source->size - r.offsets[0]);
    struct node *root = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return root;
}
