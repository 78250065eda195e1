/* Reads a timestamp by a layout. */
#include "runtime/codecs/java_time.h"

#include <string.h>
#include <strings.h>

#include "runtime/base/arena.h"
#include "runtime/codecs/calendar.h"

#define MISMATCH "does not match the format"

enum {
    MAX_DIGITS = 9,
    CENTURY_PIVOT = 50, /* two digits are a year from 1950 to 2049 */
    NOT_GIVEN = -1,
};

enum part {
    YEAR,
    ERA,
    MONTH,
    DAY,
    DAY_OF_YEAR,
    WEEKDAY,
    HOUR,
    HALF_DAY,
    MINUTE,
    SECOND,
    NANOS,
    OFFSET,
    PART_COUNT,
};

/* The fields that are plain numbers. A value of `wrap` means 0. */
static const struct number_field {
    enum part part;
    int min, max, wrap;
} number_fields[] = {
    ['M'] = {MONTH, 1, 12, 0},        ['L'] = {MONTH, 1, 12, 0},  ['d'] = {DAY, 1, 31, 0},
    ['D'] = {DAY_OF_YEAR, 1, 366, 0}, ['u'] = {WEEKDAY, 1, 7, 7}, ['H'] = {HOUR, 0, 23, 0},
    ['k'] = {HOUR, 1, 24, 24},        ['K'] = {HOUR, 0, 11, 0},   ['h'] = {HOUR, 1, 12, 12},
    ['m'] = {MINUTE, 0, 59, 0},       ['s'] = {SECOND, 0, 59, 0},
};

static size_t left(const struct ks_cursor *in)
{
    return (size_t)(in->end - in->at);
}

static bool take(struct ks_cursor *in, const char *word, size_t size)
{
    if (left(in) < size || strncasecmp((const char *)in->at, word, size) != 0)
        return false;
    in->at += size;
    return true;
}

/* Returns how many digits there were. */
static int take_digits(struct ks_cursor *in, int most, int *number)
{
    int count = 0;
    for (*number = 0; count < most && left(in) && *in->at >= '0' && *in->at <= '9'; count++)
        *number = *number * 10 + (*in->at++ - '0');
    return count;
}

/* A name, or its first three letters, as `first` plus its index. */
static bool take_name(struct ks_cursor *in, const char *const *names, int count, int first,
                      int *out)
{
    for (int i = 0; i < count; i++) {
        size_t size = strlen(names[i]);
        if (take(in, names[i], size) || (size > 3 && take(in, names[i], 3))) {
            *out = first + i;
            return true;
        }
    }
    return false;
}

static bool take_offset(struct ks_cursor *in, int *seconds)
{
    int sign = take(in, "-", 1) ? -1 : 1, hours, minutes;
    if ((sign > 0 && !take(in, "+", 1)) || !take_digits(in, 2, &hours))
        return false;
    bool has_colon = take(in, ":", 1);
    int digits = take_digits(in, 2, &minutes);
    *seconds = sign * (hours * 3600 + minutes * 60);
    return hours < 24 && minutes < 60 && (digits == 2 || (!digits && !has_colon));
}

static bool take_zone(struct ks_cursor *in, int *seconds)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {
        {"Z", 0},    {"UTC", 0},  {"GMT", 0},  {"Coordinated Universal Time", 0},
        {"CET", 1},  {"CEST", 2}, {"EST", -5}, {"EDT", -4},
        {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6},
        {"PST", -8}, {"PDT", -7},
    };
    for (size_t i = 0; i < KS_COUNT(zones); i++) {
        if (take(in, zones[i].name, strlen(zones[i].name))) {
            *seconds = zones[i].hours * 3600;
            return *seconds || !left(in) || (*in->at != '+' && *in->at != '-') ||
                   take_offset(in, seconds);
        }
    }
    return take_offset(in, seconds);
}

static bool is_number(int letter, int count)
{
    return letter == 'M' || letter == 'L' ? count < 3 : !strchr("%GEazZX", letter);
}

