/* Base-128 integers, as Avro and Protobuf both write them. */
#pragma once

#include <stdint.h>
#include <string.h>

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

    /* Up to eight bytes at once, so that no branch depends on how many there are. */
    if (end - at >= 8) {
        memcpy(&number, at, sizeof number);
        uint64_t stops = ~number & 0x8080808080808080;
        if (stops) {
            number &= (stops ^ (stops - 1)) & 0x7f7f7f7f7f7f7f7f;
            number = (number & 0x007f007f007f007f) | (number & 0x7f007f007f007f00) >> 1;
            number = (number & 0x00003fff00003fff) | (number & 0x3fff00003fff0000) >> 2;
            *out = (number & 0x000000000fffffff) | (number & 0x0fffffff00000000) >> 4;
            return at + __builtin_ctzll(stops) / 8 + 1;
        }
        number = 0;
    }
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
