/* Reads one option's value, of each kind. */
#include <string.h>
#include <strings.h>

#include "compiler/spec/bases.h"
#include "compiler/spec/option.h"
#include "runtime/base/map.h"
#include "runtime/base/quantity.h"
#include "runtime/base/variable.h"

struct reading {
    struct compilation *c;
    const struct option *option;
    const char *path;
};

static bool allows(const struct reading *r, enum option_flag flag)
{
    return (r->option->flags & flag) != 0;
}

static bool wrong_kind(const struct reading *r, const struct node *node, const char *expected)
{
    struct span span = node->kind == NODE_SCALAR ? node->span : node_label(node);
    struct diagnostic *d = diag_error(r->c, span, DIAG_OPTION_KIND, "%s takes %s, but has %s",
                                      r->path, expected, node_describe(node));
    if (node->kind == NODE_NULL && node->size)
        diag_help(r->c, d, "YAML reads %s as nothing; for the text, write \"%s\"", node->text,
                  node->text);
    else
        diag_help(r->c, d, "%s: %s", r->option->name, r->option->help);
    return false;
}

static bool check_piece(const struct reading *r, const struct ks_piece *piece, struct span span)
{
    struct compilation *c = r->c;
    bool is_route = piece->kind == KS_PIECE_ENVIRONMENT && strcmp(piece->text, "route") == 0;
    if (piece->kind == KS_PIECE_TEXT ||
        ((piece->kind == KS_PIECE_TOPIC || is_route) && allows(r, OPTION_PER_TOPIC)))
        return true;
    if (!allows(r, OPTION_VARIABLES))
        diag_error(c, span, DIAG_MISPLACED_VARIABLE, "%s cannot hold a variable", r->path)->help =
            "it decides what is compiled, so write its value out; $${ stands for a plain ${";
    else if (piece->kind == KS_PIECE_MALFORMED)
        diag_error(c, span, DIAG_BAD_VARIABLE, "%s", piece->text)->help =
            "write ${NAME}, ${NAME:-default} or ${file:PATH}; $${ stands for a plain ${";
    else if (piece->kind == KS_PIECE_TOPIC || is_route)
        diag_error(c, span, DIAG_MISPLACED_VARIABLE,
                   "%s cannot hold ${%s}, which belongs to a record", r->path, piece->text)
            ->help = "${topic} and ${route} can stand in the names of tables and schemas";
    else
        return true;
    return false;
}

/* `text` is the node's own, or a default inside it, whose mistakes are shown at `outer`. */
static bool check_variables(const struct reading *r, const struct node *node, const char *text,
                            struct span outer)
{
    struct ks_pieces pieces = ks_variable_split(&r->c->arena, text);
    ks_each(piece, &pieces) {
        struct span span = outer;
        if (text == node->text && piece->kind != KS_PIECE_TEXT)
            span = node_span_within(node, piece->start, piece->end);
        if (!check_piece(r, piece, span) ||
            (piece->fallback && !check_variables(r, node, piece->fallback, span)))
            return false;
    }
    return true;
}

static bool check_text(const struct reading *r, const struct node *node)
{
    if (node->kind != NODE_SCALAR)
        return wrong_kind(r, node, "a single value");
    if (strlen(node->text) != node->size || (!node->size && !allows(r, OPTION_EMPTY))) {
        struct diagnostic *d = diag_error(r->c, node->span, DIAG_OPTION_VALUE, "%s cannot %s",
                                          r->path, node->size ? "hold a NUL" : "be empty");
        diag_help(r->c, d, "%s: %s", r->option->name, r->option->help);
        return false;
    }
    return allows(r, OPTION_PATTERN) || check_variables(r, node, node->text, node->span);
}

/* Where no variable can stand, nothing unescapes $${ later. */
static const char *value_of(const struct reading *r, const struct node *node)
{
    if (allows(r, OPTION_VARIABLES))
        return bases_locate_files(r->c, node->span.source, node->text);
    if (allows(r, OPTION_PATTERN) || !node->size)
        return node->text;
    return ks_variable_split(&r->c->arena, node->text).items[0].text;
}

static bool read_text(const struct reading *r, const struct node *node, struct text *out)
{
    bool ok = check_text(r, node);
    *out = (struct text){ok ? value_of(r, node) : NULL, node};
    return ok;
}

