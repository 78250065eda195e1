#include "compiler/expr/reads.h"

#include <string.h>

#include "runtime/base/map.h"

/* Nodes are shared, so each walk notes where it has been. */
struct walk {
    struct compilation *c;
    struct ks_map seen;
};

static bool first_visit(struct walk *walk, const struct expr *a, const struct expr *b)
{
    const struct expr *pair[] = {a, b};
    if (ks_map_get(&walk->seen, (const void *)pair, sizeof pair))
        return false;
    ks_map_put(&walk->seen, &walk->c->arena, (const void *)pair, sizeof pair, a);
    return true;
}

static void gather(struct walk *walk, const struct expr *value, struct exprs *leaves)
{
    if (!value || !first_visit(walk, value, NULL))
        return;
    if (value->origin)
        ks_push(&walk->c->arena, leaves, value);
    ks_each(argument, &value->args)
        gather(walk, *argument, leaves);
    ks_each(rest, &value->rests)
        gather(walk, rest->object, leaves);
    gather(walk, value->presence, leaves);
}

struct exprs expr_reads(struct compilation *c, const struct expr *value)
{
    struct exprs leaves = {0};
    gather(&(struct walk){.c = c}, value, &leaves);
    return leaves;
}

static bool same_literal(const struct ks_value *a, const struct ks_value *b)
{
    if (a->null != b->null || a->size != b->size || a->scale != b->scale)
        return false;
    return a->i == b->i || (a->size && memcmp(a->p, b->p, a->size) == 0);
}

/* The first difference ends the walk, so a pair that is met again had none. */
static bool same(struct walk *walk, const struct expr *a, const struct expr *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (!first_visit(walk, a, b))
        return true;
    if (a->kind != b->kind || a->slot != b->slot || a->index != b->index ||
        a->args.count != b->args.count || !type_equal(a->type, b->type) ||
        strcmp(a->name ? a->name : "", b->name ? b->name : "") != 0 ||
        !same_literal(&a->literal, &b->literal))
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!same(walk, a->args.items[i], b->args.items[i]))
            return false;
    return same(walk, a->presence, b->presence);
}

bool expr_same(struct compilation *c, const struct expr *a, const struct expr *b)
{
    return same(&(struct walk){.c = c}, a, b);
}
