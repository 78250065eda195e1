/* The functions of SQL expressions. Unless it says otherwise, none is given a null. Where
 * PostgreSQL would raise an error, the record is refused. */
#pragma once

#include "runtime/abi/record.h"

#define KS_UNARY struct ks_record *rec, struct ks_value *out, const struct ks_value *a
#define KS_BINARY KS_UNARY, const struct ks_value *b
#define KS_TERNARY KS_BINARY, const struct ks_value *c

KS_API int ks_not(KS_UNARY);

/* These look at nulls. The first two are called only when `a` alone does not decide. */
KS_API int ks_and(KS_BINARY);
KS_API int ks_or(KS_BINARY);
KS_API int ks_is_there(KS_UNARY);

enum ks_order {
    KS_LESS = 1,
    KS_EQUAL = 2,
    KS_GREATER = 4
};

/* Is `a` in one of those orders to `b`? NaN equals itself, and is above every other float. */
KS_API int ks_compare_integers(KS_BINARY, int orders);
KS_API int ks_compare_floats(KS_BINARY, int orders);
KS_API int ks_compare_decimals(KS_BINARY, int orders);
KS_API int ks_compare_bytes(KS_BINARY, int orders);
KS_API int ks_compare_uuids(KS_BINARY, int orders);
KS_API int ks_compare_json(KS_BINARY, int orders);

/* Is `a` in the set `b`? That is a count, the offset of each item and of the end, all 32-bit and
 * little-endian, then the items in the order of ks_compare_bytes. An integer is 8 such bytes. */
KS_API int ks_text_is_among(KS_BINARY);
KS_API int ks_integer_is_among(KS_BINARY);

/* `symbol` is one of + - * / %. */
KS_API int ks_integer_arithmetic(KS_BINARY, int symbol);
KS_API int ks_float_arithmetic(KS_BINARY, int symbol);
KS_API int ks_decimal_arithmetic(KS_BINARY, int symbol);

/* `symbol` is - to negate, | for the absolute value, or ? for the sign. */
KS_API int ks_integer_sign(KS_UNARY, int symbol);
KS_API int ks_float_sign(KS_UNARY, int symbol);
KS_API int ks_decimal_sign(KS_UNARY, int symbol);

enum ks_rounding {
    KS_ROUND,
    KS_TRUNC,
    KS_FLOOR,
    KS_CEIL
};

/* To `b` places after the point. */
KS_API int ks_integer_round(KS_BINARY, enum ks_rounding way);
KS_API int ks_float_round(KS_BINARY, enum ks_rounding way);
KS_API int ks_float32_round(KS_BINARY, enum ks_rounding way);
KS_API int ks_decimal_round(KS_BINARY, enum ks_rounding way);

KS_API int ks_integer_near_float(KS_UNARY);
KS_API int ks_decimal_near_float(KS_UNARY);
KS_API int ks_float_power(KS_BINARY);
KS_API int ks_float_sqrt(KS_UNARY);
KS_API int ks_float_exp(KS_UNARY);
KS_API int ks_float_ln(KS_UNARY);
KS_API int ks_float_log10(KS_UNARY);

/* Each takes the arguments of its namesake in SQL, and counts in characters. */
KS_API int ks_text_length(KS_UNARY);
KS_API int ks_text_lower(KS_UNARY);
KS_API int ks_text_upper(KS_UNARY);
KS_API int ks_text_reverse(KS_UNARY);
KS_API int ks_text_append(KS_BINARY);
KS_API int ks_text_substring(KS_TERNARY);
KS_API int ks_text_left(KS_BINARY);
KS_API int ks_text_right(KS_BINARY);
KS_API int ks_text_trim(KS_BINARY);
KS_API int ks_text_ltrim(KS_BINARY);
KS_API int ks_text_rtrim(KS_BINARY);
KS_API int ks_text_lpad(KS_TERNARY);
KS_API int ks_text_rpad(KS_TERNARY);
KS_API int ks_text_repeat(KS_BINARY);
KS_API int ks_text_replace(KS_TERNARY);
KS_API int ks_text_split_part(KS_TERNARY);
KS_API int ks_text_position(KS_BINARY);
KS_API int ks_text_strpos(KS_BINARY);
KS_API int ks_text_starts_with(KS_BINARY);
KS_API int ks_text_ends_with(KS_BINARY);
KS_API int ks_text_like(KS_TERNARY);
KS_API int ks_text_matches(KS_BINARY, int whole);
KS_API int ks_text_regexp_replace(KS_TERNARY, int every);
KS_API int ks_text_chr(KS_UNARY);

/* `a` itself, if it is a regular expression. */
KS_API int ks_text_pattern(KS_UNARY);

/* Looks at nulls: `a` and `c` with `b` between them, or whichever of the two is not null. */
KS_API int ks_text_join(KS_TERNARY);

KS_API int ks_bytes_length(KS_UNARY);
KS_API int ks_bytes_md5(KS_UNARY);
KS_API int ks_bytes_sha256(KS_UNARY);
KS_API int ks_bytes_hmac_sha256(KS_BINARY);

/* What is not there, or is not within an object or array, is KS_ABSENT. */
KS_API int ks_json_find_member(KS_BINARY);
KS_API int ks_json_find_item(KS_BINARY);

/* An object's member, or any other value itself. */
KS_API int ks_json_member_or_self(KS_BINARY);

/* The items of an array or object, or the characters of a string. */
KS_API int ks_json_length(KS_UNARY);

enum ks_part {
    KS_YEAR,
    KS_QUARTER,
    KS_MONTH,
    KS_WEEK,
    KS_DAY,
    KS_HOUR,
    KS_MINUTE,
    KS_SECOND,
    KS_MILLISECOND,
    KS_MICROSECOND,
    KS_DOW,
    KS_ISODOW,
    KS_DOY,
    KS_EPOCH,
};

KS_API int ks_now(struct ks_record *rec, struct ks_value *out);
KS_API int ks_date_move(KS_BINARY, int symbol);
KS_API int ks_date_difference(KS_BINARY);

/* By `b` months, then `c` microseconds, which the unit is fine enough for. */
KS_API int ks_timestamp_move(KS_TERNARY, enum ks_unit unit);
KS_API int ks_timestamp_trunc(KS_UNARY, enum ks_unit unit, enum ks_part part);
KS_API int ks_timestamp_part(KS_UNARY, enum ks_unit unit, enum ks_part part);

/* As a decimal: the seconds of the minute in that part's unit, or those since 1970. */
KS_API int ks_timestamp_fraction(KS_UNARY, enum ks_unit unit, enum ks_part part);

/* Whole ticks of `to` since 1970, rounded down. */
KS_API int ks_timestamp_epoch(KS_UNARY, enum ks_unit unit, enum ks_unit to);
