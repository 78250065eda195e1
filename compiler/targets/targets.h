/* Finds the targets that targets.def lists. */
#pragma once

#include "compiler/plan/target.h"

/* Ends with NULL. */
extern const struct target *const all_targets[];

/* NULL when there is none. */
const struct target *target_find(const char *name);
struct ks_strings target_names(struct compilation *c);
