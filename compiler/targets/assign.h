/* What the SQL targets share of putting a value into a column. */
#pragma once

#include "compiler/plan/plan.h"

/* The value as `to`, a type of another kind; NULL when there is no such conversion. */
const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to);

/* A timestamp as the column holds it: an instant if it `has_zone`, and otherwise a time in
 * sink.time_zone. Other values are left alone. Gives expr_error after a diagnostic. */
const struct expr *assign_zoned(struct compilation *c, const struct table *table,
                                const struct column *column, const struct expr *value,
                                bool has_zone);
