/* A removal's fields need not be those of the stored row; see `unreliable` in struct record. */
#pragma once

#include "compiler/expr/record.h"

/* Is the value computed from any such field? */
bool expr_is_unreliable(struct compilation *c, const struct record *record,
                        const struct expr *value);
