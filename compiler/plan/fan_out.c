/* Each route's steps stand under the condition that it takes the record, so they need not come in
 * the order of the routes. They come in the one that foreign keys want: first the deletes of the
 * children that are replaced, from the deepest up, and then the rows, from the parents down. Among
 * routes of one depth, the earlier is taken for the parent. */
#include "compiler/plan/fan_out.h"

#include "compiler/expr/condition.h"
#include "compiler/plan/unchanged.h"

bool routes_fan_out(const struct routes *routes)
{
    ks_each(route, routes)
        if (route->spec->continues.value)
            return true;
    return false;
}

static struct steps by_depth(struct compilation *c, const struct route_steps *parts)
{
    struct steps steps = {0};
    for (size_t depth = 0; depth <= KS_MAX_LOOPS; depth++)
        ks_each(part, parts)
            if (part->route->for_each.count == depth)
                ks_push(&c->arena, &steps, part->step);
    return steps;
}

const struct step *children_first(struct lowering *l, const struct route_steps *deletes)
{
    struct steps parents_first = by_depth(l->c, deletes), reversed = {0};
    if (!routes_fan_out(&l->routes))
        return step_all(l->c, parents_first);
    while (parents_first.count)
        ks_push(&l->c->arena, &reversed, parents_first.items[--parents_first.count]);
    return step_all(l->c, reversed);
}

const struct step *lower_fan_out(struct lowering *l, struct route *first,
                                 const struct record *record)
{
    struct compilation *c = l->c;
    const struct step *nothing = step_all(c, (struct steps){0});
    const struct expr *gets_here = expr_boolean(c, true), *is_taken = expr_boolean(c, false);
    struct route_steps clears = {0}, rows = {0};
    struct steps all = {0};
    for (struct route *route = first;
         route < l->routes.items + l->routes.count && !expr_is_never_true(gets_here); route++) {
        const struct expr *holds = route_holds(l, route, record);
        if (expr_is_never_true(holds) && holds->type->kind != TYPE_ERROR)
            continue;
        struct span span = route->spec->when ? route->spec->when->span : route->spec->node->span;
        const struct step *check = refuse_unchanged(c, record, holds, nothing);
        if (check != nothing)
            ks_push(&c->arena, &all, step_if(c, span, gets_here, check, nothing));

        const struct expr *takes = expr_and(c, gets_here, holds);
        struct taking taking = route_take(l, route, *record);
        if (taking.clear)
            ks_push(&c->arena, &clears, {route, step_if(c, span, takes, taking.clear, nothing)});
        ks_push(&c->arena, &rows, {route, step_if(c, span, takes, taking.rows, nothing)});
        is_taken = expr_or(c, is_taken, holds);
        if (!route->spec->continues.value)
            gets_here = expr_and(c, gets_here, expr_not(c, holds));
    }

    if (clears.count)
        ks_push(&c->arena, &all, children_first(l, &clears));
    struct steps parents_first = by_depth(c, &rows);
    ks_each(step, &parents_first)
        ks_push(&c->arena, &all, *step);
    return step_if(c, (struct span){0}, is_taken, step_all(c, all),
                   step_refuse(c, "$value", "no route takes it"));
}
