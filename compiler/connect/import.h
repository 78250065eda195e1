/* Turns the config of a Kafka Connect sink into a spec. */
#pragma once

#include "compiler/diag/compilation.h"

/* Returns the spec as YAML, and reports as an error whatever it had to leave out. NULL when no spec
 * could be made. `worker` may be NULL. Neither the spec nor a diagnostic shows a secret. */
const char *connect_import(struct compilation *c, const struct source *connector,
                           const struct source *worker);