/* The items of a list, or of a single value that stands for one. */
static const struct node *as_list(const struct reading *r, const struct node *node)
{
    if (node->kind != NODE_SCALAR)
        return node;
    struct ks_arena *arena = &r->c->arena;
    struct node *list = ks_new(arena, struct node);
    if (!allows(r, OPTION_COMMAS) || !strchr(node->text, ',') || ks_has_variables(node->text)) {
        ks_push(arena, &list->items, ks_copy(arena, node, sizeof *node));
        return list;
    }
    for (size_t start = 0, end; start < node->size; start = end + 1) {
        end = start + strcspn(node->text + start, ",");
        ks_push(arena, &list->items, node_slice(r->c, node, start, end));
    }
    return list;
}

static bool is_new(const struct reading *r, struct ks_map *seen, struct text text)
{
    if (!ks_map_find(seen, text.value)) {
        ks_map_set(seen, &r->c->arena, text.value, text.node);
        return true;
    }
    diag_error(r->c, text.node->span, DIAG_REPEATED, "%s has \"%s\" twice", r->path, text.value)
        ->help = "keep one of the two";
    return false;
}

static bool read_texts(const struct reading *r, const struct node *node, struct texts *out)
{
    if (node->kind == NODE_MAP)
        return wrong_kind(r, node, "a list");
    const struct node *list = as_list(r, node);
    if (!list->items.count && allows(r, OPTION_REQUIRED))
        return wrong_kind(r, &(struct node){.span = node_label(node)}, "at least one item");

    struct reading each = {r->c, r->option, ks_format(&r->c->arena, "an item of %s", r->path)};
    struct ks_map seen = {0};
    bool ok = true;
    ks_each(item, &list->items) {
        struct text text;
        if (read_text(&each, *item, &text) && (allows(r, OPTION_REPEATS) || is_new(r, &seen, text)))
            ks_push(&r->c->arena, out, text);
        else
            ok = false;
    }
    return ok;
}

static bool read_joined(const struct reading *r, const struct node *list, struct text *out)
{
    struct texts texts = {0};
    struct ks_strings values = {0};
    bool ok = read_texts(r, list, &texts);
    ks_each(text, &texts)
        ks_push(&r->c->arena, &values, text->value);
    *out = (struct text){ks_join(&r->c->arena, &values, ","), list};
    return ok;
}

/* Connect's `a:b,c:d` as a mapping; NULL when it is not of that form. */
static const struct node *as_map(const struct reading *r, const struct node *node)
{
    struct node *map = ks_new(&r->c->arena, struct node);
    const struct node *list = as_list(r, node);
    ks_each(item, &list->items) {
        const char *colon = (*item)->kind == NODE_SCALAR ? strchr((*item)->text, ':') : NULL;
        if (!colon || !allows(r, OPTION_COMMAS))
            return NULL;
        size_t at = (size_t)(colon - (*item)->text);
        ks_push(&r->c->arena, &map->pairs,
                {node_slice(r->c, *item, 0, at), node_slice(r->c, *item, at + 1, (*item)->size)});
    }
    return map;
}

static bool read_pairs(const struct reading *r, const struct node *node, struct pairs *out)
{
    const struct node *map = node->kind == NODE_MAP ? node : as_map(r, node);
    if (!map)
        return wrong_kind(r, node, "a mapping");

    struct option name_option = {.name = r->option->name, .help = r->option->help};
    struct reading name = {r->c, &name_option, ks_format(&r->c->arena, "a name in %s", r->path)};
    struct ks_map seen = {0};
    bool ok = true;
    ks_each(entry, &map->pairs) {
        struct reading value = {r->c, r->option,
                                ks_format(&r->c->arena, "%s.%s", r->path, entry->key->text)};
        struct pair pair;
        if (read_text(&name, entry->key, &pair.name) && is_new(r, &seen, pair.name) &&
            read_text(&value, entry->value, &pair.value))
            ks_push(&r->c->arena, out, pair);
        else
            ok = false;
    }
    return ok;
}

const struct ks_quantity *option_quantity(const struct option *option)
{
    static const struct ks_quantity *const quantities[OPTION_NODE + 1] = {
        [OPTION_FLAG] = &ks_flag,
        [OPTION_NUMBER] = &ks_count,
        [OPTION_DURATION] = &ks_duration,
        [OPTION_SIZE] = &ks_byte_size,
    };
    return quantities[option->kind];
}

