/* Checks and converts in one go the numbers that most records hold: up to 18 digits, without an
 * exponent. It declines all others, well-formed or not, and they take the general way. */
#pragma once

#include "runtime/abi/json_read.h"
#include "runtime/codecs/json_token.h"
#include "runtime/formats/json_name.h"

#define KS_JSON_ZEROS 0x3030303030303030 /* "00000000" */

struct ks_json_short_number {
    bool negative;
    uint64_t digits;
    int scale;
};

/* Each byte is a digit's value, from the most significant. Joins neighbours into pairs, then fours,
 * then all eight. */
KS_JSON_INLINE uint64_t ks_json_join_digits(uint64_t word)
{
    word = word * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff;
    word = word * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* Of eight bytes less '0': the top bit of the first that is no digit, and of others after it. */
KS_JSON_INLINE uint64_t ks_json_non_digits(uint64_t word)
{
    return (word | (word + 0x7676767676767676)) & 0x8080808080808080;
}

/* The digits before the byte whose top bit has this number. */
KS_JSON_INLINE uint64_t ks_json_join_before(uint64_t word, unsigned place)
{
    return ks_json_join_digits(word << 8 << (63 - place));
}

/* Appends a run of digits to *digits, which may wrap. It has no branch for each digit, as their
 * number varies from record to record. */
KS_JSON_INLINE const ks_u8 *ks_json_gather_digits(const ks_u8 *at, const ks_u8 *end,
                                                  uint64_t *digits)
{
    static const uint64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    uint64_t number = *digits;
    for (; __builtin_expect(end - at >= 8, 1); at += 8) {
        uint64_t word = ks_json_load_word(at) ^ KS_JSON_ZEROS, others = ks_json_non_digits(word);
        if (others) {
            unsigned place = (unsigned)__builtin_ctzll(others);
            *digits = number * powers[place / 8] + ks_json_join_before(word, place);
            return at + place / 8;
        }
        number = number * 100000000 + ks_json_join_digits(word);
    }
    for (; at < end && ks_json_is_digit(*at); at++)
        number = number * 10 + (*at - '0');
    *digits = number;
    return at;
}

/* A number that ends within these eight bytes, as a price does. Returns its size; or 0, also for
 * one that is malformed. */
KS_JSON_INLINE unsigned ks_json_tiny_number(const ks_u8 *at, struct ks_json_short_number *out)
{
    uint64_t word = ks_json_load_word(at) ^ KS_JSON_ZEROS, others = ks_json_non_digits(word);
    if (!others)
        return 0;
    unsigned place = (unsigned)__builtin_ctzll(others), whole = place / 8;
    if (!whole || (*at == '0' && whole > 1))
        return 0;
    if (at[whole] == '.') {
        uint64_t to_point = others ^ (others - 1);
        if (!(others &= ~to_point))
            return 0;
        place = (unsigned)__builtin_ctzll(others);
        if (!(out->scale = (int)(place / 8 - whole - 1)))
            return 0;
        word = (word & ~to_point) | (word << 8 & to_point); /* closes the gap */
    }
    out->digits = ks_json_join_before(word, place);
    return place / 8;
}

/* `at` is before `end`. Returns the number's end, or NULL. */
KS_JSON_INLINE const ks_u8 *ks_json_short_number(const ks_u8 *at, const ks_u8 *end,
                                                 struct ks_json_short_number *out)
{
    *out = (struct ks_json_short_number){.negative = *at == '-'};
    const ks_u8 *first = at + out->negative;
    unsigned size = end - first >= 8 ? ks_json_tiny_number(first, out) : 0;
    if (size)
        return (first[size] | 0x20) == 'e' ? NULL : first + size;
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
