/* The formats that are one value, as Kafka's own serializers write it. */
#pragma once

#include "runtime/abi/record.h"

/* `is_key` says which setting to blame when the bytes look like another format. */
KS_API int ks_primitive_string(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                               struct ks_value *out);
KS_API int ks_primitive_int32(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                              struct ks_value *out);
KS_API int ks_primitive_int64(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                              struct ks_value *out);
