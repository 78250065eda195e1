/* What can be wrong between a plan and a table that exists, besides the types of its columns. */
#pragma once

#include "compiler/plan/plan.h"

/* Explains each reason for which ks_table_fit would turn the bound plan down. */
void existing_check(struct compilation *c, const struct plan *plan, const struct table *table);
