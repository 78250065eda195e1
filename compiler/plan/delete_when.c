#include "compiler/plan/delete_when.h"

#include "compiler/expr/condition.h"
#include "compiler/sql/sql.h"

const struct expr *delete_when_holds(struct lowering *l, const struct record *record)
{
    const struct sql *condition = l->route->delete_when;
    return condition && !record->is_removal ? sql_condition(l->c, condition, record)
                                            : expr_boolean(l->c, false);
}

struct record delete_when_removal(struct record record)
{
    record.is_removal = record.is_whole = record.is_flagged = true;
    record.is_patch = false;
    return record;
}

/* A route's own condition is for the records that it takes. The sink's is for all, and one that
 * slipped past its route to a later one, or to `drop`, would leave its row behind. */
const struct step *delete_when_refuse_unrouted(struct lowering *l, const struct record *record,
                                               const struct step *step)
{
    struct compilation *c = l->c;
    const struct node *shared = l->plan->spec->sink.delete_when;
    if (!shared)
        return step;
    const struct expr *gets_here = expr_boolean(c, true), *is_lost = expr_boolean(c, false);
    ks_each(route, &l->routes) {
        const struct expr *holds = route_holds(l, route, record);
        if (route->spec->delete_when == shared && route->when && !route->for_each.count) {
            const struct expr *is_undecided = expr_and(c, gets_here, expr_is_null(c, holds));
            is_lost =
                expr_or(c, is_lost,
                        expr_and(c, is_undecided, sql_condition(c, route->delete_when, record)));
        }
        if (!route->spec->continues.value)
            gets_here = expr_and(c, gets_here, expr_not(c, holds));
    }
    return step_if(
        c, shared->span, is_lost,
        step_refuse(c, "$value",
                    "it is a delete, and lacks a field that a route's `when` tests; have "
                    "that say where such records go, as with `(...) IS NOT FALSE`"),
        step);
}
