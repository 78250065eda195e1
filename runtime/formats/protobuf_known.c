/* Google's and Confluent's well-known messages as the values that they stand for. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/abi/json_write.h"
#include "runtime/abi/logical.h"
#include "runtime/abi/protobuf.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/quote.h"

enum {
    TEXT_ROOM = 48,
    MAX_JSON_DEPTH = 100
};

__attribute__((format(printf, 3, 4))) static int print(struct ks_record *rec, struct ks_value *out,
                                                       const char *format, ...)
{
    char *text = (char *)ks_scratch(rec, TEXT_ROOM);
    va_list arguments;
    va_start(arguments, format);
    out->size = (size_t)vsnprintf(text, TEXT_ROOM, format, arguments);
    va_end(arguments);
    out->p = (const ks_u8 *)text;
    return 1;
}

static bool is_within(const struct ks_value *part, int64_t least, int64_t most)
{
    return part->i >= least && part->i <= most;
}

static int count_ticks(KS_PROTO_PARTS(seconds, nanos), enum ks_unit unit)
{
    __int128 ticks = (__int128)seconds->i * unit + nanos->i / (KS_NANOS / unit);
    if (!is_within(nanos, 0, KS_NANOS - 1) || ticks <= -KS_INFINITY || ticks >= KS_INFINITY)
        return ks_refuse(rec, "the timestamp of %ld seconds and %ld nanoseconds is out of range",
                         seconds->i, nanos->i);
    out->i = (ks_i64)ticks;
    return 1;
}

int ks_proto_timestamp(KS_PROTO_PARTS(seconds, nanos))
{
    if (nanos->i % (KS_NANOS / KS_MICROS) != 0)
        return ks_refuse(rec, "the timestamp is finer than a microsecond: give the format the "
                              "option `nanos: truncate` or `nanos: keep`");
    return count_ticks(rec, out, seconds, nanos, KS_MICROS);
}

int ks_proto_truncated_timestamp(KS_PROTO_PARTS(seconds, nanos))
{
    return count_ticks(rec, out, seconds, nanos, KS_MICROS);
}

int ks_proto_nano_timestamp(KS_PROTO_PARTS(seconds, nanos))
{
    return count_ticks(rec, out, seconds, nanos, KS_NANOS);
}

int ks_proto_duration(KS_PROTO_PARTS(seconds, nanos))
{
    if (!is_within(seconds, -KS_INFINITY, KS_INFINITY) ||
        !is_within(nanos, seconds->i > 0 ? 0 : 1 - KS_NANOS, seconds->i < 0 ? 0 : KS_NANOS - 1))
        return ks_refuse(rec, "%ld seconds and %ld nanoseconds are not a duration", seconds->i,
                         nanos->i);

    int digits = 9;
    long fraction = labs(nanos->i);
    for (; digits > 0 && fraction % 10 == 0; digits--)
        fraction /= 10;
    return print(rec, out, "PT%s%ld%s%.*ldS", seconds->i < 0 || nanos->i < 0 ? "-" : "",
                 labs(seconds->i), digits ? "." : "", digits, fraction);
}

int ks_proto_date(KS_PROTO_PARTS(year, month), const struct ks_value *day)
{
    if (!is_within(year, 1, 9999) || !is_within(month, 1, 12) ||
        !is_within(day, 1, ks_days_in_month(year->i, (int)month->i)))
        return ks_refuse(rec, "year %ld, month %ld, day %ld is not a whole date", year->i, month->i,
                         day->i);
    out->i = ks_days_from_civil((struct ks_civil){year->i, (int)month->i, (int)day->i});
    return 1;
}

int ks_proto_time(KS_PROTO_PARTS(hours, minutes), const struct ks_value *seconds,
                  const struct ks_value *nanos)
{
    if (!is_within(hours, 0, 24) || !is_within(minutes, 0, 59) || !is_within(seconds, 0, 59) ||
        !is_within(nanos, 0, KS_NANOS - 1))
        return ks_refuse(rec, "%02ld:%02ld:%02ld and %ld nanoseconds is not a time of day",
                         hours->i, minutes->i, seconds->i, nanos->i);
    out->i = ((hours->i * 60 + minutes->i) * 60 + seconds->i) * KS_NANOS + nanos->i;
    return ks_check_time(rec, out->i, KS_NANOS);
}

int ks_proto_decimal(KS_PROTO_PARTS(unscaled, precision), const struct ks_value *scale)
{
    (void)precision;
    return ks_logical_scaled_decimal(rec, out, scale, unscaled);
}

/* Google defines the empty text as zero. */
int ks_proto_text_decimal(KS_PROTO_STORED)
{
    struct ks_decimal number;
    const char *why = stored->size ? ks_decimal_parse(stored->p, stored->size, &number)
                                   : ks_decimal_parse("0", 1, &number);
    return why ? ks_refuse_text(rec, stored->p, stored->size, why)
               : ks_decimal_store(rec, &number, out);
}

