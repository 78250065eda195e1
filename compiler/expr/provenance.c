/* A leaf is its own place, and any other node has the ingredients of its arguments. A call may
 * lower their exposure, and looking up a constant name or index makes their place more exact. */
#include "compiler/expr/provenance.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_COMPARED = 10000 /* nodes of two conditions */
};

static const char VALUE[] = "$value";

const char *place_beyond(const char *outer, const char *inner)
{
    while (*outer && *outer == *inner) {
        bool is_any_item = *outer == '[' && (outer[1] == ']' || inner[1] == ']');
        outer += is_any_item ? strcspn(outer, "]") : 1;
        inner += is_any_item ? strcspn(inner, "]") : 1;
    }
    return !*outer && (!*inner || *inner == '.' || *inner == '[') ? inner : NULL;
}

bool place_holds(const char *outer, const char *inner)
{
    return place_beyond(outer, inner);
}

bool place_is(const char *a, const char *b)
{
    return place_holds(a, b) && place_holds(b, a);
}

const char *place_name(const char *place)
{
    return place_holds(VALUE, place) && place[strlen(VALUE)] == '.' ? place + sizeof VALUE : place;
}

static const char *place_of(struct compilation *c, const struct slot *slot)
{
    return place_holds(VALUE, slot->path) ? slot->path
                                          : ks_format(&c->arena, "%s.%s", VALUE, slot->path);
}

const char *place_of_leaf(struct compilation *c, const struct expr *leaf)
{
    return leaf->slot ? place_of(c, leaf->slot) : leaf->origin;
}

const struct expr *provenance_mark(struct provenance *p, const struct expr *condition)
{
    const struct expr *copy = ks_copy(&p->c->arena, condition, sizeof *condition);
    ks_map_put(&p->marked, &p->c->arena, (const void *)&copy, sizeof(void *), copy);
    return copy;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_literal(const struct ks_value *a, const struct ks_value *b)
{
    return a->null == b->null && a->size == b->size && a->scale == b->scale &&
           (a->size ? memcmp(a->p, b->p, a->size) == 0 : a->i == b->i);
}

/* Nodes are shared, so a tree can be far larger than its text. Past the budget, they differ. */
static bool is_computed_alike(const struct expr *a, const struct expr *b, int *budget)
{
    if (a == b)
        return true;
    if (--*budget < 0 || a->kind != b->kind || a->args.count != b->args.count ||
        !same_text(a->name, b->name) || !same_text(a->origin, b->origin))
        return false;
    bool is_empty_text = a->kind == EXPR_LITERAL && a->type->kind == TYPE_STRING &&
                         !a->literal.size && !b->literal.size;
    if (!is_empty_text && !same_literal(&a->literal, &b->literal))
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!is_computed_alike(a->args.items[i], b->args.items[i], budget))
            return false;
    return true;
}

bool ingredient_is_absent_when(const struct ingredient *ingredient, const struct expr *condition)
{
    ks_each(known, &ingredient->unless)
        if (condition && is_computed_alike(*known, condition, &(int){MAX_COMPARED}))
            return true;
    return false;
}

bool ingredient_overlaps(const struct ingredient *ingredient, const char *place)
{
    if (place_holds(place, ingredient->place))
        return true;
    const char *path = place_beyond(ingredient->place, place);
    if (path && ingredient->left_out)
        ks_each(name, ingredient->left_out)
            if (place_holds(*name, path + 1))
                return false;
    return path;
}

/* The ingredients of one node, each once. */
struct gathering {
    struct provenance *p;
    KS_LIST(struct ingredient *) all;
    struct ks_map by_key;
};

static void add(struct gathering *g, struct ingredient new)
{
    struct ks_arena *arena = &g->p->c->arena;
    const char *key = ks_format(arena, "%d %d %p %p %s", new.exposure, new.nested, (void *)new.call,
                                (void *)new.left_out, new.place);
    struct ingredient *old = ks_map_find(&g->by_key, key);
    if (!old) {
        ks_map_set(&g->by_key, arena, key,
                   *ks_push(arena, &g->all, ks_copy(arena, &new, sizeof new)));
        return;
    }
    struct exprs shared = {0};
    ks_each(condition, &old->unless)
        if (ingredient_is_absent_when(&new, *condition))
            ks_push(arena, &shared, *condition);
    old->unless = shared;
}

static void add_all(struct gathering *g, const struct expr *value, bool nested,
                    const struct expr *unless)
{
    const struct ingredients *ingredients = provenance_of(g->p, value);
    ks_each(each, ingredients) {
        struct ingredient new = *each;
        new.nested |= nested;
        new.unless.capacity = new.unless.count; /* so that a push copies the list */
        if (unless)
            ks_push(&g->p->c->arena, &new.unless, unless);
        add(g, new);
    }
}

/* A constant name or index as text; otherwise NULL. */
static const char *constant_step(struct compilation *c, const struct expr *step)
{
    if (step->kind != EXPR_LITERAL)
        return NULL;
    if (type_is_integer(step->type))
        return ks_format(&c->arena, "%" PRId64, step->literal.i);
    return ks_strndup(&c->arena, step->literal.p, step->literal.size);
}

