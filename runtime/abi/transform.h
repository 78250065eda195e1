/* What Kafka Connect's transforms leave to be done at run time. */
#pragma once

#include "runtime/abi/record.h"

/* A count since 1970 as a timestamp in the same unit, and a date as one in seconds. */
KS_API int ks_count_to_timestamp(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *count);
KS_API int ks_day_start(struct ks_record *rec, struct ks_value *out, const struct ks_value *date);

/* Refuses what the count is too coarse for, unless `cuts`: then it rounds towards 1970. */
KS_API int ks_timestamp_to_count(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *at, enum ks_unit from, enum ks_unit to,
                                 int cuts);

/* Drops the digits that the coarser unit `to` does not have. */
KS_API int ks_timestamp_cut(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                            enum ks_unit from, enum ks_unit to);

KS_API int ks_day_of(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                     enum ks_unit unit);
KS_API int ks_time_of_day(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                          enum ks_unit unit);

/* `layout` is a compiled date pattern; see runtime/codecs/java_time.h. */
KS_API int ks_timestamp_format(struct ks_record *rec, struct ks_value *out,
                               const struct ks_value *at, enum ks_unit unit,
                               const struct ks_value *layout);
KS_API int ks_timestamp_scan(struct ks_record *rec, struct ks_value *out,
                             const struct ks_value *text, const struct ks_value *layout,
                             enum ks_unit unit, int cuts);
