/* The fields whose values a discreet plan's messages may still quote. */
#pragma once

#include "compiler/plan/plan.h"

/* Their paths, as refusals name them. `secrets` are the places that are hidden anywhere. */
struct ks_strings quotable_fields(struct compilation *c, const struct plan *plan,
                                  const struct ks_strings *secrets);
