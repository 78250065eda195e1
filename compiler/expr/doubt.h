/* What a removal only seems to know: see `doubtful` in struct record. */
#pragma once

#include "compiler/expr/record.h"

/* Is the value computed from anything that the stored row may have had otherwise? */
bool expr_is_doubtful(struct compilation *c, const struct record *record, const struct expr *value);
