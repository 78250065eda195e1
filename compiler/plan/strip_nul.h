/* sink.strip_nul. */
#pragma once

#include "compiler/plan/plan.h"

/* A value that is ready for its column, without the NULs of its text if the spec says so. */
const struct expr *strip_nul(struct compilation *c, const struct plan *plan,
                             const struct expr *value);
