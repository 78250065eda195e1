/* Moving dates and timestamps, and taking them apart. */
#include "runtime/abi/sql.h"

#include "runtime/base/clock.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/functions/result.h"

int ks_now(struct ks_record *rec, struct ks_value *out)
{
    (void)rec;
    return ks_give_integer(out, ks_wall_nanos() / 1000);
}

static int give_ticks(struct ks_record *rec, struct ks_value *out, __int128 ticks)
{
    if (ticks <= -KS_INFINITY || ticks >= KS_INFINITY)
        return ks_refuse(rec, "the result is out of range");
    return ks_give_integer(out, (ks_i64)ticks);
}

static int check_finite(struct ks_record *rec, const struct ks_value *value)
{
    return !ks_is_infinite(value->i) ||
           ks_refuse(rec, "an infinite date or timestamp has no number");
}

int ks_date_move(KS_BINARY, int symbol)
{
    if (ks_is_infinite(a->i))
        return ks_give_integer(out, a->i);
    return give_ticks(rec, out, symbol == '+' ? (__int128)a->i + b->i : (__int128)a->i - b->i);
}

int ks_date_difference(KS_BINARY)
{
    return check_finite(rec, a) && check_finite(rec, b) &&
           give_ticks(rec, out, (__int128)a->i - b->i);
}

/* A day that the month lacks becomes its last. */
static int64_t add_months(int64_t days, int64_t months)
{
    struct ks_civil date = ks_civil_from_days(days);

    months += date.month - 1;
    date.year += ks_floor_div(months, 12);
    date.month = (int)ks_floor_mod(months, 12) + 1;
    int last = ks_days_in_month(date.year, date.month);
    if (date.day > last)
        date.day = last;
    return ks_days_from_civil(date);
}

int ks_timestamp_move(KS_TERNARY, enum ks_unit unit)
{
    int64_t day = KS_DAY_SECONDS * unit;

    out->scale = a->scale;
    if (ks_is_infinite(a->i))
        return ks_give_integer(out, a->i);
    __int128 days = add_months(ks_floor_div(a->i, day), b->i);
    return give_ticks(rec, out,
                      days * day + ks_floor_mod(a->i, day) +
                          (__int128)c->i * (int64_t)unit / KS_MICROS);
}

/* 0 for Monday; 1970 began on a Thursday. */
static int64_t weekday(int64_t days)
{
    return ks_floor_mod(days + 3, 7);
}

static int64_t first_day_of(int64_t days, enum ks_part part)
{
    struct ks_civil date = ks_civil_from_days(days);

    if (part == KS_WEEK)
        return days - weekday(days);
    if (part != KS_MONTH)
        date.month = part == KS_YEAR ? 1 : date.month - (date.month - 1) % 3;
    date.day = 1;
    return ks_days_from_civil(date);
}

/* Of the parts from a day down; 0 for one that is finer than the unit. */
static int64_t ticks_in(enum ks_part part, enum ks_unit unit)
{
    static const int64_t nanos[] = {
        [KS_DAY] = KS_DAY_SECONDS * KS_NANOS, [KS_HOUR] = 3600L * KS_NANOS,
        [KS_MINUTE] = 60L * KS_NANOS,         [KS_SECOND] = KS_NANOS,
        [KS_MILLISECOND] = 1000000,           [KS_MICROSECOND] = 1000,
    };
    return nanos[part] / (KS_NANOS / unit);
}

int ks_timestamp_trunc(KS_UNARY, enum ks_unit unit, enum ks_part part)
{
    int64_t step = ticks_in(part < KS_DAY ? KS_DAY : part, unit);

    out->scale = a->scale;
    if (!step || ks_is_infinite(a->i))
        return ks_give_integer(out, a->i);
    int64_t steps = ks_floor_div(a->i, step);
    return give_ticks(rec, out,
                      (__int128)(part < KS_DAY ? first_day_of(steps, part) : steps) * step);
}

static int64_t day_of_year(int64_t days)
{
    return days - first_day_of(days, KS_YEAR) + 1;
}

static int64_t part_of(int64_t seconds, enum ks_part part)
{
    int64_t days = ks_floor_div(seconds, KS_DAY_SECONDS),
            time = ks_floor_mod(seconds, KS_DAY_SECONDS);
    struct ks_civil date = ks_civil_from_days(days);

    switch (part) {
    case KS_YEAR:
        return date.year;
    case KS_QUARTER:
        return (date.month + 2) / 3;
    case KS_MONTH:
        return date.month;
    case KS_WEEK: /* which belongs to the year of its Thursday */
        return (day_of_year(days - weekday(days) + 3) + 6) / 7;
    case KS_DAY:
        return date.day;
    case KS_HOUR:
        return time / 3600;
    case KS_MINUTE:
        return time / 60 % 60;
    case KS_DOW:
        return (weekday(days) + 1) % 7;
    case KS_ISODOW:
        return weekday(days) + 1;
    case KS_DOY:
        return day_of_year(days);
    default:
        return time % 60;
    }
}

int ks_timestamp_part(KS_UNARY, enum ks_unit unit, enum ks_part part)
{
    out->i = part_of(ks_floor_div(a->i, unit), part);
    return check_finite(rec, a) &&
           (out->i == (int32_t)out->i || ks_refuse(rec, "the year is out of range"));
}

int ks_timestamp_fraction(KS_UNARY, enum ks_unit unit, enum ks_part part)
{
    int64_t fine = unit == KS_NANOS ? KS_NANOS : KS_MICROS;
    int scale = (unit == KS_NANOS ? 9 : 6) - (part == KS_EPOCH ? 0 : 3 * (int)(part - KS_SECOND));
    __int128 ticks = part == KS_EPOCH ? a->i : ks_floor_mod(a->i, 60L * unit);
    struct ks_decimal number;

    ks_decimal_from_integer(ticks * (fine / unit), scale, &number);
    return check_finite(rec, a) && ks_decimal_store(rec, &number, out);
}

int ks_timestamp_epoch(KS_UNARY, enum ks_unit unit, enum ks_unit to)
{
    return check_finite(rec, a) && give_ticks(rec, out,
                                              to < unit ? ks_floor_div(a->i, unit / to)
                                                        : (__int128)a->i * (int64_t)(to / unit));
}
