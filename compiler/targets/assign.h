/* What the SQL targets share of putting a value into a column. */
#pragma once

#include "compiler/plan/plan.h"

/* The value as `to`, a type of another kind; NULL when there is no such conversion. */
const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to);
