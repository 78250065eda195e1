/* The tests that sort a change event. Both give false for null. */
#pragma once

#include "runtime/abi/record.h"

/* Is `op` one of the letters? */
KS_API int ks_debezium_op_is(struct ks_record *rec, struct ks_value *out, const struct ks_value *op,
                             const struct ks_value *letters);

KS_API int ks_debezium_equals(struct ks_record *rec, struct ks_value *out,
                              const struct ks_value *value, const struct ks_value *placeholder);