static void add_element(struct gathering *g, const struct expr *element)
{
    struct compilation *c = g->p->c;
    const struct expr *collection = element->args.items[0];
    const struct slot *layout = expr_layout(c, collection);
    const char *step = layout ? constant_step(c, element->args.items[1]) : NULL;
    const char *any = step ? ks_format(&c->arena, "%s[]", place_of(c, layout)) : NULL;
    const struct ingredients *of_item = provenance_of(g->p, expr_item(c, collection));
    ks_each(each, of_item) {
        struct ingredient new = *each;
        if (any && strncmp(new.place, any, strlen(any)) == 0)
            new.place = ks_format(&c->arena, "%s[%s]%s", place_of(c, layout), step,
                                  new.place + strlen(any));
        add(g, new);
    }
}

static bool is_called(const struct expr *call, const char *name)
{
    return strcmp(call->name, name) == 0;
}

/* A search in JSON that is one place of the input finds a place within that. */
static bool add_found(struct gathering *g, const struct expr *call)
{
    struct compilation *c = g->p->c;
    bool is_item = is_called(call, "ks_json_find_item");
    if (!is_item && !is_called(call, "ks_json_find_member") &&
        !is_called(call, "ks_json_member_or_self"))
        return false;
    const struct ingredients *searched = provenance_of(g->p, call->args.items[0]);
    const char *step = constant_step(c, call->args.items[1]);
    if (!step || searched->count != 1 || searched->items->nested)
        return false;
    struct ingredient found = searched->items[0];
    found.place = is_item ? ks_format(&c->arena, "%s[%s]", found.place, step)
                          : ks_format(&c->arena, "%s.%s", found.place, step);
    found.type = call->type;
    add(g, found);
    return true;
}

static enum exposure exposure_by(const struct expr *call)
{
    static const struct {
        const char *name;
        enum exposure exposure;
    } functions[] = {
        {"ks_bytes_md5", EXPOSED_HASHED},         {"ks_bytes_sha256", EXPOSED_HASHED},
        {"ks_bytes_hmac_sha256", EXPOSED_HASHED}, {"ks_text_left", EXPOSED_CUT},
        {"ks_text_right", EXPOSED_CUT},           {"ks_text_substring", EXPOSED_CUT},
        {"ks_text_split_part", EXPOSED_CUT},      {"ks_text_regexp_replace", EXPOSED_CUT},
        {"ks_timestamp_trunc", EXPOSED_SUMMARY},
    };
    for (size_t i = 0; i < KS_COUNT(functions); i++)
        if (is_called(call, functions[i].name))
            return functions[i].exposure;

    bool converts = !call->span.source || strstr(call->name, "_to_");
    bool counts = call->type->kind == TYPE_BOOLEAN || type_is_number(call->type);
    return counts && !converts ? EXPOSED_SUMMARY : EXPOSED_WHOLE;
}

static void add_call(struct gathering *g, const struct expr *call)
{
    if (is_called(call, "ks_mask") || add_found(g, call))
        return;
    enum exposure exposure = exposure_by(call);
    size_t count = exposure == EXPOSED_CUT ? 1 : call->args.count; /* the others say where to cut */
    for (size_t i = 0; i < count; i++) {
        const struct ingredients *of_argument = provenance_of(g->p, call->args.items[i]);
        ks_each(each, of_argument) {
            struct ingredient new = *each;
            if (exposure > new.exposure) {
                new.exposure = exposure;
                new.call = exposure >= EXPOSED_CUT ? call : NULL;
            }
            add(g, new);
        }
    }
}

static void add_rest(struct gathering *g, const struct rest *rest)
{
    const struct ingredients *of_object = provenance_of(g->p, rest->object);
    ks_each(each, of_object) {
        struct ingredient new = *each;
        new.nested = true;
        new.left_out = &rest->left_out;
        add(g, new);
    }
}

static void gather(struct gathering *g, const struct expr *value)
{
    struct compilation *c = g->p->c;
    const struct expr *const *args = value->args.items;
    if (value->origin) {
        add(g, (struct ingredient){.place = place_of_leaf(c, value), .type = value->type});
    } else if (value->kind == EXPR_CALL) {
        add_call(g, value);
    } else if (value->kind == EXPR_ELEMENT) {
        add_element(g, value);
    } else if (value->kind == EXPR_EACH) {
        add_all(g, args[1], false, NULL);
    } else if (value->kind == EXPR_IF) {
        add_all(g, args[1], false, NULL);
        add_all(g, args[2], false, ks_map_get(&g->p->marked, (const void *)args, sizeof(void *)));
    } else if (value->kind != EXPR_IS_NULL) {
        ks_each(argument, &value->args)
            add_all(g, *argument, value->kind == EXPR_STRUCT, NULL);
        ks_each(rest, &value->rests)
            add_rest(g, rest);
    }
}

const struct ingredients *provenance_of(struct provenance *p, const struct expr *value)
{
    const struct ingredients *known = ks_map_get(&p->known, (const void *)&value, sizeof(void *));
    if (known)
        return known;
    struct gathering g = {.p = p};
    gather(&g, value);
    struct ingredients *found = ks_new(&p->c->arena, struct ingredients);
    ks_each(each, &g.all)
        ks_push(&p->c->arena, found, **each);
    ks_map_put(&p->known, &p->c->arena, (const void *)&value, sizeof(void *), found);
    return found;
}
