/* The tests that sort records into routes and kinds of change. Each gives false for null. */
#pragma once

#include "runtime/abi/record.h"

KS_API int ks_is_text(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                      const struct ks_value *text);

/* Is it one of the letters, alone? */
KS_API int ks_is_letter(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                        const struct ks_value *letters);

KS_API int ks_is_branch(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                        int branch);
