/* The text of values that the server parses. Its parsers round, cut and wrap without a word, and
 * some follow the session's settings, so they are given only text with one meaning that fits. */
#include "runtime/targets/postgres/abi.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "runtime/abi/cast.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/interval.h"
#include "runtime/codecs/numeral.h"
#include "runtime/functions/result.h"

static const char too_fine[] = "is finer than the column keeps";

static int pass_on(struct ks_value *out, const struct ks_value *text)
{
    return ks_give_span(out, text->p, text->size);
}

static bool is_word(const struct ks_value *text, const char *word)
{
    return text->size == strlen(word) && strncasecmp((const char *)text->p, word, text->size) == 0;
}

static bool is_infinity(const struct ks_value *text)
{
    return is_word(text, "infinity") || is_word(text, "-infinity");
}

/* The next piece of the text between any of the `separators`, without the spaces around it. */
static bool next_piece(struct ks_cursor *in, const char *separators, struct ks_value *piece)
{
    while (in->at < in->end && (isspace(*in->at) || strchr(separators, *in->at)))
        in->at++;
    *piece = (struct ks_value){.p = in->at};
    for (; in->at < in->end && !strchr(separators, *in->at); in->at++)
        if (!isspace(*in->at))
            piece->size = (size_t)(in->at + 1 - piece->p);
    return piece->size;
}

int ks_pg_within_size(KS_PG_TEXT_OF, int size)
{
    if (in->size > (size_t)size)
        return ks_refuse(rec, "the text has %lu bytes, and the column takes %d", in->size, size);
    return pass_on(out, in);
}

int ks_pg_unsigned(KS_PG_TEXT_OF, int bits)
{
    uint64_t most = UINT64_MAX >> (64 - bits), number = 0;
    bool fits = in->size > 0;

    for (size_t i = 0; fits && i < in->size; i++)
        fits = ks_is_digit(in->p[i]) && !__builtin_mul_overflow(number, 10, &number) &&
               !__builtin_add_overflow(number, in->p[i] - '0', &number) && number <= most;
    if (!fits)
        return ks_give_parsed(rec, in, "is not a whole number in the column's range");

    /* Leading zeros would make it octal. */
    size_t mark = ks_text_mark(rec);
    ks_printf(&rec->text, "%lu", number);
    return ks_give_text(rec, out, mark);
}

int ks_pg_zoned_time(KS_PG_TEXT_OF, ks_i64 step, ks_i64 fallback)
{
    char text[KS_TIME_TEXT];
    int64_t ticks = 0, offset = 0;
    const char *why = ks_parse_zoned_time(in->p, in->size, KS_MICROS, &ticks, &offset);

    if (offset == KS_NO_OFFSET)
        offset = fallback;
    if (!why && offset == KS_NO_OFFSET)
        why = "has no offset from UTC; append one, or name a zone whose offset never changes, as "
              "in sink.time_zone: UTC";
    if (why || ticks % step)
        return ks_give_parsed(rec, in, why ? why : too_fine);
    return ks_give_copy(rec, out, text, ks_print_zoned_time(text, ticks, KS_MICROS, offset));
}

static bool is_in_steps(const struct ks_interval *interval, ks_i64 step)
{
    if (step > 0)
        return interval->micros % step == 0;
    return !interval->micros && (step == KS_PG_DAYS || !interval->days) &&
           (step != KS_PG_YEARS || interval->months % 12 == 0);
}

int ks_pg_interval(KS_PG_TEXT_OF, ks_i64 step)
{
    if (is_infinity(in))
        return pass_on(out, in);

    struct ks_interval interval;
    const char *why = ks_parse_interval(in->p, in->size, &interval);
    if (why || !is_in_steps(&interval, step))
        return ks_give_parsed(rec, in, why ? why : too_fine);

    size_t mark = ks_text_mark(rec);
    ks_print_interval(&rec->text, &interval);
    return ks_give_text(rec, out, mark);
}

static const char *check_bound(struct ks_value bound, enum ks_pg_bounds bounds)
{
    bool zoned = bounds == KS_PG_ZONED_BOUNDS;
    struct ks_value at;

    if (is_word(&bound, "empty") || is_infinity(&bound))
        return NULL;
    if (bound.size > 3 &&
        is_word(&(struct ks_value){.p = bound.p + bound.size - 3, .size = 3}, " BC"))
        bound.size -= 3;
    if (bounds == KS_PG_DATE_BOUNDS)
        return ks_parse_date(bound.p, bound.size, &at.i);

    const char *why = ks_parse_marked_timestamp(bound.p, bound.size, KS_MICROS, &at);
    if (why || at.scale != zoned)
        return why;
    return zoned ? "needs an offset from UTC, as a bound of this range"
                 : "has an offset from UTC, which this range would drop";
}

int ks_pg_time_range(KS_PG_TEXT_OF, enum ks_pg_bounds bounds)
{
    struct ks_cursor rest = {in->p, in->p + in->size};
    struct ks_value bound;

    while (next_piece(&rest, "{}[](),\"", &bound))
        if (!ks_give_parsed(rec, &bound, check_bound(bound, bounds)))
            return 0;
    return pass_on(out, in);
}

/* Half precision has 11 bits, and nothing below 2^-24. The server refuses what is too large. */
static bool fits_half(double number)
{
    int exponent;
    frexp(number, &exponent);
    double steps = ldexp(number, exponent > -13 ? 11 - exponent : 24);
    return steps == trunc(steps);
}

int ks_pg_vector(KS_PG_TEXT_OF, int bits)
{
    struct ks_cursor rest = {in->p, in->p + in->size};
    struct ks_value piece, number = {0};

    /* A sparse one is {index:number,...}/dimensions. */
    while (next_piece(&rest, "[]{},:", &piece) && *piece.p != '/') {
        if (rest.at < rest.end && *rest.at == ':')
            continue;
        if (!ks_string_to_float(rec, &number, &piece, 32))
            return 0;
        if (bits == 16 && isfinite(number.f) && !fits_half(number.f))
            return ks_give_parsed(rec, &piece, "would be rounded to half precision");
    }
    return pass_on(out, in);
}
