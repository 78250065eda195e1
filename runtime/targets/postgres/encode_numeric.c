/* Decimals as numerics, whose digits come in groups of four that are aligned on the point. */
#include "runtime/targets/postgres/abi.h"

#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/targets/postgres/cell.h"

enum {
    GROUP_DIGITS = 4,
    GROUP = 10000
};

/* Groups are added from the last to the first. */
struct groups {
    uint16_t *first, *end;
    int last_power; /* of 10000 */
};

static int put_numeric(struct ks_record *rec, struct groups groups, bool negative, int scale)
{
    int weight = groups.last_power + (int)(groups.end - groups.first) - 1;

    while (groups.end > groups.first && !groups.end[-1])
        groups.end--;
    int count = (int)(groups.end - groups.first);
    int size = KS_PG_NUMERIC_HEADER_SIZE + 2 * count;

    ks_u8 *at = ks_pg_put32(ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + (size_t)size), size);
    at = ks_pg_put16(at, count);
    at = ks_pg_put16(at, count ? weight : 0);
    at = ks_pg_put16(at, negative ? KS_PG_NUMERIC_NEGATIVE : 0);
    at = ks_pg_put16(at, scale > 0 ? scale : 0);
    for (int i = 0; i < count; i++)
        at = ks_pg_put16(at, groups.first[i]);
    rec->out.at = at;
    return 1;
}

/* The zeros that fill the last group up. */
static int padding_for(int scale)
{
    return (int)ks_floor_mod(-scale, GROUP_DIGITS);
}

static int put_digits(struct ks_record *rec, const struct ks_decimal *number)
{
    uint16_t room[KS_DECIMAL_MAX_DIGITS / GROUP_DIGITS + 1], *end = room + sizeof room / 2;
    int padding = padding_for(number->scale);
    struct groups groups = {end, end, -(number->scale + padding) / GROUP_DIGITS};

    for (int stop = number->count + padding; stop > 0; stop -= GROUP_DIGITS) {
        int group = 0;
        for (int i = stop - GROUP_DIGITS; i < stop; i++)
            group = group * 10 + (i >= 0 && i < number->count ? number->digits[i] - '0' : 0);
        *--groups.first = (uint16_t)group;
    }
    return put_numeric(rec, groups, number->negative, number->scale);
}

/* Most decimals are small enough to need no digits. */
struct small {
    uint64_t size;
    bool negative;
};

enum {
    SMALL_DIGITS = 16,
    SMALL_SCALE = 64
};

static uint64_t power_of_ten(int exponent)
{
    uint64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* True when it has at most `digits` digits. */
static inline bool read_small(const struct ks_value *value, int digits, struct small *out)
{
    if (value->size < 1 || value->size > 8 || value->scale < 0 || value->scale > SMALL_SCALE)
        return false;

    out->negative = value->p[0] >= 0x80;
    uint64_t bits = out->negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < value->size; i++)
        bits = bits << 8 | value->p[i];
    out->size = out->negative ? -bits : bits;
    return out->size < (digits < SMALL_DIGITS ? power_of_ten(digits) : UINT64_C(10000000000000000));
}

static int put_small(struct ks_record *rec, struct small number, int scale, int shown_scale)
{
    uint16_t room[SMALL_DIGITS / GROUP_DIGITS + 1], *end = room + sizeof room / 2;
    int padding = padding_for(scale);
    struct groups groups = {end, end, -(scale + padding) / GROUP_DIGITS};

    for (uint64_t rest = number.size * power_of_ten(padding); rest; rest /= GROUP)
        *--groups.first = (uint16_t)(rest % GROUP);
    return put_numeric(rec, groups, number.negative, shown_scale);
}

int ks_pg_numeric(struct ks_record *rec, const struct ks_value *value)
{
    struct small small;
    struct ks_decimal number;

    if (value->null)
        return ks_pg_null(rec, value);
    if (read_small(value, SMALL_DIGITS, &small))
        return put_small(rec, small, value->scale, value->scale);
    return ks_decimal_load(rec, value, &number) && put_digits(rec, &number);
}

int ks_pg_fixed_numeric(struct ks_record *rec, const struct ks_value *value, int precision,
                        int scale)
{
    struct small small;
    struct ks_decimal number;

    if (value->null)
        return ks_pg_null(rec, value);
    if (value->scale >= 0 && value->scale <= scale &&
        read_small(value, precision - scale + value->scale, &small))
        return put_small(rec, small, value->scale, scale);
    return ks_decimal_load(rec, value, &number) && ks_decimal_fit(rec, &number, precision, scale) &&
           put_digits(rec, &number);
}
