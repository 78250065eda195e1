/* Reading one character of UTF-8. Whole strings are the business of runtime/codecs/utf8.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

static inline bool ks_utf8_continues(ks_u8 byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The size of the well-formed character at `at`, which is before `end`; 0 when there is none. */
static inline size_t ks_utf8_character(const ks_u8 *at, const ks_u8 *end)
{
    ks_u8 lead = *at;
    if (lead < 0x80)
        return 1;

    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc2 || lead > 0xf4 || (size_t)(end - at) < size)
        return 0;

    /* The second byte rules out overlong forms, surrogates and what lies past U+10FFFF. */
    ks_u8 least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    ks_u8 most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < least || at[1] > most)
        return 0;
    for (size_t i = 2; i < size; i++)
        if (!ks_utf8_continues(at[i]))
            return 0;
    return size;
}

/* The character of `size` bytes, as ks_utf8_character measured it. */
static inline uint32_t ks_utf8_decode(const ks_u8 *at, size_t size)
{
    uint32_t code_point = size == 1 ? at[0] : at[0] & (0x7fU >> size);

    for (size_t i = 1; i < size; i++)
        code_point = code_point << 6 | (at[i] & 0x3f);
    return code_point;
}
