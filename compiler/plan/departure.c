/* Nothing remembers where a row's last version went. But a removal already finds every table that
 * may have its row, so the row is lowered a second time, as its own removal. Each delete in those
 * steps is then put under a condition: that the row is not about to be written to that very place.
 * That condition is the row's own steps over again, as an expression, and is mostly a constant. */
#include "compiler/plan/departure.h"

#include <string.h>

#include "compiler/expr/condition.h"
#include "compiler/expr/reads.h"
#include "compiler/expr/unreliable.h"
#include "compiler/plan/outline.h"

struct departure {
    struct lowering *l;
    const struct step *row;
    const struct expr *yes, *no; /* shared, so that a choice between equals folds */
};

bool departure_is_possible(struct lowering *l, const struct step *step, const struct record *former)
{
    struct outline outline = outline_of(l->c, step);
    ks_each(write, &outline.writes)
        ks_push(&l->c->arena, &outline.conditions, (*write)->topic);
    ks_each(condition, &outline.conditions)
        if (expr_is_unreliable(l->c, former, *condition))
            return true;
    return false;
}

/* As JSON, values of every type compare as text. */
static const struct expr *equal(const struct departure *d, const struct expr *a,
                                const struct expr *b)
{
    struct compilation *c = d->l->c;
    if (expr_same(c, a, b))
        return d->yes;
    if (a->kind == EXPR_LITERAL && b->kind == EXPR_LITERAL && type_equal(a->type, b->type))
        return d->no;
    return expr_call(c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_is_text", expr_json(c, a),
                     expr_json(c, b));
}

static const struct expr *same_place(const struct departure *d, const struct write *write,
                                     const struct write *removal)
{
    struct lowering *l = d->l;
    struct exprs keys = write_identity(l, write), removed = write_identity(l, removal);
    if (write->table != removal->table || keys.count != removed.count ||
        (l->plan->target->separates_routes && write->route != removal->route))
        return d->no;

    const struct expr *same =
        write_goes_by_topic(write) ? equal(d, write->topic, removal->topic) : d->yes;
    for (size_t i = 0; i < keys.count; i++)
        same = expr_and(l->c, same, equal(d, keys.items[i], removed.items[i]));
    return same;
}

/* True if `step` writes the row that `removal` would remove. A bad record changes nothing. */
static const struct expr *replaces(const struct departure *d, const struct step *step,
                                   const struct write *removal)
{
    if (step->kind == STEP_WRITE)
        return same_place(d, step->write, removal);
    if (step->kind == STEP_EACH) /* what it replaces, a write before the loop has cleared */
        return d->no;
    if (step->kind != STEP_IF) {
        const struct expr *any = step->kind == STEP_REFUSE ? d->yes : d->no;
        ks_each(part, &step->all)
            any = expr_or(d->l->c, any, replaces(d, *part, removal));
        return any;
    }

    const struct expr *then = replaces(d, step->then, removal);
    const struct expr *otherwise = replaces(d, step->otherwise, removal);
    /* Where no row is there to spare, a refusal is as good as any other outcome. */
    if ((step->then->kind == STEP_REFUSE && otherwise == d->no) ||
        (step->otherwise->kind == STEP_REFUSE && then == d->no))
        return d->no;
    return expr_if(d->l->c, step->condition, then, otherwise);
}

static bool names_keys_alone(const struct spec_route *route)
{
    ks_each(name, &route->delete_keys) {
        bool is_key = false;
        ks_each(key, &route->keys)
            is_key |= strcmp(key->value, name->value) == 0;
        if (!is_key)
            return false;
    }
    return !route->delete_keys.count || route->delete_keys.count == route->keys.count;
}

/* A log and a series keep every version of a row, so none of them leaves. */
static bool holds_one_version(const struct lowering *l, const struct write *removal)
{
    const struct spec_route *route = removal->route->spec;
    if (route->for_each)
        return removal->clears;
    if (!l->plan->target->has_tables)
        return removal->op == KS_DELETE;
    return (removal->op == KS_DELETE || removal->op == KS_UPDATE) && names_keys_alone(route) &&
           (route->mode.value == KS_UPSERT || route->mode.value == KS_UPDATE);
}

static const struct step *or_nothing(struct compilation *c, const struct step *step)
{
    return step ? step : step_all(c, (struct steps){0});
}

/* NULL for nothing. What a removal would be refused for, such as a null key, was never written. */
static const struct step *needed(const struct departure *d, const struct step *step)
{
    struct compilation *c = d->l->c;
    if (step->kind == STEP_WRITE) {
        const struct expr *stays =
            holds_one_version(d->l, step->write) ? replaces(d, d->row, step->write) : d->yes;
        return expr_is_true(stays) ? NULL
                                   : step_if(c, step->span, stays, or_nothing(c, NULL), step);
    }
    if (step->kind == STEP_IF) {
        const struct step *then = needed(d, step->then), *otherwise = needed(d, step->otherwise);
        if (!then && !otherwise)
            return NULL;
        return step_if(c, step->span, step->condition, or_nothing(c, then),
                       or_nothing(c, otherwise));
    }
    struct steps parts = {0};
    ks_each(part, &step->all) {
        const struct step *kept = needed(d, *part);
        if (kept)
            ks_push(&c->arena, &parts, kept);
    }
    return parts.count ? step_all(c, parts) : NULL;
}

const struct step *lower_departure(struct lowering *l, const struct step *step,
                                   struct record former)
{
    struct departure d = {l, step, expr_boolean(l->c, true), expr_boolean(l->c, false)};
    former.is_implied = true;
    return needed(&d, lower_routes(l, former));
}

const struct step *step_after_departure(struct compilation *c, const struct step *departure,
                                        const struct step *step)
{
    if (!departure)
        return step;
    struct steps both = {0};
    ks_push(&c->arena, &both, departure);
    ks_push(&c->arena, &both, step);
    return step_all(c, both);
}
