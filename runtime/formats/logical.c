/* Logical values from their stored forms, the same for every format. */
#include "runtime/abi/logical.h"

#include <ctype.h>

#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/functions/result.h"

/* The JDBC driver's numbers for infinite timestamps, which Debezium passes on or, in some units and
 * releases, replaces with the ends of int64. Then the days that it makes of infinite dates. */
#define DEBEZIUM_LATEST 9223372036825200000L
#define DEBEZIUM_EARLIEST (-9223372036832400000L)
#define DEBEZIUM_LAST_DAY 2146033979
#define DEBEZIUM_WRAPPED_LAST_DAY (-2147472692)
#define DEBEZIUM_FIRST_DAY (-2147472691)

enum {
    MICRO_DIGITS = 6
};

int ks_check_time(struct ks_record *rec, ks_i64 ticks, enum ks_unit unit)
{
    return (ticks >= 0 && ticks <= KS_DAY_SECONDS * unit) ||
           ks_refuse(rec, "%ld is not a time of day, from 0 to %ld", ticks, KS_DAY_SECONDS * unit);
}

int ks_make_decimal(struct ks_record *rec, struct ks_value *bytes, ks_i64 scale)
{
    if (bytes->size == 0)
        return ks_refuse(rec, "the decimal has no bytes");
    if (scale < -KS_DECIMAL_MAX_SCALE || scale > KS_DECIMAL_MAX_SCALE)
        return ks_refuse(rec, "the decimal's scale, %ld, is beyond %d", scale,
                         KS_DECIMAL_MAX_SCALE);
    bytes->scale = (int)scale;
    return 1;
}

int ks_logical_milli_time(KS_REFINE)
{
    out->i = stored->i;
    return ks_check_time(rec, out->i, KS_MILLIS);
}

int ks_logical_micro_time(KS_REFINE)
{
    out->i = stored->i;
    return (out->i >= 0 && out->i <= KS_DAY_SECONDS * KS_MICROS) ||
           ks_refuse(rec,
                     "%ld microseconds is not a time of day; to keep it, give its column the "
                     "type interval or bigint",
                     out->i);
}

int ks_logical_nano_time(KS_REFINE)
{
    out->i = stored->i;
    return ks_check_time(rec, out->i, KS_NANOS);
}

int ks_logical_timestamp(KS_REFINE)
{
    out->i = stored->i;
    return (out->i > -KS_INFINITY && out->i < KS_INFINITY) ||
           ks_refuse(rec, "the timestamp %ld is out of range", out->i);
}

int ks_debezium_date(KS_REFINE)
{
    (void)rec;
    bool is_last = stored->i == DEBEZIUM_LAST_DAY || stored->i == DEBEZIUM_WRAPPED_LAST_DAY;
    out->i = is_last ? KS_INFINITY : stored->i == DEBEZIUM_FIRST_DAY ? -KS_INFINITY : stored->i;
    return 1;
}

int ks_debezium_timestamp(KS_REFINE)
{
    if (stored->i != DEBEZIUM_LATEST && stored->i != DEBEZIUM_EARLIEST && stored->i != INT64_MAX &&
        stored->i != INT64_MIN)
        return ks_logical_timestamp(rec, out, stored);
    out->i = stored->i > 0 ? KS_INFINITY : -KS_INFINITY;
    return 1;
}

/* Debezium ends dates and times with the zone too. */
static size_t size_without_zone(const struct ks_value *text)
{
    return text->size - (text->size > 0 && text->p[text->size - 1] == 'Z');
}

int ks_logical_iso_date(KS_REFINE)
{
    struct ks_value days = {0};
    return ks_give_parsed(rec, stored,
                          ks_parse_date(stored->p, size_without_zone(stored), &days.i)) &&
           ks_debezium_date(rec, out, &days);
}

int ks_logical_iso_time(KS_REFINE)
{
    return ks_give_parsed(rec, stored,
                          ks_parse_time(stored->p, size_without_zone(stored), KS_MICROS, &out->i));
}

