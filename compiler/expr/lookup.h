/* Fields that a spec names. One is an error only when no version of any schema has it, which is
 * known once all have been lowered. */
#pragma once

#include "compiler/expr/expr.h"

/* Like expr_field, and notes the outcome under `span`, which is the name's own place. A version
 * that lacks the field gives NULL. */
const struct expr *lookup_field(struct compilation *c, const struct expr *parent, const char *name,
                                struct span span);

/* Reports the names that were never found. */
void lookup_report(struct compilation *c);
