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
KS_API int ks_logical_uuid(KS_REFINE);
KS_API int ks_logical_json(KS_REFINE);

KS_API int ks_logical_scaled_decimal(struct ks_record *rec, struct ks_value *out,
                                     const struct ks_value *scale, const struct ks_value *unscaled);

/* For decoders: the checks that a time and a decimal's bytes have to pass. */
KS_API int ks_check_time(struct ks_record *rec, ks_i64 ticks, enum ks_unit unit);
KS_API int ks_make_decimal(struct ks_record *rec, struct ks_value *bytes, ks_i64 scale);
