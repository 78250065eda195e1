/* Arithmetic on decimals, digit by digit as on paper. Only a quotient is ever rounded unasked. */
#include "runtime/abi/sql.h"

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/functions/result.h"

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* Counted from the last. */
static int digit(const struct ks_decimal *number, int place)
{
    return place < number->count ? number->digits[number->count - 1 - place] - '0' : 0;
}

static void normalise(struct ks_decimal *number)
{
    int zeros = 0;

    while (zeros < number->count && number->digits[zeros] == '0')
        zeros++;
    number->count -= zeros;
    memmove(number->digits, number->digits + zeros, (size_t)number->count);
    number->negative &= number->count > 0;
}

/* This and the next two ignore signs and scales. */
static bool is_smaller(const struct ks_decimal *a, const struct ks_decimal *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    return memcmp(a->digits, b->digits, (size_t)a->count) < 0;
}

static bool append_digit(struct ks_decimal *number, int value)
{
    if (number->count == KS_DECIMAL_MAX_DIGITS)
        return false;
    if (number->count || value)
        number->digits[number->count++] = (char)('0' + value);
    return true;
}

/* a += sign × b, where b is no longer than a, and no greater if it is taken away. */
static bool accumulate(struct ks_decimal *a, int sign, const struct ks_decimal *b)
{
    int carry = 0;

    for (int place = 0; place < a->count; place++) {
        int sum = digit(a, place) + sign * digit(b, place) + carry;
        carry = sum < 0 ? -1 : sum > 9;
        a->digits[a->count - 1 - place] = (char)('0' + sum - 10 * carry);
    }
    if (carry) {
        if (a->count == KS_DECIMAL_MAX_DIGITS)
            return false;
        memmove(a->digits + 1, a->digits, (size_t)a->count++);
        a->digits[0] = '1';
    }
    normalise(a);
    return true;
}

static bool align(struct ks_decimal *a, struct ks_decimal *b)
{
    int scale = larger(a->scale, b->scale);
    return ks_decimal_rescale(a, scale) && ks_decimal_rescale(b, scale);
}

/* Each operation may change both operands, and returns whichever holds the result; NULL when that
 * has too many digits. */
static struct ks_decimal *add(struct ks_decimal *a, struct ks_decimal *b)
{
    if (!align(a, b))
        return NULL;
    if (is_smaller(a, b))
        return add(b, a);
    return accumulate(a, a->negative == b->negative ? 1 : -1, b) ? a : NULL;
}

static struct ks_decimal *multiply(struct ks_decimal *a, const struct ks_decimal *b)
{
    char product[KS_DECIMAL_MAX_DIGITS];
    int count = a->count + b->count, carry = 0;

    if (count > KS_DECIMAL_MAX_DIGITS || a->scale + b->scale > KS_DECIMAL_MAX_SCALE)
        return NULL;
    for (int place = 0; place < count; place++, carry /= 10) {
        for (int i = larger(0, place - b->count + 1); i <= place && i < a->count; i++)
            carry += digit(a, i) * digit(b, place - i);
        product[count - 1 - place] = (char)('0' + carry % 10);
    }
    memcpy(a->digits, product, (size_t)count);
    a->count = count;
    a->scale += b->scale;
    a->negative ^= b->negative;
    normalise(a);
    return a;
}

/* Leaves the quotient's digits in `a`. The remainder never has more than `a` had. */
static void long_division(struct ks_decimal *a, const struct ks_decimal *b, struct ks_decimal *rest)
{
    rest->negative = false;
    rest->count = 0;
    for (int i = 0; i < a->count; i++) {
        append_digit(rest, a->digits[i] - '0');
        for (a->digits[i] = '0'; !is_smaller(rest, b); a->digits[i]++)
            accumulate(rest, -1, b);
    }
    normalise(a);
}

static bool rounds_away(const struct ks_decimal *number, int dropped, enum ks_rounding way)
{
    if (way == KS_ROUND)
        return digit(number, dropped - 1) >= 5;
    if (way != (number->negative ? KS_FLOOR : KS_CEIL))
        return false;
    for (int place = 0; place < dropped && place < number->count; place++)
        if (digit(number, place))
            return true;
    return false;
}

static struct ks_decimal *round_to(struct ks_decimal *number, int scale, enum ks_rounding way)
{
    int dropped = number->scale - scale;

