/* Hashes and compares members' names. The compiler builds the tables that the runtime searches. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "runtime/abi/record.h"

/* A name's first and last bytes, which with its size tell apart all names of up to 16. */
struct ks_json_name_ends {
    uint64_t head, tail;
};

static inline struct ks_json_name_ends ks_json_name_ends(const ks_u8 *name, size_t size)
{
    if (size >= 8) {
        uint64_t head, tail;
        memcpy(&head, name, 8);
        memcpy(&tail, name + size - 8, 8);
        return (struct ks_json_name_ends){head, tail};
    }
    if (size >= 4) {
        uint32_t head, tail;
        memcpy(&head, name, 4);
        memcpy(&tail, name + size - 4, 4);
        return (struct ks_json_name_ends){head, tail};
    }
    if (size == 0)
        return (struct ks_json_name_ends){0};
    return (struct ks_json_name_ends){name[0] | (unsigned)name[size / 2] << 8, name[size - 1]};
}

/* The search for a name starts at this bucket, once masked, and goes on to the first empty one. */
static inline unsigned ks_json_name_hash(const ks_u8 *name, size_t size)
{
    struct ks_json_name_ends ends = ks_json_name_ends(name, size);
    uint64_t mixed = ends.head * 31 + ends.tail + size;
    return (unsigned)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 40);
}

static inline bool ks_json_name_equal(const ks_u8 *a, const ks_u8 *b, size_t size)
{
    struct ks_json_name_ends x = ks_json_name_ends(a, size), y = ks_json_name_ends(b, size);
    return x.head == y.head && x.tail == y.tail && (size <= 16 || memcmp(a, b, size) == 0);
}
