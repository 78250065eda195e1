/* Columns that are narrower than their fields: `evolve: widen`, and the warning without it. */
#pragma once

#include "compiler/plan/plan.h"

/* Under `evolve: widen`, replaces the column's live one by what it will be: of the type that the
 * spec has `chosen`, or if that is NULL, of one that holds its fields. */
void widening_apply(struct compilation *c, const struct plan *plan, const struct table *table,
                    struct column *column, const char *chosen);

/* Warns if the column, which is bound, still cannot take every valid record. */
void widening_check(struct compilation *c, const struct plan *plan, const struct table *table,
                    const struct column *column);

/* The `converted` value of a cell. Where only a value can show that its column has to grow, the
 * result has the running program look. */
const struct expr *widening_watch(struct compilation *c, const struct plan *plan,
                                  const struct cell *cell, const struct expr *converted);
