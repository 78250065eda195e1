/* The order of strings and bytes: the compiler sorts sets in it, and the runtime searches them. */
#pragma once

#include <string.h>

#include "runtime/abi/record.h"

static inline int ks_bytes_order(const struct ks_value *a, const struct ks_value *b)
{
    ks_size shared = a->size < b->size ? a->size : b->size;
    int difference = shared ? memcmp(a->p, b->p, shared) : 0;

    return difference ? difference : (a->size > b->size) - (a->size < b->size);
}
