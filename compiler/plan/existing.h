/* What can be wrong between a plan and a table that exists, besides the types of its columns. */
#pragma once

#include "compiler/plan/plan.h"

/* Explains each reason for which ks_table_fit would turn the bound plan down. */
void existing_check(struct compilation *c, const struct plan *plan, const struct table *table);

/* Reports the obstacles to the table's bound writes, in the live table or the one to be created. */
void existing_check_writes(struct compilation *c, const struct plan *plan,
                           const struct table *table);
