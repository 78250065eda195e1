/* Days to dates and back, and printing them. */
#include "runtime/codecs/calendar.h"

#include <string.h>

#include "runtime/codecs/number.h"

/* Counting years from March puts the leap day last, and the calendar repeats every 400 years. */
enum {
    ERA_DAYS = 146097,
    MARCH_0_TO_1970 = 719468
};

static int64_t days_before_year(int64_t year_of_era)
{
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100;
}

static int days_before_month(int from_march)
{
    return (153 * from_march + 2) / 5;
}

int64_t ks_days_from_civil(struct ks_civil date)
{
    int64_t year = date.year - (date.month < 3);

    return ks_floor_div(year, 400) * ERA_DAYS + days_before_year(ks_floor_mod(year, 400)) +
           days_before_month((date.month + 9) % 12) + date.day - 1 - MARCH_0_TO_1970;
}

struct ks_civil ks_civil_from_days(int64_t days)
{
    int64_t shifted = ks_floor_mod(days, ERA_DAYS) + MARCH_0_TO_1970;
    int64_t era = ks_floor_div(days, ERA_DAYS) + shifted / ERA_DAYS;
    int64_t day = shifted % ERA_DAYS;
    int64_t year = (day - day / 1460 + day / 36524 - day / (ERA_DAYS - 1)) / 365;
    int day_of_year = (int)(day - days_before_year(year));
    int from_march = (5 * day_of_year + 2) / 153;

    return (struct ks_civil){
        .year = era * 400 + year + (from_march >= 10),
        .month = (from_march + 2) % 12 + 1,
        .day = day_of_year - days_before_month(from_march) + 1,
    };
}

int ks_days_in_month(int64_t year, int month)
{
    static const char days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return days[month - 1] + (month == 2 && is_leap);
}

static size_t print_infinity(char *out, int64_t ticks)
{
    const char *name = ticks < 0 ? "-infinity" : "infinity";
    return (size_t)((char *)mempcpy(out, name, strlen(name)) - out);
}

static char *print_part(char *out, char separator, int64_t number)
{
    *out++ = separator;
    return out + ks_print_padded(out, (uint64_t)number, 2);
}

size_t ks_print_date(char *out, int64_t days)
{
    if (ks_is_infinite(days))
        return print_infinity(out, days);

    struct ks_civil date = ks_civil_from_days(days);
    char *at = out;
    if (date.year < 0 || date.year > 9999)
        *at++ = date.year < 0 ? '-' : '+';
    at += ks_print_padded(at, (uint64_t)(date.year < 0 ? -date.year : date.year), 4);
    at = print_part(at, '-', date.month);
    return (size_t)(print_part(at, '-', date.day) - out);
}

size_t ks_print_time(char *out, int64_t ticks, enum ks_unit unit)
{
    uint64_t size = ticks < 0 ? -(uint64_t)ticks : (uint64_t)ticks;
    uint64_t seconds = size / unit, nanos = size % unit * (KS_NANOS / unit);
    char *at = out;

    if (ticks < 0)
        *at++ = '-';
    at += ks_print_padded(at, seconds / 3600, 2);
    at = print_part(at, ':', (int64_t)(seconds / 60 % 60));
    at = print_part(at, ':', (int64_t)(seconds % 60));
    if (nanos) {
        *at++ = '.';
        at += ks_print_padded(at, nanos, 9);
        while (at[-1] == '0')
            at--;
    }
    return (size_t)(at - out);
}

size_t ks_print_zoned_time(char *out, int64_t ticks, enum ks_unit unit, int64_t offset)
{
    size_t size = ks_print_time(out, ticks, unit);
    out[size++] = offset < 0 ? '-' : '+';
    size += ks_print_time(out + size, offset < 0 ? -offset : offset, KS_SECONDS);
    return offset % 60 ? size : size - (sizeof ":00" - 1);
}

size_t ks_print_timestamp(char *out, int64_t ticks, enum ks_unit unit)
{
    if (ks_is_infinite(ticks))
        return print_infinity(out, ticks);

    int64_t day = KS_DAY_SECONDS * unit;
    size_t size = ks_print_date(out, ks_floor_div(ticks, day));
    out[size++] = 'T';
    return size + ks_print_time(out + size, ks_floor_mod(ticks, day), unit);
}

size_t ks_print_marked_timestamp(char *out, const struct ks_value *at, enum ks_unit unit)
{
    size_t size = ks_print_timestamp(out, at->i, unit);
    if (!at->scale && !ks_is_infinite(at->i))
        out[size++] = 'Z';
    return size;
}

const char *ks_change_unit(int64_t ticks, enum ks_unit from, enum ks_unit to, int64_t *out)
{
    if (from == to || ks_is_infinite(ticks)) {
        *out = ticks;
        return NULL;
    }
    if (from < to)
        return __builtin_mul_overflow(ticks, (int64_t)(to / from), out) ? "is out of range" : NULL;

    int64_t factor = from / to;
    *out = ticks / factor;
    return ticks % factor ? ks_finer_than(to) : NULL;
}

const char *ks_finer_than(enum ks_unit unit)
{
    return unit == KS_SECONDS  ? "has a fraction of a second, which would be lost"
           : unit == KS_MILLIS ? "has digits past milliseconds, which would be lost"
           : unit == KS_MICROS ? "has digits past microseconds, which would be lost"
                               : "has digits past nanoseconds, which would be lost";
}

int ks_refuse_date(struct ks_record *rec, int64_t days, const char *why)
{
    char text[KS_TIME_TEXT];
    return ks_refuse(rec, "%.*s %s", (int)ks_print_date(text, days), text, why);
}

int ks_refuse_time(struct ks_record *rec, int64_t ticks, enum ks_unit unit, const char *why)
{
    char text[KS_TIME_TEXT];
    return ks_refuse(rec, "%.*s %s", (int)ks_print_time(text, ticks, unit), text, why);
}

int ks_refuse_timestamp(struct ks_record *rec, int64_t ticks, enum ks_unit unit, const char *why)
{
    char text[KS_TIME_TEXT];
    return ks_refuse(rec, "%.*s %s", (int)ks_print_timestamp(text, ticks, unit), text, why);
}
