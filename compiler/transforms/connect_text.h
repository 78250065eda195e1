/* A value as a string, spelled as Kafka Connect spells it where SQL's CAST differs. */
#pragma once

#include "compiler/expr/expr.h"

const struct expr *connect_text(struct compilation *c, const struct expr *value, struct span span);
