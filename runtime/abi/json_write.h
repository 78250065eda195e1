/* Writes JSON into rec->text. */
#pragma once

#include "runtime/abi/record.h"

/* `out` becomes the JSON written between these two, which nest. */
KS_API void ks_json_begin(struct ks_record *rec, struct ks_value *out);
KS_API void ks_json_end(struct ks_record *rec, struct ks_value *out);

KS_API void ks_json_raw(struct ks_record *rec, const char *text, ks_size size);

/* Writes the bracket, in place of a trailing comma if there is one. */
KS_API void ks_json_close(struct ks_record *rec, int bracket);

/* Each writes a value or `null`, and refuses KS_UNCHANGED. NaN and the infinities are strings,
 * decimals numbers with every digit, bytes base64, and times ISO 8601. */
KS_API int ks_json_null(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_boolean(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_integer(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_float32(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_float64(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_decimal(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_string(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_bytes(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_date(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
KS_API int ks_json_timestamp(struct ks_record *rec, const struct ks_value *value,
                             enum ks_unit unit);
KS_API int ks_json_uuid(struct ks_record *rec, const struct ks_value *value);

/* A json value, as it stands. */
KS_API int ks_json_text(struct ks_record *rec, const struct ks_value *value);
