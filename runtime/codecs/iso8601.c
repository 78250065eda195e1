/* Reads dates, times and timestamps. */
#include "runtime/codecs/calendar.h"

#include <string.h>
#include <strings.h>

#include "runtime/codecs/numeral.h"

static const char not_a_date[] = "is not a date such as 2020-03-27";
static const char not_a_time[] = "is not a time such as 23:53:37.91";
static const char not_a_timestamp[] = "is not a timestamp such as 2020-03-27T23:53:37.91Z";

/* A mistake in the form makes a function return false; one in the value also sets `why`. */
struct reader {
    const char *at, *end;
    const char *why;
    bool is_local; /* it has read a timestamp without an offset */
};

static bool fail(struct reader *in, const char *why)
{
    in->why = why;
    return false;
}

static bool take(struct reader *in, char wanted)
{
    bool found = in->at < in->end && *in->at == wanted;
    in->at += found;
    return found;
}

static bool take_word(struct reader *in, const char *word)
{
    size_t size = strlen(word);
    bool found = (size_t)(in->end - in->at) >= size && strncasecmp(in->at, word, size) == 0;
    in->at += found ? size : 0;
    return found;
}

static bool sees_digit(const struct reader *in)
{
    return in->at < in->end && ks_is_digit(*in->at);
}

static inline bool take_number(struct reader *in, int least, int most, int64_t *out)
{
    struct reader rest = *in; /* in registers: a char could be any of the caller's bytes */
    int64_t number = 0;
    int count = 0;

    if (rest.end - rest.at < least)
        return false;
#pragma GCC unroll 4
    for (; count < least; count++) {
        if (!ks_is_digit(*rest.at))
            return false;
        number = number * 10 + (*rest.at++ - '0');
    }
    for (; count < most && sees_digit(&rest); count++)
        number = number * 10 + (*rest.at++ - '0');
    in->at = rest.at;
    *out = number;
    return true;
}

/* 0 when there is none. */
static int take_sign(struct reader *in)
{
    return take(in, '-') ? -1 : take(in, '+');
}

static bool take_infinity(struct reader *in, int64_t *out)
{
    struct reader rest = *in;
    int sign = take_sign(&rest);

    if (sees_digit(&rest) || !take_word(&rest, "infinity"))
        return false;
    *out = sign < 0 ? -KS_INFINITY : KS_INFINITY;
    *in = rest;
    return true;
}

static bool take_date(struct reader *in, int64_t *days)
{
    int64_t year, month, day;
    int sign = take_sign(in);

    if (!take_number(in, 4, 12, &year) || !take(in, '-') || !take_number(in, 2, 2, &month) ||
        !take(in, '-') || !take_number(in, 2, 2, &day))
        return false;
    if (sign < 0)
        year = -year;
    if (month < 1 || month > 12)
        return fail(in, "has no such month");
    if (day < 1 || day > ks_days_in_month(year, (int)month))
        return fail(in, "has no such day");
    *days = ks_days_from_civil((struct ks_civil){year, (int)month, (int)day});
    return true;
}

static bool take_fraction(struct reader *in, enum ks_unit unit, int64_t *ticks)
{
    if (!sees_digit(in))
        return false;
    for (int64_t worth = unit / 10; sees_digit(in); worth /= 10, in->at++) {
        if (!worth && *in->at != '0')
            return fail(in, ks_finer_than(unit));
        *ticks += worth * (*in->at - '0');
    }
    return true;
}

static bool take_time(struct reader *in, enum ks_unit unit, int64_t *ticks)
{
    int64_t hour, minute, second = 0;

    *ticks = 0;
    if (!take_number(in, 2, 2, &hour) || !take(in, ':') || !take_number(in, 2, 2, &minute))
        return false;
    if (take(in, ':')) {
        if (!take_number(in, 2, 2, &second))
            return false;
        if ((take(in, '.') || take(in, ',')) && !take_fraction(in, unit, ticks))
            return false;
    }
    *ticks += (hour * 3600 + minute * 60 + second) * unit;
    if (minute > 59 || second > 59 || *ticks > KS_DAY_SECONDS * unit)
        return fail(in, "has no such time of day");
    return true;
}

