/* Hashes and compares members' names. The compiler builds the tables that the runtime searches. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "runtime/abi/record.h"

/* A name's first and last eight bytes, which with its size tell apart all names of up to 16. */
struct ks_json_name {
    const ks_u8 *text;
    size_t size;
    uint64_t head, tail;
};

static inline uint64_t ks_json_load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* Bytes may be read up to `end`, which is quicker when it lies well past the name. */
static inline struct ks_json_name ks_json_name(const ks_u8 *text, size_t size, const ks_u8 *end)
{
    struct ks_json_name name = {text, size, 0, 0};
    if (size >= 8) {
        name.head = ks_json_load_word(text);
        name.tail = ks_json_load_word(text + size - 8);
    } else if (__builtin_expect(end - text >= 8, 1)) {
        name.head = ks_json_load_word(text) & ((UINT64_C(1) << 8 * size) - 1);
    } else {
        while (size--)
            name.head = name.head << 8 | text[size];
    }
    return name;
}

/* The search for a name starts at this bucket, once masked, and goes on to the first empty one. */
static inline unsigned ks_json_name_hash(struct ks_json_name name)
{
    uint64_t mixed = name.head * 3 + name.tail;
    return (unsigned)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 40);
}

/* `other` has the same size, and NULs after it up to eight bytes. */
static inline bool ks_json_name_equal(struct ks_json_name name, const char *other)
{
    return name.head == ks_json_load_word(other) &&
           (name.size <= 8 || name.tail == ks_json_load_word(other + name.size - 8)) &&
           (name.size <= 16 || memcmp(name.text, other, name.size) == 0);
}

/* The number of a name's bit in its object's filter. `first` is the byte after the
 * opening quote. */
static inline unsigned ks_json_name_place(ks_u8 first, size_t size)
{
    return (first + size * 5) % 64;
}

static inline uint64_t ks_json_name_bit(const ks_u8 *text, size_t size)
{
    return UINT64_C(1) << ks_json_name_place(size ? text[0] : '"', size);
}
