/* What a value is computed from, and whether two are computed alike. */
#pragma once

#include "compiler/expr/expr.h"

/* The leaves that read the record: its slots, its key's, and its metadata and headers. */
struct exprs expr_reads(struct compilation *c, const struct expr *value);

/* Are they the same computation? If not, they may still be equal. */
bool expr_same(struct compilation *c, const struct expr *a, const struct expr *b);
