/* The indexer for arm64, where every processor has NEON. */
#include "runtime/codecs/json_index.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define VECTOR_CODE static inline __attribute__((always_inline))

struct block {
    int8x16_t parts[4];
};

VECTOR_CODE struct block load(const ks_u8 *at)
{
    const int8_t *bytes = (const int8_t *)at;
    return (struct block){
        {vld1q_s8(bytes), vld1q_s8(bytes + 16), vld1q_s8(bytes + 32), vld1q_s8(bytes + 48)}};
}

/* Each lane keeps the bit of its place, and three rounds of adding neighbours gather them. */
VECTOR_CODE uint64_t mask_of(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d)
{
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sums =
        vpaddq_u8(vpaddq_u8(a & places, b & places), vpaddq_u8(c & places, d & places));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

VECTOR_CODE uint64_t equal(struct block block, ks_u8 byte)
{
    int8x16_t all = vdupq_n_s8((int8_t)byte), *parts = block.parts;
    return mask_of(vceqq_s8(parts[0], all), vceqq_s8(parts[1], all), vceqq_s8(parts[2], all),
                   vceqq_s8(parts[3], all));
}

VECTOR_CODE uint64_t less(struct block block, ks_u8 byte)
{
    int8x16_t all = vdupq_n_s8((int8_t)byte), *parts = block.parts;
    return mask_of(vcltq_s8(parts[0], all), vcltq_s8(parts[1], all), vcltq_s8(parts[2], all),
                   vcltq_s8(parts[3], all));
}

VECTOR_CODE bool is_plain(struct block block)
{
    int8x16_t backslash = vdupq_n_s8('\\'), *parts = block.parts;
    int8x16_t least = vminq_s8(vminq_s8(parts[0], parts[1]), vminq_s8(parts[2], parts[3]));
    return !vmaxvq_u8(vcltq_s8(least, vdupq_n_s8(' ')) | vceqq_s8(parts[0], backslash) |
                      vceqq_s8(parts[1], backslash) | vceqq_s8(parts[2], backslash) |
                      vceqq_s8(parts[3], backslash));
}

/* Multiplying without carries is optional there, and a shift comes free with each xor. */
VECTOR_CODE uint64_t running_parity(uint64_t mask)
{
#pragma GCC unroll 6
    for (int distance = 1; distance < 64; distance *= 2)
        mask ^= mask << distance;
    return mask;
}

VECTOR_CODE unsigned lowest(uint64_t mask)
{
    return mask ? (unsigned)__builtin_ctzll(mask) : 64;
}

VECTOR_CODE unsigned count(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

#include "runtime/codecs/json_index_pass.h"

bool ks_json_index_neon(const ks_u8 *text, size_t size, struct ks_json_index *index)
{
    return index_strings(text, size, index);
}
#endif
