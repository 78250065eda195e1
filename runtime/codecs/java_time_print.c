/* Prints a timestamp by a layout. */
#include "runtime/codecs/java_time.h"

#include <string.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/number.h"

const char *const ks_month_names[12] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December",
};

const char *const ks_weekday_names[7] = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
};

struct moment {
    struct ks_civil date;
    int64_t days, second, nanos; /* since 1970, of the day, of the second */
};

int ks_weekday(int64_t days)
{
    return (int)ks_floor_mod(days + 4, 7);
}

static int64_t day_of_year(int64_t days)
{
    return days - ks_days_from_civil((struct ks_civil){ks_civil_from_days(days).year, 1, 1}) + 1;
}

static int64_t year_of_era(int64_t year)
{
    return year > 0 ? year : 1 - year;
}

static int64_t number_of(const struct moment *m, int letter)
{
    int64_t hour = m->second / 3600;
    int weekday = ks_weekday(m->days);
    int64_t saturday = m->days + 6 - weekday; /* a week belongs to the year that it ends in */
    switch (letter) {
    case 'y':
        return year_of_era(m->date.year);
    case 'Y':
        return year_of_era(ks_civil_from_days(saturday).year);
    case 'w':
        return (day_of_year(saturday) + 6) / 7;
    case 'W':
        return (m->date.day + 6 - weekday + 6) / 7;
    case 'D':
        return day_of_year(m->days);
    case 'd':
        return m->date.day;
    case 'F':
        return (m->date.day + 6) / 7;
    case 'u':
        return weekday ? weekday : 7;
    case 'H':
        return hour;
    case 'k':
        return hour ? hour : 24;
    case 'K':
        return hour % 12;
    case 'h':
        return (hour + 11) % 12 + 1;
    case 'm':
        return m->second / 60 % 60;
    case 's':
        return m->second % 60;
    default:
        return m->date.month;
    }
}

/* NULL for a field that is a number. */
static const char *word_of(const struct moment *m, int letter, int count)
{
    switch (letter) {
    case '%':
        return "%";
    case 'G':
        return m->date.year > 0 ? "AD" : "BC";
    case 'M':
    case 'L':
        return count >= 3 ? ks_month_names[m->date.month - 1] : NULL;
    case 'E':
        return ks_weekday_names[ks_weekday(m->days)];
    case 'a':
        return m->second < KS_DAY_SECONDS / 2 ? "AM" : "PM";
    case 'z':
        return count >= 4 ? "Coordinated Universal Time" : "UTC";
    case 'Z':
        return "+0000";
    case 'X':
        return "Z";
    default:
        return NULL;
    }
}

static size_t print_field(char *out, const struct moment *m, int letter, int count)
{
    const char *word = word_of(m, letter, count);
    if (word) {
        size_t size = strnlen(word, strchr("MLE", letter) && count < 4 ? 3 : KS_TIME_TEXT);
        memcpy(out, word, size);
        return size;
    }
    if (letter == 'S') {
        ks_print_padded(out, (uint64_t)m->nanos, 9);
        return count < 3 ? 3 : (size_t)count;
    }
    int64_t number = number_of(m, letter);
    if (count == 2 && (letter == 'y' || letter == 'Y'))
        number %= 100;
    return ks_print_padded(out, (uint64_t)number, count);
}

size_t ks_java_time_print(char *out, struct ks_cursor layout, int64_t ticks, enum ks_unit unit)
{
    int64_t seconds = ks_floor_div(ticks, unit);
    struct moment m = {.days = ks_floor_div(seconds, KS_DAY_SECONDS),
                       .second = ks_floor_mod(seconds, KS_DAY_SECONDS),
                       .nanos = ks_floor_mod(ticks, unit) * (KS_NANOS / unit)};
    m.date = ks_civil_from_days(m.days);

    size_t size = 0;
    while (layout.at < layout.end) {
        if (*layout.at == '%') {
            size += print_field(out + size, &m, layout.at[2], layout.at[1] - '0');
            layout.at += KS_JAVA_TIME_FIELD_SIZE;
        } else {
            out[size++] = (char)*layout.at++;
        }
    }
    return size;
}