static bool take_word(struct ks_cursor *in, int letter, int *parts)
{
    switch (letter) {
    case '%':
        return take(in, "%", 1);
    case 'G':
        return take_name(in, (const char *const[]){"AD", "BC"}, 2, 0, &parts[ERA]);
    case 'a':
        return take_name(in, (const char *const[]){"AM", "PM"}, 2, 0, &parts[HALF_DAY]);
    case 'E':
        return take_name(in, ks_weekday_names, 7, 0, &parts[WEEKDAY]);
    case 'M':
    case 'L':
        return take_name(in, ks_month_names, 12, 1, &parts[MONTH]);
    default:
        return take_zone(in, &parts[OFFSET]);
    }
}

/* A number that another follows at once has exactly as many digits as it has letters. */
static const char *take_number(struct ks_cursor *in, int letter, int count, bool abuts, int *parts)
{
    int number;
    while (take(in, " ", 1))
        continue;
    int digits = take_digits(in, abuts ? count : MAX_DIGITS, &number);
    if (!digits || (abuts && digits < count))
        return MISMATCH;

    if (letter == 'S') {
        for (parts[NANOS] = number; digits < MAX_DIGITS; digits++)
            parts[NANOS] *= 10;
    } else if (letter == 'y') {
        int century = number < CENTURY_PIVOT ? 2000 : 1900;
        parts[YEAR] = count <= 2 && digits == 2 ? century + number : number;
    } else {
        const struct number_field *field = &number_fields[letter];
        if (number < field->min || number > field->max)
            return "has a part that is out of range";
        parts[field->part] = number == field->wrap ? 0 : number;
    }
    return NULL;
}

static const char *take_parts(struct ks_cursor *in, struct ks_cursor layout, int *parts)
{
    while (layout.at < layout.end) {
        if (*layout.at != '%') {
            if (!take(in, (const char *)layout.at++, 1))
                return MISMATCH;
            continue;
        }
        int count = layout.at[1] - '0', letter = layout.at[2];
        layout.at += KS_JAVA_TIME_FIELD_SIZE;
        bool abuts =
            left(&layout) && *layout.at == '%' && is_number(layout.at[2], layout.at[1] - '0');
        const char *why = NULL;
        if (is_number(letter, count))
            why = take_number(in, letter, count, abuts, parts);
        else if (!take_word(in, letter, parts))
            why = MISMATCH;
        if (why)
            return why;
    }
    while (take(in, " ", 1))
        continue;
    return left(in) ? "goes on after the format ends" : NULL;
}

static const char *days_of(const int *parts, int64_t *days)
{
    struct ks_civil date = {parts[ERA] ? 1 - parts[YEAR] : parts[YEAR], parts[MONTH], parts[DAY]};
    *days = ks_days_from_civil(date) + parts[DAY_OF_YEAR] - 1;
    if (!parts[YEAR] || date.day > ks_days_in_month(date.year, date.month) ||
        (parts[DAY_OF_YEAR] == 366 && ks_days_in_month(date.year, 2) < 29))
        return "has no such day";
    if (parts[WEEKDAY] != NOT_GIVEN && parts[WEEKDAY] != ks_weekday(*days))
        return "names the wrong day of the week";
    return NULL;
}

const char *ks_java_time_parse(struct ks_cursor text, struct ks_cursor layout, enum ks_unit unit,
                               bool cuts, int64_t *ticks)
{
    int parts[PART_COUNT] = {
        [YEAR] = 1970, [MONTH] = 1, [DAY] = 1, [DAY_OF_YEAR] = 1, [WEEKDAY] = NOT_GIVEN};
    int64_t days;
    const char *why = take_parts(&text, layout, parts);
    if (!why)
        why = days_of(parts, &days);
    if (why)
        return why;
    if (!cuts && parts[NANOS] % (KS_NANOS / unit))
        return ks_finer_than(unit);

    int hour = parts[HOUR] + (parts[HALF_DAY] && parts[HOUR] < 12 ? 12 : 0);
    int second = hour * 3600 + parts[MINUTE] * 60 + parts[SECOND] - parts[OFFSET];
    __int128 total =
        (__int128)(days * KS_DAY_SECONDS + second) * unit + parts[NANOS] / (KS_NANOS / unit);
    *ticks = (int64_t)total;
    return total > -KS_INFINITY && total < KS_INFINITY ? NULL : "is out of range";
}
