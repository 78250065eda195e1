/* `debezium: {transactions: TOPIC}`, which concerns the whole spec, and the running program. */
#pragma once

#include "compiler/spec/spec.h"
#include "compiler/transforms/debezium.h"

/* The transform's options; NULL unless they name a transaction topic. */
const struct debezium *spec_transactions(struct compilation *c, const struct spec *spec);

/* Its `deletes` as the spec has that, or NULL. */
const char *spec_deletes(const struct spec *spec);

/* For a spec that has no other mistake. */
void spec_check_transactions(struct compilation *c, const struct spec *spec);
