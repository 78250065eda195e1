/* Sorts by a number, in linear time, where qsort would keep a server waiting. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ks_ranked {
    uint64_t rank;
    uint32_t index, note; /* the caller's */
};

/* Items of equal rank keep their order. */
void ks_sort_by_rank(struct ks_ranked *items, size_t count);
