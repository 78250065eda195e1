/* Where a topic's records can go, as the runtime has to know before it reads one. */
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/plan/plan.h"

/* An initialiser of struct ks_output for each different one. */
struct ks_strings output_entries(struct emitter *e, const struct plan *plan,
                                 const struct stream *stream);
