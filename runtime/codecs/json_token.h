/* JSON's tokens, inline for the loops that scan records. Each function is given a token's first
 * byte, and returns the token's end, or NULL after filling in the fault. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined __ARM_NEON
#include <arm_neon.h>
#endif

#include "runtime/codecs/json_scan.h"

#define KS_JSON_INLINE static inline __attribute__((always_inline))

__attribute__((cold)) static inline const ks_u8 *ks_json_fail(struct ks_json_fault *fault,
                                                              const ks_u8 *at, const char *why)
{
    *fault = (struct ks_json_fault){at, why};
    return NULL;
}

/* The next byte, or 0, which no token starts with, at the end. */
KS_JSON_INLINE ks_u8 ks_json_peek(const ks_u8 *at, const ks_u8 *end)
{
    return at < end ? *at : 0;
}

#ifdef __ARM_NEON
/* Four bits for each lane that is set, since NEON has no instruction that gives one. */
KS_JSON_INLINE uint64_t ks_json_nibbles(uint8x16_t lanes)
{
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(lanes), 4)), 0);
}
#endif

/* Passes the bytes that stand for themselves in a string: printable ASCII but for " and \. */
KS_JSON_INLINE const ks_u8 *ks_json_plain_run(const ks_u8 *at, const ks_u8 *end)
{
#ifdef __SSE2__
    for (; __builtin_expect(end - at >= 16, 1); at += 16) {
        /* Flipping that bit swaps the quote with the space, and leaves it next to the control
         * characters. The comparison is signed, so the bytes from 0x80 up fail it too. */
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i plain = _mm_cmpgt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(2)), _mm_set1_epi8(' '));
        plain = _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')), plain);
        uint64_t stops = (uint16_t)_mm_movemask_epi8(plain) ^ 0xffffU;
        if (__builtin_expect(stops != 0, 1))
            return at + __builtin_ctzll(stops);
    }
#elif defined __ARM_NEON
    for (; __builtin_expect(end - at >= 16, 1); at += 16) {
        int8x16_t bytes = vreinterpretq_s8_u8(vld1q_u8(at));
        uint64_t stops = ks_json_nibbles((uint8x16_t)(((bytes ^ 2) <= ' ') | (bytes == '\\')));
        if (__builtin_expect(stops != 0, 1))
            return at + __builtin_ctzll(stops) / 4;
    }
