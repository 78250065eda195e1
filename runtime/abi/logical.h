/* Makes logical values from what formats store them as, and refuses those that are none. */
#pragma once

#include "runtime/abi/record.h"

#define KS_REFINE struct ks_record *rec, struct ks_value *out, const struct ks_value *stored

/* From integers. */
KS_API int ks_logical_milli_time(KS_REFINE);
KS_API int ks_logical_micro_time(KS_REFINE);
KS_API int ks_logical_nano_time(KS_REFINE);
KS_API int ks_logical_timestamp(KS_REFINE);

/* These know the numbers that stand for PostgreSQL's infinities. */
KS_API int ks_debezium_date(KS_REFINE);
KS_API int ks_debezium_timestamp(KS_REFINE);

/* From strings. Times and timestamps are in microseconds. */
KS_API int ks_logical_iso_date(KS_REFINE);
KS_API int ks_logical_iso_time(KS_REFINE);
KS_API int ks_logical_iso_timestamp(KS_REFINE);
KS_API int ks_logical_text_timestamp(KS_REFINE); /* which may be a local time */
KS_API int ks_logical_uuid(KS_REFINE);
KS_API int ks_logical_json(KS_REFINE);

KS_API int ks_logical_scaled_decimal(struct ks_record *rec, struct ks_value *out,
                                     const struct ks_value *scale, const struct ks_value *unscaled);

/* The text of a time or timestamp without its digits past the microsecond; and one that was printed
 * from that, with the digits that were `written`. */
KS_API int ks_without_nanos(KS_REFINE);
KS_API int ks_with_nanos(struct ks_record *rec, struct ks_value *out,
                         const struct ks_value *printed, const struct ks_value *written);

/* From any JSON that Debezium writes for a decimal. A string is the unscaled number in base64 under
 * decimal.handling.mode=precise, and digits under `string`; the first of these tells by its looks.
 */
KS_API int ks_debezium_decimal(KS_REFINE, int precision, int scale);
KS_API int ks_debezium_precise_decimal(KS_REFINE, int precision, int scale);
KS_API int ks_debezium_string_decimal(KS_REFINE, int precision, int scale);

/* MongoDB's Extended JSON, in any of its modes, as plain JSON. */
KS_API int ks_plain_document(KS_REFINE);

/* From the members of Debezium's Structured times, any of which may be null. A time is in
 * nanoseconds, a timestamp in microseconds; a zoned time and a duration are ISO 8601 text. */
#define KS_REFINE_PARTS struct ks_record *rec, struct ks_value *out
#define KS_PART const struct ks_value *
#define KS_DATE_PARTS KS_PART year, KS_PART month, KS_PART day
#define KS_CLOCK_PARTS KS_PART hour, KS_PART minute, KS_PART second, KS_PART nanos

KS_API int ks_structured_date(KS_REFINE_PARTS, KS_DATE_PARTS, KS_PART special);
KS_API int ks_structured_time(KS_REFINE_PARTS, KS_CLOCK_PARTS);
KS_API int ks_structured_zoned_time(KS_REFINE_PARTS, KS_CLOCK_PARTS, KS_PART offset);
KS_API int ks_structured_timestamp(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS, KS_PART special);
KS_API int ks_structured_zoned_timestamp(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS,
                                         KS_PART special, KS_PART offset);
KS_API int ks_structured_duration(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS);

/* For decoders: the checks that a time and a decimal's bytes have to pass. */
KS_API int ks_check_time(struct ks_record *rec, ks_i64 ticks, enum ks_unit unit);
KS_API int ks_make_decimal(struct ks_record *rec, struct ks_value *bytes, ks_i64 scale);
