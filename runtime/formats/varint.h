/* Base-128 integers, as Avro and Protobuf both write them. */
#pragma once

#include <stdint.h>

#include "runtime/abi/fast.h"
#include "runtime/base/buffer.h"

enum {
    KS_VARINT_MAX = 10
};

/* Returns the byte after it; NULL when it is cut short by `end` or has more than 64 bits. */
__attribute__((always_inline)) static inline const ks_u8 *ks_varint(const ks_u8 *at,
                                                                    const ks_u8 *end, uint64_t *out)
{
    uint64_t number = 0;
    if (at < end && *at < 0x80) {
        *out = *at;
        return at + 1;
    }

    const ks_u8 *after = end - at >= 8 ? ks_short_varint(at, out) : NULL;
    if (after)
        return after;
    for (int shift = 0; at < end && shift < 64; shift += 7) {
        uint64_t byte = *at++;
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            *out = number;
            return shift < 63 || byte < 2 ? at : NULL;
        }
    }
    return NULL;
}

static inline int64_t ks_unzigzag(uint64_t number)
{
    return (int64_t)((number >> 1) ^ -(number & 1));
}

static inline uint64_t ks_zigzag(int64_t number)
{
    return ((uint64_t)number << 1) ^ (uint64_t)(number >> 63);
}

static inline void ks_put_varint(struct ks_buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        ks_putc(out, (int)(number & 0x7f) | 0x80);
    ks_putc(out, (int)number);
}
