/* Conversions between types. None loses anything: a value that does not fit is a bad record. */
#pragma once

#include "compiler/expr/expr.h"

/* Keeps the value's nullability. Returns NULL when there is no such conversion. */
const struct expr *cast_try(struct compilation *c, const struct expr *value, const struct type *to,
                            struct span span);

/* The same, with a diagnostic and expr_error in place of NULL. */
const struct expr *cast_to(struct compilation *c, const struct expr *value, const struct type *to,
                           struct span span);