/* Java prints the region after the offset, which alone decides the instant. */
static bool skip_region(struct reader *in)
{
    if (!take(in, '['))
        return true;
    const char *close = memchr(in->at, ']', (size_t)(in->end - in->at));
    if (close)
        in->at = close + 1;
    return close;
}

static bool take_offset(struct reader *in, int64_t *seconds)
{
    int64_t hour, minute = 0, second = 0;

    *seconds = 0;
    in->is_local = in->at == in->end;
    if (in->is_local)
        return true;
    take(in, ' ');
    if (take(in, 'Z') || take(in, 'z') || take_word(in, "UTC") || take_word(in, "GMT"))
        return skip_region(in);

    int sign = take_sign(in);
    if (!sign || !take_number(in, 2, 2, &hour))
        return false;
    if ((take(in, ':') || sees_digit(in)) && !take_number(in, 2, 2, &minute))
        return false;
    if (take(in, ':') && !take_number(in, 2, 2, &second))
        return false;
    if (hour > 23 || minute > 59 || second > 59)
        return fail(in, "has no such offset from UTC");
    *seconds = sign * (hour * 3600 + minute * 60 + second);
    return skip_region(in);
}

static bool take_timestamp(struct reader *in, enum ks_unit unit, int64_t *ticks)
{
    int64_t days, time = 0, offset = 0;

    in->is_local = true;
    if (!take_date(in, &days))
        return false;
    if ((take(in, 'T') || take(in, 't') || take(in, ' ')) &&
        !(take_time(in, unit, &time) && take_offset(in, &offset)))
        return false;

    __int128 sum = ((__int128)days * KS_DAY_SECONDS - offset) * (int64_t)unit + time;
    *ticks = (int64_t)sum;
    return (sum > -KS_INFINITY && sum < KS_INFINITY) || fail(in, "is out of range");
}

static struct reader reader_of(const char *text, size_t size, const char *why)
{
    if (!size)
        text = why;
    return (struct reader){text, text + size, why, false};
}

static const char *outcome(const struct reader *in, bool taken)
{
    return taken && in->at == in->end ? NULL : in->why;
}

const char *ks_parse_date(const void *text, size_t size, int64_t *days)
{
    struct reader in = reader_of(text, size, not_a_date);
    return outcome(&in, take_infinity(&in, days) || take_date(&in, days));
}

const char *ks_parse_time(const void *text, size_t size, enum ks_unit unit, int64_t *ticks)
{
    struct reader in = reader_of(text, size, not_a_time);
    return outcome(&in, take_time(&in, unit, ticks));
}

/* As one function, it keeps the reader in registers. */
__attribute__((flatten)) const char *
ks_parse_marked_timestamp(const void *text, size_t size, enum ks_unit unit, struct ks_value *out)
{
    struct reader in = reader_of(text, size, not_a_timestamp);
    bool taken = take_infinity(&in, &out->i) || take_timestamp(&in, unit, &out->i);
    out->scale = in.is_local;
    return outcome(&in, taken);
}

const char *ks_parse_timestamp(const void *text, size_t size, enum ks_unit unit, int64_t *ticks)
{
    struct ks_value at = {0};
    const char *why = ks_parse_marked_timestamp(text, size, unit, &at);
    *ticks = at.i;
    return why;
}

const char *ks_parse_zoned_time(const void *text, size_t size, enum ks_unit unit, int64_t *ticks,
                                int64_t *offset)
{
    struct reader in = reader_of(text, size, "is not a time such as 23:53:37.91+02:00");
    bool taken = take_time(&in, unit, ticks) && take_offset(&in, offset);
    if (in.is_local)
        *offset = KS_NO_OFFSET;
    return outcome(&in, taken);
}
