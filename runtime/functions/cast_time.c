/* Casts from and to dates, times and timestamps. */
#include "runtime/abi/cast.h"

#include "runtime/codecs/calendar.h"
#include "runtime/functions/result.h"

int ks_string_to_date(KS_CAST)
{
    return ks_give_parsed(rec, in, ks_parse_date(in->p, in->size, &out->i));
}

int ks_string_to_time(KS_CAST, enum ks_unit unit)
{
    return ks_give_parsed(rec, in, ks_parse_time(in->p, in->size, unit, &out->i));
}

int ks_string_to_timestamp(KS_CAST, enum ks_unit unit)
{
    return ks_give_parsed(rec, in, ks_parse_marked_timestamp(in->p, in->size, unit, out));
}

int ks_date_to_string(KS_CAST)
{
    char text[KS_TIME_TEXT];
    return ks_give_copy(rec, out, text, ks_print_date(text, in->i));
}

int ks_time_to_string(KS_CAST, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];
    return ks_give_copy(rec, out, text, ks_print_time(text, in->i, unit));
}

int ks_timestamp_to_string(KS_CAST, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];
    return ks_give_copy(rec, out, text, ks_print_timestamp(text, in->i, unit));
}

int ks_date_to_timestamp(KS_CAST, enum ks_unit unit)
{
    if (ks_is_infinite(in->i))
        return ks_give_integer(out, in->i);
    return !__builtin_mul_overflow(in->i, KS_DAY_SECONDS * unit, &out->i) ||
           ks_refuse_date(rec, in->i, "is out of range for a timestamp");
}

int ks_timestamp_to_date(KS_CAST, enum ks_unit unit)
{
    ks_i64 day = KS_DAY_SECONDS * unit;

    if (ks_is_infinite(in->i))
        return ks_give_integer(out, in->i);
    if (in->i % day)
        return ks_refuse_timestamp(rec, in->i, unit, "has a time of day, which a date would lose");
    return ks_give_integer(out, in->i / day);
}

int ks_time_to_time(KS_CAST, enum ks_unit from, enum ks_unit to)
{
    const char *why = ks_change_unit(in->i, from, to, &out->i);
    return !why || ks_refuse_time(rec, in->i, from, why);
}

int ks_timestamp_to_timestamp(KS_CAST, enum ks_unit from, enum ks_unit to)
{
    const char *why = ks_change_unit(in->i, from, to, &out->i);
    out->scale = in->scale;
    return !why || ks_refuse_timestamp(rec, in->i, from, why);
}

int ks_refuse_ticks(struct ks_record *rec, const struct ks_value *ticks)
{
    return ks_refuse(rec, "%ld is out of range for a timestamp", ticks->i);
}

int ks_timestamp_to_ticks(KS_CAST)
{
    if (ks_is_infinite(in->i))
        return ks_refuse(rec, "an infinite date or timestamp has no number");
    return ks_give_integer(out, in->i);
}