int ks_logical_iso_timestamp(KS_REFINE)
{
    const char *why = ks_parse_timestamp(stored->p, stored->size, KS_MICROS, &out->i);
    struct ks_value millis = {0};

    if (why && !ks_parse_timestamp(stored->p, stored->size, KS_MILLIS, &millis.i) &&
        (millis.i == DEBEZIUM_LATEST || millis.i == DEBEZIUM_EARLIEST))
        return ks_debezium_timestamp(rec, out, &millis);
    return ks_give_parsed(rec, stored, why);
}

int ks_logical_text_timestamp(KS_REFINE)
{
    return ks_give_parsed(rec, stored,
                          ks_parse_marked_timestamp(stored->p, stored->size, KS_MICROS, out));
}

/* The digits after the point of a time's seconds. Without any, the place where they would be. */
static struct ks_cursor fraction_of(const struct ks_value *text)
{
    const ks_u8 *end = text->p + text->size, *colon = memchr(text->p, ':', text->size);
    if (!colon || end - colon < (int)strlen(":mm:ss"))
        return (struct ks_cursor){end, end};
    struct ks_cursor digits = {colon + strlen(":mm:ss"), colon + strlen(":mm:ss")};
    if (digits.at < end && (*digits.at == '.' || *digits.at == ','))
        for (digits.end = ++digits.at; digits.end < end && isdigit(*digits.end);)
            digits.end++;
    return digits;
}

int ks_without_nanos(KS_REFINE)
{
    struct ks_cursor digits = fraction_of(stored);
    if (digits.end - digits.at <= MICRO_DIGITS)
        return ks_give_span(out, stored->p, stored->size);
    size_t mark = ks_text_mark(rec);
    ks_put(&rec->text, stored->p, (size_t)(digits.at + MICRO_DIGITS - stored->p));
    ks_put(&rec->text, digits.end, (size_t)(stored->p + stored->size - digits.end));
    return ks_give_text(rec, out, mark);
}

int ks_with_nanos(struct ks_record *rec, struct ks_value *out, const struct ks_value *printed,
                  const struct ks_value *written)
{
    struct ks_cursor all = fraction_of(written), own = fraction_of(printed);
    while (all.end > all.at && all.end[-1] == '0')
        all.end--;
    if (all.end - all.at <= MICRO_DIGITS)
        return ks_give_span(out, printed->p, printed->size);
    size_t mark = ks_text_mark(rec);
    ks_put(&rec->text, printed->p, (size_t)(own.at - printed->p));
    if (own.at == own.end)
        ks_putc(&rec->text, '.');
    ks_put(&rec->text, all.at, (size_t)(all.end - all.at));
    ks_put(&rec->text, own.end, (size_t)(printed->p + printed->size - own.end));
    return ks_give_text(rec, out, mark);
}

int ks_logical_uuid(KS_REFINE)
{
    ks_u8 *uuid = ks_scratch(rec, KS_UUID_SIZE);
    out->p = uuid;
    out->size = KS_UUID_SIZE;
    return ks_give_parsed(rec, stored,
                          ks_parse_uuid(stored->p, stored->size, uuid) ? NULL : "is not a uuid");
}

int ks_logical_json(KS_REFINE)
{
    struct ks_json_fault fault;
    if (!ks_json_validate(stored->p, stored->size, &fault))
        return ks_refuse(rec, "it is not JSON: %s, at byte %td", fault.why,
                         fault.at - stored->p + 1);

    const ks_u8 *end = stored->p + stored->size;
    out->p = ks_json_skip_preamble(stored->p, end);
    while (end[-1] <= ' ')
        end--;
    out->size = (size_t)(end - out->p);
    return 1;
}

int ks_logical_scaled_decimal(struct ks_record *rec, struct ks_value *out,
                              const struct ks_value *scale, const struct ks_value *unscaled)
{
    out->p = unscaled->p;
    out->size = unscaled->size;
    return ks_make_decimal(rec, out, scale->i);
}
