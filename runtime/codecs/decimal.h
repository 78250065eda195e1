/* Exact decimals. A struct ks_value carries one as two's complement bytes; it is parsed, printed
 * and computed with as digits. Functions that return `const char *` give NULL, or else the end of
 * a sentence about the input, such as "is not a number". */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

enum {
    KS_DECIMAL_MAX_DIGITS = 4096,
    KS_DECIMAL_MAX_SCALE = 16383, /* either way */
    KS_DECIMAL_MAX_BYTES = 1704,  /* enough for that many digits and a sign */
};

/* digits × 10^-scale. There are no leading zeros, so zero has no digits; it is never negative. */
struct ks_decimal {
    bool negative;
    int scale;
    int count;
    char digits[KS_DECIMAL_MAX_DIGITS]; /* '0' to '9' */
};

/* Reads [+-]digits[.digits][e[+-]digits]. Trailing zeros are kept: "1.50" has scale 2. */
const char *ks_decimal_parse(const void *text, size_t size, struct ks_decimal *out);

/* Without an exponent. */
void ks_decimal_print(const struct ks_decimal *number, struct ks_buffer *out);

const char *ks_decimal_from_bytes(const ks_u8 *bytes, size_t size, int scale,
                                  struct ks_decimal *out);

/* The unscaled number in as few bytes as hold it, at least one. Returns how many. */
size_t ks_decimal_to_bytes(const struct ks_decimal *number, ks_u8 out[KS_DECIMAL_MAX_BYTES]);

void ks_decimal_from_integer(__int128 unscaled, int scale, struct ks_decimal *out);

/* False when it has a fraction or is out of range. */
bool ks_decimal_to_integer(const struct ks_decimal *number, int64_t *out);

/* `bits` is 32 or 64. */
const char *ks_decimal_nearest_float(const struct ks_decimal *number, int bits, double *out);

/* False, and no change, when that would drop a digit other than 0 or pass the limits. */
bool ks_decimal_rescale(struct ks_decimal *number, int scale);

/* Drops trailing zeros while the scale is above `least_scale`. */
void ks_decimal_trim(struct ks_decimal *number, int least_scale);

/* By value: negative, 0 or positive. */
int ks_decimal_compare(const struct ks_decimal *a, const struct ks_decimal *b);

/* Between a record's decimal values and digits. The bytes go to its scratch memory. */
int ks_decimal_load(struct ks_record *rec, const struct ks_value *value, struct ks_decimal *out);
int ks_decimal_store(struct ks_record *rec, const struct ks_decimal *number, struct ks_value *out);

/* Rescales to decimal(precision, scale), or refuses the record. Precision 0 is unbounded. */
int ks_decimal_fit(struct ks_record *rec, struct ks_decimal *number, int precision, int scale);

/* Refuses the record with the number, then `why`. */
int ks_decimal_refuse(struct ks_record *rec, const struct ks_decimal *number, const char *why);
