#include "runtime/codecs/interval.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/numeral.h"

#define SECOND 1000000L
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static const char malformed[] = "is not an interval such as P1DT2H30M or 1 day 02:30:00";
static const char out_of_range[] = "is out of range for an interval";

enum part {
    MONTHS,
    DAYS,
    MICROS,
    PART_COUNT
};

static const struct unit {
    const char *words; /* each between bars, and without a final s */
    char letter;
    enum part part;
    int64_t worth;
} units[] = {
    {"|year|yr|y|", 'Y', MONTHS, 12},
    {"|month|mon|", 'M', MONTHS, 1},
    {"|week|w|", 'W', DAYS, 7},
    {"|day|d|", 'D', DAYS, 1},
    {"|hour|hr|h|", 'H', MICROS, HOUR},
    {"|minute|min|m|", 'M', MICROS, MINUTE},
    {"|second|sec|s|", 'S', MICROS, SECOND},
    {"|millisecond|msec|ms|", 0, MICROS, 1000},
    {"|microsecond|usec|us|", 0, MICROS, 1},
};

/* The sums cannot overflow: a term is under 2^110, and a text has fewer than 2^10 of them. */
enum {
    LONGEST_TEXT = 1000,
    MOST_DIGITS = 20
};

struct reader {
    const char *at, *end;
    const char *why;
    __int128 sums[PART_COUNT];
};

struct amount {
    int sign;
    __int128 digits, divisor;
};

static bool fail(struct reader *in, const char *why)
{
    in->why = why;
    return false;
}

static bool take(struct reader *in, char wanted)
{
    bool found = in->at < in->end && toupper((unsigned char)*in->at) == wanted;
    in->at += found;
    return found;
}

static void skip_spaces(struct reader *in)
{
    while (take(in, ' '))
        continue;
}

