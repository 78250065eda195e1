/* Regular expressions in options. */
#pragma once

#include "compiler/spec/option.h"

/* Returns the number of its groups, or -1 after a diagnostic that points inside it. */
int pattern_check(struct compilation *c, struct text pattern);
