/* Leaves out the schemas that do not fit the spec, for a command that has to work despite them. */
#pragma once

#include "compiler/plan/plan.h"

/* Takes them out of a plan that is not lowered yet. Returns whether there were any. */
bool misfits_drop(struct compilation *c, struct plan *plan);