static bool parse_quantity(const struct reading *r, const char *text, struct span span,
                           int64_t *out)
{
    const struct option *option = r->option;
    const struct ks_quantity *quantity = option_quantity(option);
    struct diagnostic *d;
    if (!ks_quantity_parse(quantity, text, out)) {
        d = diag_error(r->c, span, DIAG_OPTION_VALUE, "%s cannot be \"%s\"", r->path, text);
        diag_help(r->c, d, "write %s%s%s", quantity->expected, option->choices ? ", or " : "",
                  option->choices ? *option->choices : "");
        return false;
    }
    if (!option->max || (*out >= option->min && *out <= option->max))
        return true;
    const char *min = ks_quantity_print(&r->c->arena, quantity, option->min);
    const char *max = ks_quantity_print(&r->c->arena, quantity, option->max);
    d = diag_error(r->c, span, DIAG_OPTION_RANGE, "%s cannot be %s", r->path, text);
    if (option->min == option->max)
        diag_help(r->c, d, "this kspec knows only %s", min);
    else
        diag_help(r->c, d, "it goes from %s to %s", min, max);
    return false;
}

/* Of a variable, only a default can be checked before the program starts. */
static bool read_quantity(const struct reading *r, const char *text, struct span span, int64_t *out)
{
    if (!ks_has_variables(text))
        return parse_quantity(r, text, span, out);
    struct ks_pieces pieces = ks_variable_split(&r->c->arena, text);
    return pieces.count > 1 || !pieces.items[0].fallback ||
           read_quantity(r, pieces.items[0].fallback, span, out);
}

static bool read_choice(const struct reading *r, const char *text, struct span span, int64_t *out)
{
    struct ks_strings choices = {0};
    for (const char *const *choice = r->option->choices; *choice; choice++) {
        if (strcasecmp(*choice, text) == 0) {
            *out = choice - r->option->choices;
            return true;
        }
        ks_push(&r->c->arena, &choices, *choice);
    }
    diag_suggest(r->c,
                 diag_error(r->c, span, DIAG_OPTION_VALUE, "%s cannot be \"%s\"", r->path, text),
                 text, &choices);
    return false;
}

static bool read_number(const struct reading *r, const char *text, struct span span, int64_t *out)
{
    const char *const *words = r->option->kind == OPTION_FLAG ? r->option->choices : NULL;
    for (int64_t i = 0; words && words[i]; i++) {
        if (strcasecmp(words[i], text) == 0) {
            *out = 2 + i;
            return true;
        }
    }
    return r->option->kind == OPTION_CHOICE ? read_choice(r, text, span, out)
                                            : read_quantity(r, text, span, out);
}

static void read_default(const struct reading *r, void *member)
{
    const struct option *option = r->option;
    if (option->kind == OPTION_SECTION)
        options_read(r->c, option->options, NULL, r->path, member);
    if (!option->fallback)
        return;
    if (option->kind == OPTION_SECTION) /* whose default is that of its first option */
        ((struct text *)((char *)member + option->options->offset))->value = option->fallback;
    else if (option->kind == OPTION_TEXT)
        ((struct text *)member)->value = option->fallback;
    else
        read_number(r, option->fallback, (struct span){0}, &((struct number *)member)->value);
}

static bool read_numbers(const struct reading *r, const struct node *map, struct number *out)
{
    bool ok = true;
    read_default(r, out);
    ks_each(pair, &map->pairs)
        ok &= check_text(r, pair->value) &&
              read_number(r, pair->value->text, pair->value->span, &(int64_t){0});
    return ok;
}

int64_t option_number_for(struct number number, const char *name)
{
    const struct node *own = node_get(number.node, name);
    if (own)
        ks_quantity_parse(&ks_count, own->text, &number.value);
    return number.value;
}

bool option_read(struct compilation *c, const struct option *option, const struct node *node,
                 const char *path, void *out)
{
    struct reading r = {c, option, path};
    void *member = (char *)out + option->offset;
    bool is_empty_section = node && node->kind == NODE_NULL && option->kind == OPTION_SECTION;
    if (!node || (is_empty_section && !allows(&r, OPTION_REQUIRED))) {
        read_default(&r, member);
        return true;
    }
    switch (option->kind) {
    case OPTION_TEXT:
        if (node->kind == NODE_LIST && allows(&r, OPTION_JOINS))
            return read_joined(&r, node, member);
        return read_text(&r, node, member);
    case OPTION_TEXTS:
        return read_texts(&r, node, member);
    case OPTION_PAIRS:
        return read_pairs(&r, node, member);
    case OPTION_SECTION:
        return options_read(c, option->options, node, path, member);
    case OPTION_NODE:
        *(const struct node **)member = node;
        return true;
    default:
        ((struct number *)member)->node = node;
        if (node->kind == NODE_MAP && allows(&r, OPTION_BY_NAME))
            return read_numbers(&r, node, member);
        return check_text(&r, node) &&
               read_number(&r, node->text, node->span, &((struct number *)member)->value);
    }
}
