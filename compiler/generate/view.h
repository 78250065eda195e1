/* Views, as struct ks_stream describes them: the code with which `letters` shows records. */
#pragma once

#include "compiler/plan/plan.h"

/* For a frozen binary's `main`: defines `view`, for every schema of a lowered plan. */
const char *emit_view_of_plan(struct compilation *c, const struct plan *plan);

/* A program whose one stream is the view of a record's schemas, either of which may be NULL.
 * `own` has the record's topic with those schemas, and `all` the streams that the running program
 * started with. Neither is lowered yet. */
const char *emit_view_program(struct compilation *c, struct plan *own, struct plan *all,
                              const struct ks_schema *key, const struct ks_schema *value);