#endif
    /* A byte that is 0, or below a space, borrows and so sets its top bit. */
    for (const uint64_t ones = 0x0101010101010101; end - at >= 8; at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t quotes = word ^ ones * '"', backslashes = word ^ ones * '\\';
        uint64_t found = word | (word - ones * ' ') | (quotes - ones) | (backslashes - ones);
        if (found & ones * 0x80)
            return at + __builtin_ctzll(found & ones * 0x80) / 8;
    }
    while (at < end && *at >= ' ' && *at < 0x80 && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* The rest of a string, from the first byte that is not plain. */
const ks_u8 *ks_json_string_rest(const ks_u8 *at, const ks_u8 *end, bool *has_escapes,
                                 struct ks_json_fault *fault);

/* Sets *has_escapes if the string has any, and otherwise leaves it alone. */
KS_JSON_INLINE const ks_u8 *ks_json_string_end(const ks_u8 *at, const ks_u8 *end, bool *has_escapes,
                                               struct ks_json_fault *fault)
{
    at = ks_json_plain_run(at + 1, end);
    if (__builtin_expect(at < end && *at == '"', 1))
        return at + 1;
    return ks_json_string_rest(at, end, has_escapes, fault);
}

KS_JSON_INLINE bool ks_json_is_digit(ks_u8 byte)
{
    return (ks_u8)(byte - '0') < 10;
}

/* What each letter but u stands for after a backslash; 0 for those that are not allowed. */
extern const ks_u8 ks_json_short_escapes[256];

enum {
    KS_JSON_LONG_ESCAPE = 6 /* the size of \uXXXX */
};

/* Of the escape that starts with this backslash; 0 if it is malformed. */
KS_JSON_INLINE size_t ks_json_escape_size(const ks_u8 *at, const ks_u8 *end)
{
    if (ks_json_short_escapes[ks_json_peek(at + 1, end)])
        return 2;
    if (end - at < KS_JSON_LONG_ESCAPE || at[1] != 'u')
        return 0;
    for (int i = 2; i < KS_JSON_LONG_ESCAPE; i++)
        if (!ks_json_is_digit(at[i]) && (ks_u8)((at[i] | 0x20) - 'a') >= 6)
            return 0;
    return KS_JSON_LONG_ESCAPE;
}

/* One digit or more. */
KS_JSON_INLINE const ks_u8 *ks_json_digits_end(const ks_u8 *at, const ks_u8 *end,
                                               struct ks_json_fault *fault)
{
    if (!ks_json_is_digit(ks_json_peek(at, end)))
        return ks_json_fail(fault, at, "expected a digit");
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        unsigned found = (unsigned)_mm_movemask_epi8(_mm_or_si128(
            _mm_cmplt_epi8(bytes, _mm_set1_epi8('0')), _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9'))));
        if (found)
            return at + __builtin_ctz(found);
    }
#elif defined __ARM_NEON
    for (; end - at >= 16; at += 16) {
        uint64_t found = ks_json_nibbles((uint8x16_t)(vld1q_u8(at) - '0' > 9));
        if (found)
            return at + __builtin_ctzll(found) / 4;
    }
#endif
    while (ks_json_is_digit(ks_json_peek(at, end)))
        at++;
    return at;
}

KS_JSON_INLINE const ks_u8 *ks_json_number_end(const ks_u8 *at, const ks_u8 *end,
                                               struct ks_json_fault *fault)
{
    const ks_u8 *first = at + (*at == '-');
    at = ks_json_digits_end(first, end, fault);
    if (at && *first == '0' && at - first > 1)
        return ks_json_fail(fault, first, "a number has a leading zero");
    if (at && ks_json_peek(at, end) == '.')
        at = ks_json_digits_end(at + 1, end, fault);
    if (at && (ks_json_peek(at, end) | 0x20) == 'e') {
        ks_u8 sign = ks_json_peek(++at, end);
        at = ks_json_digits_end(at + (sign == '+' || sign == '-'), end, fault);
    }
    return at;
}

KS_JSON_INLINE const ks_u8 *ks_json_word_end(const ks_u8 *at, const ks_u8 *end, const char *word,
                                             struct ks_json_fault *fault)
{
    size_t size = strlen(word);
    if ((size_t)(end - at) >= size && memcmp(at, word, size) == 0)
        return at + size;
    return ks_json_fail(fault, at, "expected a value");
}

/* Any value but an array or object. */
KS_JSON_INLINE const ks_u8 *ks_json_scalar_end(const ks_u8 *at, const ks_u8 *end, bool *has_escapes,
                                               struct ks_json_fault *fault)
{
    ks_u8 first = ks_json_peek(at, end);
    if (first == '"')
        return ks_json_string_end(at, end, has_escapes, fault);
    if (first == '-' || ks_json_is_digit(first))
        return ks_json_number_end(at, end, fault);
    if (first == 't')
        return ks_json_word_end(at, end, "true", fault);
    if (first == 'f')
        return ks_json_word_end(at, end, "false", fault);
    return ks_json_word_end(at, end, "null", fault);
}

/* A member's name and colon. The name, with its quotes, ends at *name_end. */
KS_JSON_INLINE const ks_u8 *ks_json_name_end(const ks_u8 *at, const ks_u8 *end,
                                             const ks_u8 **name_end, bool *has_escapes,
                                             struct ks_json_fault *fault)
{
    if (ks_json_peek(at, end) != '"')
        return ks_json_fail(fault, at, "expected a name in double quotes");
    at = *name_end = ks_json_string_end(at, end, has_escapes, fault);
    if (!at)
        return NULL;
    return ks_json_next(&at, end) == ':' ? at + 1 : ks_json_fail(fault, at, "expected ':'");
}
