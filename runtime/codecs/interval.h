/* Spans of time, as months, days and microseconds, which do not convert into each other. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

struct ks_interval {
    int64_t months, days, micros;
};

/* Takes the whole text, and returns NULL or the end of a sentence about it. Each part has its own
 * sign, and a fraction has to come out as whole months, or as days and whole microseconds.
 *
 *   ISO 8601      P1Y2M3W4DT5H-6M7.8S
 *   in words      1 year 2 mons -3 days 04:05:06.7, @ 1.5 hours ago, 90s */
const char *ks_parse_interval(const void *text, size_t size, struct ks_interval *out);

/* Appends it in ISO 8601, without the parts that are 0. */
void ks_print_interval(struct ks_buffer *out, const struct ks_interval *interval);