    if (dropped > 0) {
        bool away = rounds_away(number, dropped, way);
        struct ks_decimal one;

        ks_decimal_from_integer(1, scale, &one);
        number->count = larger(0, number->count - dropped);
        number->scale = scale;
        if (away && number->count)
            accumulate(number, 1, &one);
        else if (away)
            append_digit(number, 1);
        normalise(number);
    }
    return ks_decimal_rescale(number, larger(scale, 0)) ? number : NULL;
}

/* Which power of 10000 the number starts at, and its group of digits there. */
static int leading_group(const struct ks_decimal *number, int *group)
{
    int top = number->count - number->scale - 1;

    *group = 0;
    for (int i = 0; i <= ks_floor_mod(top, 4); i++)
        *group = *group * 10 + (i < number->count ? number->digits[i] - '0' : 0);
    return number->count ? (int)ks_floor_div(top, 4) : 0;
}

/* As many places as PostgreSQL gives it: 16 significant digits or more. */
static int quotient_scale(const struct ks_decimal *a, const struct ks_decimal *b)
{
    int first_a, first_b, power = leading_group(a, &first_a) - leading_group(b, &first_b);
    int wanted = 16 - 4 * (power - (first_a <= first_b));

    return larger(wanted < 1000 ? wanted : 1000, larger(a->scale, b->scale));
}

static struct ks_decimal *divide(struct ks_decimal *a, const struct ks_decimal *b)
{
    struct ks_decimal rest;
    int scale = quotient_scale(a, b);

    if (!ks_decimal_rescale(a, scale + 1 + b->scale))
        return NULL;
    a->negative ^= b->negative;
    long_division(a, b, &rest);
    a->scale = scale + 1;
    return round_to(a, scale, KS_ROUND);
}

static struct ks_decimal *modulo(struct ks_decimal *a, struct ks_decimal *b)
{
    struct ks_decimal rest;
    bool negative = a->negative;

    if (!align(a, b))
        return NULL;
    long_division(a, b, &rest);
    memcpy(a->digits, rest.digits, (size_t)rest.count);
    a->count = rest.count;
    a->negative = negative && rest.count;
    return a;
}

static struct ks_decimal *operate(struct ks_decimal *a, int symbol, struct ks_decimal *b)
{
    if (!ks_decimal_rescale(a, larger(a->scale, 0)) || !ks_decimal_rescale(b, larger(b->scale, 0)))
        return NULL;
    if (symbol == '-')
        b->negative = !b->negative && b->count;
    return symbol == '*'   ? multiply(a, b)
           : symbol == '/' ? divide(a, b)
           : symbol == '%' ? modulo(a, b)
                           : add(a, b);
}

static int give_decimal(struct ks_record *rec, struct ks_value *out,
                        const struct ks_decimal *result)
{
    return result ? ks_decimal_store(rec, result, out)
                  : ks_refuse(rec, "the result takes more than %d digits", KS_DECIMAL_MAX_DIGITS);
}

int ks_decimal_arithmetic(KS_BINARY, int symbol)
{
    struct ks_decimal left, right;

    if (!ks_decimal_load(rec, a, &left) || !ks_decimal_load(rec, b, &right))
        return 0;
    if ((symbol == '/' || symbol == '%') && !right.count)
        return ks_refuse(rec, "division by zero");
    return give_decimal(rec, out, operate(&left, symbol, &right));
}

int ks_decimal_sign(KS_UNARY, int symbol)
{
    struct ks_decimal number;

    if (!ks_decimal_load(rec, a, &number))
        return 0;
    if (symbol == '?')
        ks_decimal_from_integer(number.negative ? -1 : number.count > 0, 0, &number);
    else
        number.negative = symbol == '-' && !number.negative && number.count;
    return ks_decimal_store(rec, &number, out);
}

int ks_decimal_round(KS_BINARY, enum ks_rounding way)
{
    struct ks_decimal number;

    if (b->i > KS_DECIMAL_MAX_SCALE || b->i < -KS_DECIMAL_MAX_SCALE)
        return ks_refuse(rec, "cannot round to %ld places", b->i);
    return ks_decimal_load(rec, a, &number) &&
           give_decimal(rec, out, round_to(&number, (int)b->i, way));
}

int ks_decimal_near_float(KS_UNARY)
{
    struct ks_decimal number;

    if (!ks_decimal_load(rec, a, &number))
        return 0;
    const char *why = ks_decimal_nearest_float(&number, 64, &out->f);
    return !why || ks_decimal_refuse(rec, &number, why);
}
