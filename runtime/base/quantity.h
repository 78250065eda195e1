/* Flags, counts, durations and sizes, as a spec or a variable spells them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"

/* Of two with the same factor, the first is the one that is printed. */
struct ks_quantity_unit {
    const char *name;
    int64_t factor;
};

struct ks_quantity {
    const char *expected; /* for messages: "a duration with its unit, such as 250ms or 5s" */
    bool has_number;      /* otherwise the unit's name is all there is */
    const struct ks_quantity_unit *units;
};

extern const struct ks_quantity ks_flag, ks_count;
extern const struct ks_quantity ks_duration; /* in milliseconds */
extern const struct ks_quantity ks_byte_size;

/* Takes any letter case, spaces around the number, 20_000, and fractions that come out whole. A
 * number that is too large gives INT64_MAX, for a range check to refuse. */
bool ks_quantity_parse(const struct ks_quantity *quantity, const char *text, int64_t *value);

/* In the largest unit that keeps it whole. */
const char *ks_quantity_print(struct ks_arena *arena, const struct ks_quantity *quantity,
                              int64_t value);
