/* The conversions of timestamp_converter and timestamp_router. */
#include "runtime/abi/transform.h"

#include <string.h>

#include "runtime/abi/cast.h"
#include "runtime/base/arena.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/java_time.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"

static int refuse_infinity(struct ks_record *rec, const char *what)
{
    return ks_refuse(rec, "an infinite timestamp has no %s", what);
}

int ks_check_unlikely_millis(struct ks_record *rec, const struct ks_value *count)
{
    if (count->i <= 0)
        return count->i > -KS_INFINITY || ks_refuse_ticks(rec, count);
    return ks_refuse(rec,
                     "%ld milliseconds would be %s; say what it counts with unix_precision: days, "
                     "seconds, milliseconds, microseconds or nanoseconds",
                     count->i, count->i < KS_LEAST_LIKELY_MILLIS ? "early in 1970" : "past 9999");
}

static int digits_of(enum ks_unit unit)
{
    return unit == KS_NANOS ? 9 : unit == KS_MICROS ? 6 : unit == KS_MILLIS ? 3 : 0;
}

int ks_fraction_to_timestamp(struct ks_record *rec, struct ks_value *out,
                             const struct ks_value *count, enum ks_unit from, enum ks_unit to,
                             int cuts)
{
    struct ks_decimal given, ticks;
    if (!ks_decimal_load(rec, count, &given) || !ks_decimal_load(rec, count, &ticks))
        return 0;
    ticks.scale -= digits_of(to) - digits_of(from);
    ks_decimal_trim(&ticks, 0);

    bool has_fraction = ticks.count && ticks.scale > 0;
    if (has_fraction && !cuts)
        return ks_decimal_refuse(rec, &given,
                                 "has finer digits than a timestamp keeps; to drop them, add "
                                 "`truncate_to: microseconds` to timestamp_converter");
    if (ticks.scale > 0) {
        ticks.count = ticks.count > ticks.scale ? ticks.count - ticks.scale : 0;
        ticks.negative &= ticks.count > 0;
        ticks.scale = 0;
    }
    if (!ks_decimal_to_integer(&ticks, &out->i) || out->i <= 1 - KS_INFINITY ||
        out->i == KS_INFINITY)
        return ks_decimal_refuse(rec, &given, "is out of range for a timestamp");
    out->i -= has_fraction && given.negative;
    return 1;
}

int ks_text_to_count(struct ks_record *rec, struct ks_value *out, const struct ks_value *text)
{
    const char *why = ks_parse_integer(text->p, text->size, &out->i);
    if (why && memchr(text->p, '.', text->size))
        why = ks_format(rec->scratch, "%s; to read it, declare the field decimal", why);
    return !why || ks_refuse_text(rec, text->p, text->size, why);
}

int ks_timestamp_to_count(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                          enum ks_unit from, enum ks_unit to, int cuts)
{
    if (ks_is_infinite(at->i))
        return refuse_infinity(rec, "Unix time");
    if (cuts && from > to) {
        out->i = at->i / (from / to);
        return 1;
    }
    const char *why = ks_change_unit(at->i, from, to, &out->i);
    return !why || ks_refuse_timestamp(rec, at->i, from, why);
}

int ks_timestamp_cut(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                     enum ks_unit from, enum ks_unit to)
{
    (void)rec;
    out->scale = at->scale;
    out->i = ks_is_infinite(at->i) ? at->i : ks_floor_div(at->i, from / to);
    return 1;
}

int ks_day_of(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
              enum ks_unit unit)
{
    (void)rec;
    out->i = ks_is_infinite(at->i) ? at->i : ks_floor_div(at->i, KS_DAY_SECONDS * unit);
    return 1;
}

int ks_time_of_day(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                   enum ks_unit unit)
{
    out->i = ks_floor_mod(at->i, KS_DAY_SECONDS * unit);
    return !ks_is_infinite(at->i) || refuse_infinity(rec, "time of day");
}

static struct ks_cursor cursor_over(const struct ks_value *text)
{
    return (struct ks_cursor){text->p, text->p + text->size};
}

int ks_timestamp_format(struct ks_record *rec, struct ks_value *out, const struct ks_value *at,
                        enum ks_unit unit, const struct ks_value *layout)
{
    if (ks_is_infinite(at->i))
        return refuse_infinity(rec, "date to print");
    ks_u8 *text = ks_scratch(rec, KS_JAVA_TIME_ROOM(layout->size));
    out->p = text;
    out->size = ks_java_time_print((char *)text, cursor_over(layout), at->i, unit);
    return 1;
}

int ks_timestamp_scan(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                      const struct ks_value *layout, enum ks_unit unit, int cuts)
{
    const char *why =
        ks_java_time_parse(cursor_over(text), cursor_over(layout), unit, cuts, &out->i);
    return !why || ks_refuse_text(rec, text->p, text->size, why);
}
