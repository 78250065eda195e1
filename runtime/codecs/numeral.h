/* The one grammar of numbers in text: [+-]digits[.digits][e[+-]digits], with digits on at least
 * one side of the point. Integers, floats and decimals are all read through it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ks_numeral {
    bool negative;
    const char *first, *last; /* the digits from the first that is not 0, the point among them */
    size_t count;             /* of those digits */
    uint64_t small;           /* their value, if there are at most KS_NUMERAL_SMALL */
    int64_t scale;            /* the number is the digits × 10^-scale */
};

enum {
    KS_NUMERAL_SMALL = 19
};

/* Reads the numeral that starts at `at`, and returns its end; NULL when there is none. */
const char *ks_numeral_scan(const char *at, const char *end, struct ks_numeral *out);

/* The same for one that has to fill the text. */
static inline bool ks_numeral_read(const void *text, size_t size, struct ks_numeral *out)
{
    return size &&
           ks_numeral_scan(text, (const char *)text + size, out) == (const char *)text + size;
}

static inline bool ks_is_digit(int character)
{
    return character >= '0' && character <= '9';
}
