/* The indexer for any x86-64 processor. */
#include "runtime/codecs/json_index.h"

#ifdef __x86_64__
#include <emmintrin.h>

#define VECTOR_CODE static inline __attribute__((always_inline))

struct block {
    __m128i a, b, c, d;
};

VECTOR_CODE struct block load(const ks_u8 *at)
{
    const __m128i *parts = (const __m128i *)at;
    return (struct block){_mm_loadu_si128(parts), _mm_loadu_si128(parts + 1),
                          _mm_loadu_si128(parts + 2), _mm_loadu_si128(parts + 3)};
}

VECTOR_CODE uint64_t mask_of(__m128i a, __m128i b, __m128i c, __m128i d)
{
    return (uint64_t)_mm_movemask_epi8(a) | (uint64_t)_mm_movemask_epi8(b) << 16 |
           (uint64_t)_mm_movemask_epi8(c) << 32 | (uint64_t)_mm_movemask_epi8(d) << 48;
}

VECTOR_CODE uint64_t equal(struct block block, ks_u8 byte)
{
    __m128i all = _mm_set1_epi8((char)byte);
    return mask_of(_mm_cmpeq_epi8(block.a, all), _mm_cmpeq_epi8(block.b, all),
                   _mm_cmpeq_epi8(block.c, all), _mm_cmpeq_epi8(block.d, all));
}

VECTOR_CODE uint64_t less(struct block block, ks_u8 byte)
{
    __m128i all = _mm_set1_epi8((char)byte);
    return mask_of(_mm_cmplt_epi8(block.a, all), _mm_cmplt_epi8(block.b, all),
                   _mm_cmplt_epi8(block.c, all), _mm_cmplt_epi8(block.d, all));
}

VECTOR_CODE __m128i unusual(__m128i bytes)
{
    return _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
}

VECTOR_CODE bool is_plain(struct block block)
{
    return !_mm_movemask_epi8(unusual(block.a) | unusual(block.b) | unusual(block.c) |
                              unusual(block.d));
}

VECTOR_CODE uint64_t running_parity(uint64_t mask)
{
#pragma GCC unroll 6
    for (int reach = 1; reach < KS_JSON_BLOCK; reach *= 2)
        mask ^= mask << reach;
    return mask;
}

VECTOR_CODE unsigned lowest(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask | UINT64_C(1) << 63);
}

/* Sums neighbours into pairs, fours and bytes. The built-in would be a call here. */
VECTOR_CODE unsigned count(uint64_t mask)
{
    const uint64_t ones = 0x0101010101010101;
    mask -= mask >> 1 & ones * 0x55;
    mask = (mask & ones * 0x33) + (mask >> 2 & ones * 0x33);
    return (unsigned)(((mask + (mask >> 4)) & ones * 0x0f) * ones >> 56);
}

#include "runtime/codecs/json_index_pass.h"

bool ks_json_index_sse2(const ks_u8 *text, size_t size, struct ks_json_index *index)
{
    return index_strings(text, size, index);
}
#endif
