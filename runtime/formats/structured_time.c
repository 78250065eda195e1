/* Debezium's Structured times: a struct with a member for each part of the calendar and the clock.
 * They can hold what no calendar has, such as MySQL's 0000-00-00. */
#include "runtime/abi/logical.h"

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/interval.h"
#include "runtime/functions/result.h"

#define NANOS_IN_MICRO (KS_NANOS / KS_MICROS)

static bool is_between(const struct ks_value *part, ks_i64 least, ks_i64 most)
{
    return part->i >= least && part->i <= most;
}

static bool is_word(const struct ks_value *text, const char *word)
{
    return text->size == strlen(word) && memcmp(text->p, word, text->size) == 0;
}

static int give_infinity(struct ks_record *rec, struct ks_value *out, KS_PART special)
{
    bool is_positive = is_word(special, "POSITIVE_INFINITY");
    out->i = is_positive ? KS_INFINITY : -KS_INFINITY;
    return is_positive || is_word(special, "NEGATIVE_INFINITY") ||
           ks_give_parsed(rec, special, "is no special value that kspec knows");
}

static int read_days(struct ks_record *rec, ks_i64 *days, KS_DATE_PARTS)
{
    if (year->null || month->null || day->null)
        return ks_refuse(rec, "the date lacks its year, month or day");
    if (!is_between(year, INT32_MIN, INT32_MAX) || !is_between(month, 1, 12) ||
        !is_between(day, 1, ks_days_in_month(year->i, (int)month->i)))
        return ks_refuse(rec, "the calendar has no day %04ld-%02ld-%02ld", year->i, month->i,
                         day->i);
    *days = ks_days_from_civil((struct ks_civil){year->i, (int)month->i, (int)day->i});
    return 1;
}

static int read_nanos(struct ks_record *rec, ks_i64 *ticks, KS_CLOCK_PARTS)
{
    if (hour->null || minute->null || second->null || nanos->null)
        return ks_refuse(rec, "the time lacks its hour, minute, second or nanos");
    if (is_between(hour, 0, 24) && is_between(minute, 0, 59) && is_between(second, 0, 59) &&
        is_between(nanos, 0, KS_NANOS - 1)) {
        *ticks = (hour->i * 3600 + minute->i * 60 + second->i) * KS_NANOS + nanos->i;
        if (*ticks <= KS_DAY_SECONDS * KS_NANOS)
            return 1;
    }
    return ks_refuse(rec, "%02ld:%02ld:%02ld.%09ld is not a time of day", hour->i, minute->i,
                     second->i, nanos->i);
}

static int check_offset(struct ks_record *rec, KS_PART offset)
{
    return (!offset->null && is_between(offset, 1 - KS_DAY_SECONDS, KS_DAY_SECONDS - 1)) ||
           ks_refuse(rec, "its offset from UTC is missing, or a day or more");
}

static int check_micros(struct ks_record *rec, ks_i64 nanos)
{
    return nanos % NANOS_IN_MICRO == 0 ||
           ks_refuse(rec, "its fraction, %ld nanoseconds, %s", nanos, ks_finer_than(KS_MICROS));
}

int ks_structured_date(KS_REFINE_PARTS, KS_DATE_PARTS, KS_PART special)
{
    return special->null ? read_days(rec, &out->i, year, month, day)
                         : give_infinity(rec, out, special);
}

int ks_structured_time(KS_REFINE_PARTS, KS_CLOCK_PARTS)
{
    return read_nanos(rec, &out->i, hour, minute, second, nanos);
}

int ks_structured_zoned_time(KS_REFINE_PARTS, KS_CLOCK_PARTS, KS_PART offset)
{
    char text[KS_TIME_TEXT];
    ks_i64 ticks = 0;

    return read_nanos(rec, &ticks, hour, minute, second, nanos) && check_offset(rec, offset) &&
           ks_give_copy(rec, out, text, ks_print_zoned_time(text, ticks, KS_NANOS, offset->i));
}

int ks_structured_zoned_timestamp(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS, KS_PART special,
                                  KS_PART offset)
{
    ks_i64 days = 0, ticks = 0;

    if (!special->null)
        return give_infinity(rec, out, special);
    if (!read_days(rec, &days, year, month, day) ||
        !read_nanos(rec, &ticks, hour, minute, second, nanos) || !check_micros(rec, nanos->i) ||
        !check_offset(rec, offset))
        return 0;

    __int128 sum =
        ((__int128)days * KS_DAY_SECONDS - offset->i) * KS_MICROS + ticks / NANOS_IN_MICRO;
    out->i = (ks_i64)sum;
    return (sum > -KS_INFINITY && sum < KS_INFINITY) ||
           ks_refuse_date(rec, days, "is out of range for a timestamp");
}

int ks_structured_timestamp(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS, KS_PART special)
{
    static const struct ks_value utc;
    return ks_structured_zoned_timestamp(rec, out, year, month, day, hour, minute, second, nanos,
                                         special, &utc);
}

static __int128 or_zero(const struct ks_value *part)
{
    return part->null ? 0 : part->i;
}

int ks_structured_duration(KS_REFINE_PARTS, KS_DATE_PARTS, KS_CLOCK_PARTS)
{
    __int128 months = or_zero(year) * 12 + or_zero(month);
    __int128 micros = (or_zero(hour) * 3600 + or_zero(minute) * 60 + or_zero(second)) * KS_MICROS +
                      or_zero(nanos) / NANOS_IN_MICRO;

    if (!check_micros(rec, (ks_i64)or_zero(nanos)))
        return 0;
    if (months != (ks_i64)months || micros != (ks_i64)micros)
        return ks_refuse(rec, "the duration is out of range");

    size_t mark = ks_text_mark(rec);
    ks_print_interval(&rec->text,
                      &(struct ks_interval){(ks_i64)months, (ks_i64)or_zero(day), (ks_i64)micros});
    return ks_give_text(rec, out, mark);
}
