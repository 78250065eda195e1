/* `kspec plan` for Tile38: each topic's commands. */
#pragma once

#include "compiler/plan/plan.h"

void tile38_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out);
