/* The indexer for x86-64 processors from 2013 on. Only these functions use their instructions. */
#include "runtime/codecs/json_index.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt,tune=znver2")))
#define VECTOR_CODE TARGET static inline __attribute__((always_inline))

struct block {
    __m256i low, high;
};

VECTOR_CODE struct block load(const ks_u8 *at)
{
    return (struct block){_mm256_loadu_si256((const __m256i *)at),
                          _mm256_loadu_si256((const __m256i *)at + 1)};
}

VECTOR_CODE uint64_t mask_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

VECTOR_CODE uint64_t equal(struct block block, ks_u8 byte)
{
    __m256i all = _mm256_set1_epi8((char)byte);
    return mask_of(_mm256_cmpeq_epi8(block.low, all), _mm256_cmpeq_epi8(block.high, all));
}

VECTOR_CODE uint64_t less(struct block block, ks_u8 byte)
{
    __m256i all = _mm256_set1_epi8((char)byte);
    return mask_of(_mm256_cmpgt_epi8(all, block.low), _mm256_cmpgt_epi8(all, block.high));
}

VECTOR_CODE bool is_plain(struct block block)
{
    __m256i backslash = _mm256_set1_epi8('\\'), least = _mm256_min_epi8(block.low, block.high);
    return !_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(' '), least) |
                                 _mm256_cmpeq_epi8(block.low, backslash) |
                                 _mm256_cmpeq_epi8(block.high, backslash));
}

/* Multiplying by all ones, without carries, adds each bit to all above it. */
VECTOR_CODE uint64_t running_parity(uint64_t mask)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)mask), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

VECTOR_CODE unsigned lowest(uint64_t mask)
{
    return (unsigned)_tzcnt_u64(mask);
}

VECTOR_CODE unsigned count(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

#include "runtime/codecs/json_index_pass.h"

TARGET bool ks_json_index_avx2(const ks_u8 *text, size_t size, struct ks_json_index *index)
{
    return index_strings(text, size, index);
}
#endif
