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
KS_API int ks_primitive_float32(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                                struct ks_value *out);
KS_API int ks_primitive_float64(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                                struct ks_value *out);
KS_API int ks_primitive_uuid(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                             struct ks_value *out);

/* The start or end of the window that follows the record's key, in milliseconds; null if the key
 * is. `kind` is an enum ks_window_kind. */
KS_API int ks_read_window(struct ks_record *rec, struct ks_value *out, int kind, int is_end);
