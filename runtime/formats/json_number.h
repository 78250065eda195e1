/* Checks and converts in one go the numbers that most records hold: up to 18 digits, without an
 * exponent. It declines all others, well-formed or not, and they take the general way. */
#pragma once

#include "runtime/abi/json_read.h"
#include "runtime/codecs/json_token.h"
#include "runtime/formats/json_name.h"

struct ks_json_short_number {
    bool negative;
    uint64_t digits;
    int scale;
};

/* Appends a run of digits to *digits, which may wrap. */
KS_JSON_INLINE const ks_u8 *ks_json_gather_digits(const ks_u8 *at, const ks_u8 *end,
                                                  uint64_t *digits)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t number = *digits;
    if (end - at >= 8) {
        uint64_t word = ks_json_load_word(at) ^ ones * '0';
        if (!((word | (word + ones * 6)) & ones * 0xf0)) {
            /* Joins neighbours into pairs, then fours, then all eight. */
            word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
            word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
            number = number * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
            at += 8;
        }
    }
    for (; at < end && ks_json_is_digit(*at); at++)
        number = number * 10 + (*at - '0');
    *digits = number;
    return at;
}

/* `at` is before `end`. Returns the number's end, or NULL. */
KS_JSON_INLINE const ks_u8 *ks_json_short_number(const ks_u8 *at, const ks_u8 *end,
                                                 struct ks_json_short_number *out)
{
    *out = (struct ks_json_short_number){.negative = *at == '-'};
    const ks_u8 *first = at + out->negative;
    at = ks_json_gather_digits(first, end, &out->digits);
    ptrdiff_t count = at - first;
    if (count == 0 || (count > 1 && *first == '0'))
        return NULL;
    if (ks_json_peek(at, end) == '.') {
        const ks_u8 *fraction = at + 1;
        at = ks_json_gather_digits(fraction, end, &out->digits);
        if (at == fraction || (count += at - fraction) > 18)
            return NULL;
        out->scale = (int)(at - fraction);
    }
    return count > 18 || (ks_json_peek(at, end) | 0x20) == 'e' ? NULL : at;
}

/* False when the place's type needs more care than this takes. */
KS_JSON_INLINE bool ks_json_short_value(struct ks_record *rec, const struct ks_json_place *place,
                                        struct ks_json_short_number number, struct ks_value *out)
{
    static const double powers[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                    1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    ks_i64 whole = number.negative ? -(ks_i64)number.digits : (ks_i64)number.digits;

    if (place->as == KS_JSON_AS_INTEGER) {
        out->i = whole;
        return number.scale == 0 && number.digits >> (place->precision - 1) == 0;
    }
    if (place->as == KS_JSON_AS_FLOAT) {
        /* Both operands are exact, so the one rounding gives the nearest double. */
        double size = (double)(ks_i64)number.digits / powers[number.scale];
        out->f = number.negative ? -size : size;
        return place->precision == 64 && number.digits >> 53 == 0;
    }
    bool too_large = place->precision < 18 && number.digits >= (uint64_t)powers[place->precision];
    if (place->precision && (number.scale != place->scale || too_large))
        return false;
    uint64_t bytes = htobe64((uint64_t)whole);
    out->p = memcpy(ks_scratch(rec, sizeof bytes), &bytes, sizeof bytes);
    out->size = sizeof bytes;
    out->scale = number.scale;
    return true;
}
