/* Finds where the strings of a JSON text end, and checks all that they hold, 64 bytes at a time.
 * What lies between the strings is left to the reader.
 *
 * A program takes the best indexer that its processor can run, and without one reads records the
 * plain way. To add one, write the few functions that json_index_pass.h asks for
 * in a file like json_index_avx2.c, and list it here. One for SSE2 was slower than the
 * plain way. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

enum {
    KS_JSON_BLOCK = 64,
    KS_JSON_MOST_STRINGS = 4096,
};

struct ks_json_index {
    const ks_u8 *first_escape; /* or the text's end */

    /* The offset of each string's closing quote. One block may be written past the limit. */
    uint32_t ends[KS_JSON_MOST_STRINGS + KS_JSON_BLOCK / 2];
};

/* Takes from KS_JSON_BLOCK to UINT32_MAX bytes, and reads no others. It returns true only if they
 * are UTF-8, every string is well-formed, and all control characters outside the strings are white
 * space. It also declines a text with too many strings. */
typedef bool ks_json_indexer(const ks_u8 *text, size_t size, struct ks_json_index *index);

ks_json_indexer ks_json_index_avx2, ks_json_index_neon;

/* The indexers that this processor can run, from the fastest at rank 0. NULL after the last. */
static inline ks_json_indexer *ks_json_indexer_at(int rank)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul") && rank-- == 0)
        return ks_json_index_avx2;
#elif defined __aarch64__
    if (rank-- == 0)
        return ks_json_index_neon;
#endif
    (void)rank;
    return NULL;
}
