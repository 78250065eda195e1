#include "compiler/plan/compacted.h"

#include "compiler/expr/condition.h"
#include "compiler/plan/departure.h"
#include "compiler/plan/unrelated.h"

/* Readers of messages would see a tombstone for every record that a filter turns away, so those
 * sinks have to ask for it. */
static bool follows_deletes(const struct lowering *l)
{
    struct number compacted = l->plan->spec->source.compacted;
    if (compacted.node ? !compacted.value : l->plan->target->shows_every_write)
        return false;
    ks_each(route, &l->routes) {
        enum ks_op mode = (enum ks_op)route->spec->mode.value;
        bool replaces = !l->plan->target->has_tables || mode == KS_UPSERT || mode == KS_UPDATE;
        if (replaces && route->spec->tombstones == TOMBSTONES_DELETE)
            return true;
    }
    return false;
}

static const struct expr *topic_is_compacted(const struct lowering *l)
{
    if (l->plan->spec->source.compacted.node)
        return expr_boolean(l->c, true);
    return expr_call_list(l->c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_topic_is_compacted",
                          true, 0, NULL);
}

/* Puts the condition on each delete, so that the brokers are asked only once a row would leave. */
static const struct step *each_only_if(struct compilation *c, const struct expr *condition,
                                       const struct step *step)
{
    struct steps parts = {0};
    if (step->kind == STEP_WRITE)
        return step_if(c, (struct span){0}, condition, step, step_all(c, parts));
    if (step->kind == STEP_IF)
        return step_if(c, step->span, step->condition, each_only_if(c, condition, step->then),
                       each_only_if(c, condition, step->otherwise));
    ks_each(part, &step->all)
        ks_push(&c->arena, &parts, each_only_if(c, condition, *part));
    return step_all(c, parts);
}

const struct step *lower_compacted(struct lowering *l, const struct record *record,
                                   const struct step *step)
{
    struct compilation *c = l->c;
    struct record former = *record;
    former.is_removal = former.is_whole = true;
    former.unreliable = expr_unguarded(record->value)->slot;
    if (!former.unreliable || !follows_deletes(l) || !departure_is_possible(l, step, &former))
        return step;
    const struct step *departure = lower_departure(l, step, former);
    if (!departure)
        return step;

    const struct expr *is_row = expr_not(c, json_is_unrelated(c, record->value));
    departure = each_only_if(c, expr_and(c, is_row, topic_is_compacted(l)), departure);
    return step_after_departure(c, departure, step);
}
