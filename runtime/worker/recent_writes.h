/* The last writes to each row, by a hash of its key, in a bounded amount of memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KS_MAX_WRITERS = UINT16_MAX
};

/* Some 4,400 years, in milliseconds. */
#define KS_MAX_WRITE_TIME ((INT64_C(1) << 47) - 1)

struct ks_recent_write {
    uint64_t row;
    int64_t timestamp : 48;
    uint64_t writer : 16; /* the caller's number for who wrote it, and how; 0 in a free slot */
};

/* A hash table with linear probing, in which a row may have several entries. They lie between
 * ks_recent_first and the next free slot, which is where another goes. */
struct ks_recent_writes {
    struct ks_recent_write *slots;
    size_t count, capacity;
};

static inline struct ks_recent_write *ks_recent_first(const struct ks_recent_writes *writes,
                                                      uint64_t row)
{
    return &writes->slots[row & (writes->capacity - 1)];
}

static inline struct ks_recent_write *ks_recent_next(const struct ks_recent_writes *writes,
                                                     struct ks_recent_write *slot)
{
    return slot + 1 == writes->slots + writes->capacity ? writes->slots : slot + 1;
}

static inline size_t ks_recent_size(const struct ks_recent_writes *writes)
{
    return writes->capacity * sizeof *writes->slots;
}

/* Also true of one that is zeroed. */
static inline bool ks_recent_is_full(const struct ks_recent_writes *writes)
{
    return writes->count >= writes->capacity / 8 * 5;
}

/* `capacity` is a power of two. */
void ks_recent_grow(struct ks_recent_writes *writes, size_t capacity);

/* Drops about half of the writes, those with the oldest timestamps, and shows each to `forget`. */
void ks_recent_halve(struct ks_recent_writes *writes,
                     void (*forget)(void *context, const struct ks_recent_write *write),
                     void *context);
