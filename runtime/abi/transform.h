/* What Kafka Connect's transforms leave to be done at run time. */
#pragma once

#include "runtime/abi/record.h"

/* A Unix time whose unit nobody stated. As milliseconds, a count of days or seconds lands in the
 * first quarter of 1970, and one of micro- or nanoseconds past the year 9999: those are refused. */
#define KS_LEAST_LIKELY_MILLIS 7776000000L
#define KS_MOST_LIKELY_MILLIS 253402300799999L

#define ks_likely_millis(rec, out, in)                                                       \
    ((((out)->i = (in)->i) >= KS_LEAST_LIKELY_MILLIS && (in)->i <= KS_MOST_LIKELY_MILLIS) || \
     ks_check_unlikely_millis(rec, in))
KS_API int ks_check_unlikely_millis(struct ks_record *rec, const struct ks_value *count);

/* A decimal count of `from`, as a timestamp in the unit `to`. With `cuts`, it rounds down. */
KS_API int ks_fraction_to_timestamp(struct ks_record *rec, struct ks_value *out,
                                    const struct ks_value *count, enum ks_unit from,
                                    enum ks_unit to, int cuts);

/* The text of an untyped JSON number, as an integer. */
KS_API int ks_text_to_count(struct ks_record *rec, struct ks_value *out,
                            const struct ks_value *text);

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

/* `bits` is the float's width. Java writes 100.0 and 1.0E10, and a decimal as 1E-7 or 1E+3. */
KS_API int ks_float_to_java_text(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *number, int bits);
KS_API int ks_decimal_to_java_text(struct ks_record *rec, struct ks_value *out,
                                   const struct ks_value *number);

/* Gives `mask`. As no function is called on a null, a null `value` stays one. */
KS_API int ks_mask(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                   const struct ks_value *mask);

/* Refuses a record that has no timestamp. */
KS_API int ks_required_timestamp(struct ks_record *rec, struct ks_value *out,
                                 const struct ks_value *timestamp);

KS_API int ks_remove_whitespace(struct ks_record *rec, struct ks_value *out,
                                const struct ks_value *text);

KS_API int ks_extend_topic(struct ks_record *rec, struct ks_value *out,
                           const struct ks_value *start, const struct ks_value *rest);

/* `replacement` is in PCRE2's syntax. */
KS_API int ks_reroute(struct ks_record *rec, struct ks_value *out, const struct ks_value *topic,
                      const struct ks_value *pattern, const struct ks_value *replacement);

/* For sink.strip_nul. The second takes JSON, where a NUL is an escape. */
KS_API int ks_strip_nul(struct ks_record *rec, struct ks_value *out, const struct ks_value *text);
KS_API int ks_strip_escaped_nul(struct ks_record *rec, struct ks_value *out,
                                const struct ks_value *json);
