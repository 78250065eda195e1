/* Conditions made of conditions. A null one counts as false, and constants are folded away. */
#pragma once

#include "compiler/expr/expr.h"

static inline const struct expr *expr_not(struct compilation *c, const struct expr *a)
{
    return expr_if(c, a, expr_boolean(c, false), expr_boolean(c, true));
}

/* The second is computed only if the first leaves the result open. */
static inline const struct expr *expr_and(struct compilation *c, const struct expr *a,
                                          const struct expr *b)
{
    if (expr_is_never_true(b))
        return b;
    return expr_is_true(b) ? a : expr_if(c, a, b, expr_boolean(c, false));
}

static inline const struct expr *expr_or(struct compilation *c, const struct expr *a,
                                         const struct expr *b)
{
    if (expr_is_true(b))
        return b;
    return expr_is_never_true(b) ? a : expr_if(c, a, expr_boolean(c, true), b);
}
