/* What a delete or a truncate only seems to know: see `doubtful` in struct record. */
#pragma once

#include "compiler/expr/record.h"

/* Is the value computed from anything that may be a stand-in for the row's own? */
bool expr_is_doubtful(struct compilation *c, const struct record *record, const struct expr *value);
