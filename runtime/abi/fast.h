/* What the fast paths of helpers are made of.
 *
 * A helper that most records use is defined with KS_FAST, in a header: its usual case, and a tail
 * call for all others. cc inlines it into generated code. libtcc, which could not compile it well,
 * calls the runtime's copy, and so does a program that defines KS_NO_INLINE. */
#pragma once

#include "runtime/abi/record.h"

#ifdef __TINYC__
#define KS_NO_INLINE
#endif

#ifndef KS_NO_INLINE

#define KS_INLINE extern inline __attribute__((gnu_inline, always_inline))
#ifndef KS_FAST
#define KS_FAST KS_INLINE
#endif
#define KS_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Are there `size` bytes from `at` to `end`? An addition is cheaper than a subtraction here. */
#define KS_REACHES(at, size, end) ((ks_size)(at) + (size) <= (ks_size)(end))

/* The body of a helper's form NAME_each. */
#define KS_EACH(helper, context)          \
    (!KS_LIKELY(helper(context, a))   ? 1 \
     : !KS_LIKELY(helper(context, b)) ? 2 \
     : !c                             ? 0 \
     : !KS_LIKELY(helper(context, c)) ? 3 \
     : !d                             ? 0 \
     : !KS_LIKELY(helper(context, d)) ? 4 \
     : !e                             ? 0 \
     : !KS_LIKELY(helper(context, e)) ? 5 \
     : !f                             ? 0 \
     : !KS_LIKELY(helper(context, f)) ? 6 \
                                      : 0)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are loaded as they lie");

/* Reads a base-128 integer from eight bytes at once, so that no branch depends on how many of them
 * it takes. Returns the byte after it, or 0 when it is longer. */
KS_INLINE const ks_u8 *ks_short_varint(const ks_u8 *at, ks_u64 *out)
{
    ks_u64 number;
    __builtin_memcpy(&number, at, 8);
    ks_u64 stops = ~number & 0x8080808080808080;
    if (!KS_LIKELY(stops))
        return 0;
    number &= (stops ^ (stops - 1)) & 0x7f7f7f7f7f7f7f7f;
    number -= (number & 0x7f007f007f007f00) >> 1;
    number -= ((number & 0x3fff00003fff0000) >> 2) * 3;
    *out = (unsigned)number | number >> 32 << 28;
    return at + ((unsigned)__builtin_ctzl(stops) >> 3) + 1;
}

typedef signed char ks_vector __attribute__((vector_size(16), aligned(1), may_alias));

/* A bit for each byte from 1 to 127: the text that needs no other check. */
KS_INLINE ks_u64 ks_plain_bytes(ks_vector bytes)
{
#ifdef __SSE2__
    return (unsigned)__builtin_ia32_pmovmskb128((__attribute__((vector_size(16))) char)(bytes > 0));
#else
    typedef ks_u64 halves __attribute__((vector_size(16)));
    halves bits = ((halves)(bytes > 0) & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return bits[0] | bits[1] << 8;
#endif
}

/* Copies 16 bytes, and returns their ks_plain_bytes. */
KS_INLINE ks_u64 ks_copy_plain(ks_u8 *to, const ks_u8 *from)
{
    ks_vector bytes = *(const ks_vector *)from;
    *(ks_vector *)to = bytes;
    return ks_plain_bytes(bytes);
}

KS_INLINE int ks_copy_byte(ks_u8 *to, const ks_u8 *from, ks_size offset)
{
    to[offset] = from[offset];
    return (signed char)to[offset] > 0;
}

/* Copies up to 3 bytes, and says whether all are plain. */
KS_INLINE int ks_copy_few(ks_u8 *to, const ks_u8 *from, ks_size size)
{
    return !size || (ks_copy_byte(to, from, 0) & ks_copy_byte(to, from, size / 2) &
                     ks_copy_byte(to, from, size - 1));
}

KS_INLINE unsigned ks_copy_quarter(ks_u8 *to, const ks_u8 *from, ks_size offset)
{
    unsigned bytes;
    __builtin_memcpy(&bytes, from + offset, 4);
    __builtin_memcpy(to + offset, &bytes, 4);
    return bytes;
}

/* Copies from 4 to 16 bytes as four blocks that overlap. Returns a bit for each that is not plain.
 */
KS_INLINE ks_u64 ks_copy_quarters(ks_u8 *to, const ks_u8 *from, ks_size size)
{
    typedef unsigned quarters __attribute__((vector_size(16)));
    ks_size last = size - 4, step = size >> 3 << 2;
    ks_u64 odd =
        0xffff ^ ks_plain_bytes((ks_vector)(quarters){
                     ks_copy_quarter(to, from, 0), ks_copy_quarter(to, from, step),
                     ks_copy_quarter(to, from, last - step), ks_copy_quarter(to, from, last)});
    if (KS_LIKELY(!odd))
        return 0;
    return (odd & 15) | (odd >> 4 & 15) << step | (odd >> 8 & 15) << (last - step) |
           odd >> 12 << last;
}

/* Are the bytes that `odd` marks, at least one of up to 32, all in characters of two bytes? */
KS_INLINE int ks_are_pairs(const ks_u8 *text, ks_size size, ks_u64 odd)
{
    odd &= ~(~0UL << size);
    do {
        ks_size i = (ks_size)__builtin_ctzl(odd);
        if (!KS_LIKELY(i + 1 < size && text[i] >= 0xc2 && text[i] < 0xe0 &&
                       (text[i + 1] & 0xc0) == 0x80))
            return 0;
        odd &= ~(3UL << i);
    } while (!KS_LIKELY(!odd));
    return 1;
}

#endif