/* The fields of google.protobuf.Value, of which the last one sent counts. */
enum {
    NULL_VALUE = 1,
    NUMBER_VALUE,
    STRING_VALUE,
    BOOL_VALUE,
    STRUCT_VALUE,
    LIST_VALUE
};

static int write_value(struct ks_record *rec, const struct ks_value *bytes, int depth);

static int write_member(struct ks_record *rec, const struct ks_value *entry, int depth)
{
    struct ks_value key = {.p = entry->p}, value = {.p = entry->p, .null = KS_NULL};
    struct ks_proto in;

    for (ks_proto_open(&in, entry); ks_proto_next(&in);)
        if ((in.number == 1 && !ks_proto_string(rec, &in, &key)) ||
            (in.number == 2 && !ks_proto_message(rec, &in, &value)))
            return 0;
    if (!ks_proto_close(rec, &in) || !ks_json_string(rec, &key))
        return 0;
    ks_json_raw(rec, ":", 1);
    return write_value(rec, &value, depth);
}

/* A Struct and a ListValue both repeat their field 1. */
static int write_items(struct ks_record *rec, const struct ks_value *bytes, bool is_object,
                       int depth)
{
    struct ks_proto in;
    if (depth > MAX_JSON_DEPTH)
        return ks_refuse(rec, "it is nested more than %d levels deep", MAX_JSON_DEPTH);

    ks_json_raw(rec, is_object ? "{" : "[", 1);
    for (ks_proto_open(&in, bytes); ks_proto_next_item(&in, 1, KS_WIRE_SIZED);) {
        struct ks_value item = {.null = KS_NULL};
        if (!ks_proto_message(rec, &in, &item) ||
            !(is_object ? write_member : write_value)(rec, &item, depth + 1))
            return 0;
        ks_json_raw(rec, ",", 1);
    }
    ks_json_close(rec, is_object ? '}' : ']');
    return ks_proto_close(rec, &in);
}

static int write_value(struct ks_record *rec, const struct ks_value *bytes, int depth)
{
    static const struct {
        int (*read)(KS_PROTO_FIELD);
        int (*write)(struct ks_record *rec, const struct ks_value *value);
    } kinds[] = {
        [NULL_VALUE - 1] = {ks_proto_int32, ks_json_null},
        [NUMBER_VALUE - 1] = {ks_proto_double, ks_json_float64},
        [STRING_VALUE - 1] = {ks_proto_string, ks_json_string},
        [BOOL_VALUE - 1] = {ks_proto_bool, ks_json_boolean},
        [STRUCT_VALUE - 1] = {ks_proto_message, NULL},
        [LIST_VALUE - 1] = {ks_proto_message, NULL},
    };
    struct ks_value value = {.null = KS_NULL};
    struct ks_proto in;
    int kind = NULL_VALUE;

    for (ks_proto_open(&in, bytes); ks_proto_next(&in);) {
        if (in.number > LIST_VALUE)
            continue;
        if (in.number != kind)
            value.null = KS_NULL;
        kind = in.number;
        if (!kinds[kind - 1].read(rec, &in, &value))
            return 0;
    }
    return ks_proto_close(rec, &in) &&
           (kinds[kind - 1].write ? kinds[kind - 1].write(rec, &value)
                                  : write_items(rec, &value, kind == STRUCT_VALUE, depth));
}

/* This may run while other JSON is being written, so it writes apart, and keeps a copy. */
static int make_json(KS_PROTO_STORED, int kind)
{
    struct ks_buffer outer = rec->text;
    rec->text = (struct ks_buffer){0};
    int good =
        kind ? write_items(rec, stored, kind == STRUCT_VALUE, 1) : write_value(rec, stored, 1);

    out->size = ks_buffer_size(&rec->text);
    out->p = (const ks_u8 *)ks_buffer_finish(&rec->text, rec->scratch);
    rec->text = outer;
    return good;
}

int ks_proto_json_object(KS_PROTO_STORED)
{
    return make_json(rec, out, stored, STRUCT_VALUE);
}

int ks_proto_json_array(KS_PROTO_STORED)
{
    return make_json(rec, out, stored, LIST_VALUE);
}

int ks_proto_json_value(KS_PROTO_STORED)
{
    return make_json(rec, out, stored, 0);
}

int ks_proto_boolean_key(KS_PROTO_STORED)
{
    return print(rec, out, "%s", stored->i ? "true" : "false");
}

int ks_proto_integer_key(KS_PROTO_STORED)
{
    return print(rec, out, "%ld", stored->i);
}

int ks_proto_decimal_key(KS_PROTO_STORED)
{
    uint64_t number = 0;
    for (size_t i = 0; i < stored->size; i++)
        number = number << 8 | stored->p[i];
    return print(rec, out, "%" PRIu64, number);
}
