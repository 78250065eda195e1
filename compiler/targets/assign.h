/* What the SQL targets share of putting a value into a column. */
#pragma once

#include "compiler/plan/plan.h"

/* The value as `to`, a type of another kind; NULL when there is no such conversion. */
const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to);

/* Does the value convert although the column does not take its type? Most keys are text, whatever
 * they stand for. */
bool assign_is_forced(const struct column *column, const struct expr *value);

/* Reports that the column cannot take the value, with the ways out. `to` is the type that the
 * column's encoder is given, or NULL if there is none to convert to; `hint` is the target's own way
 * to convert it, or NULL; `fitting` is an SQL type that would take it. Returns expr_error. */
const struct expr *assign_refuse(struct compilation *c, const struct table *table,
                                 const struct column *column, const struct expr *value,
                                 const struct type *to, const char *hint, const char *fitting);

/* A timestamp as the column holds it: an instant if it `has_zone`, and otherwise a time in
 * sink.time_zone. Other values are left alone. Gives expr_error after a diagnostic. */
const struct expr *assign_zoned(struct compilation *c, const struct table *table,
                                const struct column *column, const struct expr *value,
                                bool has_zone);
