/* Columns of composite types, and of ranges that a user has defined. */
#pragma once

#include "compiler/plan/plan.h"

/* The text of a value for a column whose live type has `parts`, once it is known that the server
 * will change none of them. Gives expr_error after a diagnostic. */
const struct expr *composite_checked(struct compilation *c, const struct column *column,
                                     const struct expr *text);
