/* Computes calls on constants at compile time, with the function that would have run. */
#pragma once

#include "compiler/expr/expr.h"

/* A literal in place of the call if it can be had; otherwise the expression itself. A call that
 * would refuse stays, since a record may never reach it. */
const struct expr *fold_constant(struct compilation *c, const struct expr *value);

/* Why the value, a computation on constants, would refuse every record; or NULL. */
const char *fold_refusal(struct compilation *c, const struct expr *value);
