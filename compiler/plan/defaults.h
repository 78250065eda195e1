/* What a column that a Debezium source has added holds in the rows from before it. */
#pragma once

#include "compiler/plan/plan.h"

/* Marks the members whose defaults do not tell that. With `has_changes`, the spec says that the
 * versions are Debezium's; others are left alone unless they say so themselves. */
void defaults_judge(const struct versions *versions, bool has_changes);

/* Sets each column's `fill` or KS_COLUMN_NO_HISTORY, and has older versions write that fill. */
void defaults_bind(struct compilation *c, const struct plan *plan, struct table *table);
