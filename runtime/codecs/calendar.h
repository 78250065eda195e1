/* The proleptic Gregorian calendar, in UTC, and ISO 8601. Years are astronomical: 0 is 1 BC. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

#define KS_DAY_SECONDS 86400L

struct ks_civil {
    int64_t year;
    int month, day; /* from 1 */
};

/* Days since 1970; good for any that a 64-bit count of seconds reaches. */
int64_t ks_days_from_civil(struct ks_civil date);
struct ks_civil ks_civil_from_days(int64_t days);
int ks_days_in_month(int64_t year, int month);

/* For a positive divisor. */
static inline int64_t ks_floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static inline int64_t ks_floor_mod(int64_t a, int64_t b)
{
    return a % b + (a % b < 0 ? b : 0);
}

static inline bool ks_is_infinite(int64_t ticks)
{
    return ticks == KS_INFINITY || ticks == -KS_INFINITY;
}

/* Each takes the whole text, and returns NULL or the end of a sentence about it, such as "has no
 * such day". Digits finer than the unit have to be zeros.
 *
 *   date       2020-03-27, +12020-03-27, -0044-03-15, infinity, -infinity
 *   time       23:53, 23:53:37, 23:53:37.91, 24:00:00
 *   timestamp  a date, then perhaps T or a space, a time, and Z, UTC, +02, +0200 or +02:00,
 *              which a [Region/City] may follow. Without an offset it counts as UTC. */
const char *ks_parse_date(const void *text, size_t size, int64_t *days);
const char *ks_parse_time(const void *text, size_t size, enum ks_unit unit, int64_t *ticks);
const char *ks_parse_timestamp(const void *text, size_t size, enum ks_unit unit, int64_t *ticks);

/* The same, and sets `scale` to whether the timestamp had no offset, and so is a local time. */
const char *ks_parse_marked_timestamp(const void *text, size_t size, enum ks_unit unit,
                                      struct ks_value *out);

/* A time, then an offset as a timestamp has it: seconds east of UTC, or KS_NO_OFFSET. */
#define KS_NO_OFFSET KS_INFINITY
const char *ks_parse_zoned_time(const void *text, size_t size, enum ks_unit unit, int64_t *ticks,
                                int64_t *offset);

/* Room for any of these. */
#define KS_TIME_TEXT 56

/* As 2020-03-27T23:53:37.91, with no zone and no NUL. Each returns the size. */
size_t ks_print_date(char *out, int64_t days);
size_t ks_print_time(char *out, int64_t ticks, enum ks_unit unit);
size_t ks_print_timestamp(char *out, int64_t ticks, enum ks_unit unit);

/* The same with a Z after an instant: the reverse of ks_parse_marked_timestamp. */
size_t ks_print_marked_timestamp(char *out, const struct ks_value *at, enum ks_unit unit);

/* As 23:53:37.91+02:00. */
size_t ks_print_zoned_time(char *out, int64_t ticks, enum ks_unit unit, int64_t offset);

/* The same time or timestamp in another unit; infinities stay. */
const char *ks_change_unit(int64_t ticks, enum ks_unit from, enum ks_unit to, int64_t *out);

/* What to say of a value that the unit is too coarse for. */
const char *ks_finer_than(enum ks_unit unit);

/* Each refuses the record with the value, then `why`. */
__attribute__((cold)) int ks_refuse_date(struct ks_record *rec, int64_t days, const char *why);
__attribute__((cold)) int ks_refuse_time(struct ks_record *rec, int64_t ticks, enum ks_unit unit,
                                         const char *why);
__attribute__((cold)) int ks_refuse_timestamp(struct ks_record *rec, int64_t ticks,
                                              enum ks_unit unit, const char *why);
