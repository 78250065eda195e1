/* What `kspec plan` says of a Kafka sink. */
#pragma once

#include "compiler/plan/plan.h"

void kafka_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out);
