/* Conversions that refuse the record rather than lose anything. None is given a null. */
#pragma once

#include "runtime/abi/record.h"

#define KS_CAST struct ks_record *rec, struct ks_value *out, const struct ks_value *in

/* `bits` is the width of the result. */
KS_API int ks_integer_to_integer(KS_CAST, int bits);
KS_API int ks_integer_to_float(KS_CAST, int bits);
KS_API int ks_integer_to_decimal(KS_CAST);
KS_API int ks_integer_to_boolean(KS_CAST);
KS_API int ks_integer_to_string(KS_CAST);

/* `bits` is the width of the argument. */
KS_API int ks_float_to_integer(KS_CAST);
KS_API int ks_float_to_float32(KS_CAST);
KS_API int ks_float_to_decimal(KS_CAST, int bits);
KS_API int ks_float_to_string(KS_CAST, int bits);

KS_API int ks_decimal_to_int64(KS_CAST);
KS_API int ks_decimal_to_float(KS_CAST, int bits);
KS_API int ks_decimal_to_decimal(KS_CAST, int precision, int scale);
KS_API int ks_decimal_to_string(KS_CAST);

KS_API int ks_boolean_to_string(KS_CAST);
KS_API int ks_uuid_to_string(KS_CAST);
KS_API int ks_uuid_to_bytes(KS_CAST);
KS_API int ks_bytes_to_uuid(KS_CAST);
KS_API int ks_bytes_to_string(KS_CAST);
KS_API int ks_bytes_to_base64(KS_CAST);
KS_API int ks_bytes_to_hex(KS_CAST);
KS_API int ks_base64_to_bytes(KS_CAST);
KS_API int ks_hex_to_bytes(KS_CAST);

KS_API int ks_string_to_boolean(KS_CAST);
KS_API int ks_string_to_integer(KS_CAST);
KS_API int ks_string_to_float(KS_CAST, int bits);
KS_API int ks_string_to_decimal(KS_CAST);
KS_API int ks_string_to_uuid(KS_CAST);
KS_API int ks_string_to_json(KS_CAST);
KS_API int ks_string_to_date(KS_CAST);
KS_API int ks_string_to_time(KS_CAST, enum ks_unit unit);
KS_API int ks_string_to_timestamp(KS_CAST, enum ks_unit unit);

KS_API int ks_date_to_string(KS_CAST);
KS_API int ks_date_to_timestamp(KS_CAST, enum ks_unit unit);
KS_API int ks_time_to_string(KS_CAST, enum ks_unit unit);
KS_API int ks_time_to_time(KS_CAST, enum ks_unit from, enum ks_unit to);
KS_API int ks_timestamp_to_string(KS_CAST, enum ks_unit unit);
KS_API int ks_timestamp_to_date(KS_CAST, enum ks_unit unit);
KS_API int ks_timestamp_to_timestamp(KS_CAST, enum ks_unit from, enum ks_unit to);

/* A count of ticks since 1970, and back: each refuses the infinities. */
#define ks_ticks_to_timestamp(rec, out, in) \
    ((((out)->i = (in)->i) > -KS_INFINITY && (in)->i < KS_INFINITY) || ks_refuse_ticks(rec, in))
KS_API int ks_timestamp_to_ticks(KS_CAST);
KS_API int ks_refuse_ticks(struct ks_record *rec, const struct ks_value *ticks)
    __attribute__((cold));

/* A JSON value's text, to be parsed as a string is. JSON's null gives null. The first unquotes a
 * string and takes anything else as it stands; the others refuse all but their own kind. */
KS_API int ks_json_to_string(KS_CAST);
KS_API int ks_text_of_json_boolean(KS_CAST);
KS_API int ks_text_of_json_number(KS_CAST);
KS_API int ks_text_of_json_string(KS_CAST);