static bool take_amount(struct reader *in, struct amount *out)
{
    bool has_point = false;
    int count = 0;

    *out = (struct amount){.sign = take(in, '-') ? -1 : 1, .divisor = 1};
    if (out->sign > 0)
        take(in, '+');
    for (; in->at < in->end; in->at++) {
        if (*in->at == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (!ks_is_digit(*in->at))
            break;
        if (++count > MOST_DIGITS)
            return fail(in, "has too many digits for an interval");
        out->digits = out->digits * 10 + (*in->at - '0');
        out->divisor *= has_point ? 10 : 1;
    }
    return count > 0;
}

static bool add(struct reader *in, struct amount amount, enum part part, int64_t worth)
{
    __int128 product = amount.digits * worth, rest = product % amount.divisor;

    in->sums[part] += amount.sign * (product / amount.divisor);
    if (rest && part == DAYS)
        return add(in, (struct amount){amount.sign, rest, amount.divisor}, MICROS, DAY);
    return !rest || fail(in, part == MONTHS ? "has a fraction of a month, which has no fixed length"
                                            : ks_finer_than(KS_MICROS));
}

static bool take_iso_term(struct reader *in, bool is_time)
{
    struct amount amount;
    if (!take_amount(in, &amount))
        return false;
    for (const struct unit *unit = units; unit->letter; unit++)
        if ((unit->part == MICROS) == is_time && take(in, unit->letter))
            return add(in, amount, unit->part, unit->worth);
    return false;
}

static bool take_iso(struct reader *in)
{
    bool is_time = false;
    do {
        is_time = is_time || take(in, 'T');
        if (!take_iso_term(in, is_time))
            return false;
    } while (in->at < in->end);
    return true;
}

/* Minutes or seconds, after a colon. */
static bool take_sixtieths(struct reader *in, int sign, int64_t worth)
{
    struct amount amount;
    if (in->at == in->end || !ks_is_digit(*in->at) || !take_amount(in, &amount) ||
        amount.digits >= 60 * amount.divisor || (worth == MINUTE && amount.divisor > 1))
        return false;
    amount.sign = sign;
    return add(in, amount, MICROS, worth);
}

static bool take_clock(struct reader *in, struct amount hours)
{
    return hours.divisor == 1 && add(in, hours, MICROS, HOUR) &&
           take_sixtieths(in, hours.sign, MINUTE) &&
           (!take(in, ':') || take_sixtieths(in, hours.sign, SECOND));
}

/* In lower case, between bars. A word of three letters or more loses a final s. */
static void take_word(struct reader *in, char *out, size_t room)
{
    size_t size = 0;
    out[size++] = '|';
    for (; in->at < in->end && isalpha((unsigned char)*in->at) && size < room - 2; in->at++)
        out[size++] = (char)tolower((unsigned char)*in->at);
    size -= size > 3 && out[size - 1] == 's';
    memcpy(out + size, "|", 2);
}

static bool take_worded_term(struct reader *in)
{
    struct amount amount;
    char word[sizeof "|microseconds|"];

    if (!take_amount(in, &amount))
        return false;
    if (take(in, ':'))
        return take_clock(in, amount);
    skip_spaces(in);
    take_word(in, word, sizeof word);
    for (const struct unit *unit = units; unit < units + KS_COUNT(units); unit++)
        if (strstr(unit->words, word))
            return add(in, amount, unit->part, unit->worth);
    return false;
}

static bool take_words(struct reader *in)
{
    take(in, '@');
    skip_spaces(in);
    do {
        if (!take_worded_term(in))
            return false;
        take(in, ',');
        skip_spaces(in);
        if (take(in, 'A')) {
            for (int part = 0; part < PART_COUNT; part++)
                in->sums[part] = -in->sums[part];
            return take(in, 'G') && take(in, 'O') && in->at == in->end;
        }
    } while (in->at < in->end);
    return true;
}

static bool is_within(__int128 number, int64_t most)
{
    return number >= -most - 1 && number <= most;
}

const char *ks_parse_interval(const void *text, size_t size, struct ks_interval *out)
{
    if (!size || size > LONGEST_TEXT)
        return malformed;

    struct reader in = {.at = text, .end = (const char *)text + size, .why = malformed};
    if (!(take(&in, 'P') ? take_iso(&in) : take_words(&in)))
        return in.why;
    if (!is_within(in.sums[MONTHS], INT32_MAX) || !is_within(in.sums[DAYS], INT32_MAX) ||
        !is_within(in.sums[MICROS], INT64_MAX))
        return out_of_range;
    *out = (struct ks_interval){(int64_t)in.sums[MONTHS], (int64_t)in.sums[DAYS],
                                (int64_t)in.sums[MICROS]};
    return NULL;
}

static void print_term(struct ks_buffer *out, int64_t number, char letter)
{
    if (number)
        ks_printf(out, "%" PRId64 "%c", number, letter);
}

static void print_seconds(struct ks_buffer *out, int64_t micros)
{
    int64_t size = imaxabs(micros), fraction = size % SECOND;
    int digits = 6;

    ks_printf(out, "%s%" PRId64, micros < 0 ? "-" : "", size / SECOND);
    for (; fraction && fraction % 10 == 0; fraction /= 10)
        digits--;
    if (fraction)
        ks_printf(out, ".%0*" PRId64, digits, fraction);
    ks_putc(out, 'S');
}

void ks_print_interval(struct ks_buffer *out, const struct ks_interval *interval)
{
    bool is_zero = !interval->months && !interval->days && !interval->micros;

    ks_putc(out, 'P');
    print_term(out, interval->months / 12, 'Y');
    print_term(out, interval->months % 12, 'M');
    print_term(out, interval->days, 'D');
    if (interval->micros || is_zero)
        ks_putc(out, 'T');
    print_term(out, interval->micros / HOUR, 'H');
    print_term(out, interval->micros % HOUR / MINUTE, 'M');
    if (interval->micros % MINUTE || is_zero)
        print_seconds(out, interval->micros % MINUTE);
}
