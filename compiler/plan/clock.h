/* What depends on now(), and so comes out otherwise when a record is run again. */
#pragma once

#include "compiler/plan/plan.h"

/* Sets each column's KS_COLUMN_CLOCK, and each table's `follows_clock`. */
void clock_mark(struct compilation *c, const struct plan *plan);
