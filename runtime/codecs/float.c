/* Floats as text. Everyday sizes take exact integer arithmetic; the rest go through libc, in a
 * spelling without a decimal point, which no locale changes. */
#include "runtime/codecs/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/arena.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/numeral.h"

/* digits × 10^exponent */
struct scientific {
    uint64_t digits;
    int exponent;
};

static double read_back(const char *text, bool single)
{
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static bool reads_back_as(struct scientific candidate, double number, bool single)
{
    char text[2 * KS_NUMBER_TEXT];
    snprintf(text, sizeof text, "%lue%d", candidate.digits, candidate.exponent);
    return read_back(text, single) == number;
}

static struct scientific round_to(double number, int count)
{
    char text[KS_NUMBER_TEXT];
    struct scientific result = {0};
    const char *at = text;

    snprintf(text, sizeof text, "%.*e", count - 1, number);
    for (; *at != 'e'; at++)
        if (ks_is_digit(*at))
            result.digits = result.digits * 10 + (uint64_t)(*at - '0');
    result.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return result;
}

static struct scientific shortest_by_trial(double number, bool single)
{
    bool is_normal = number >= (single ? FLT_MIN : DBL_MIN);
    int surely_kept = single ? FLT_DIG : DBL_DIG;

    for (int count = is_normal ? surely_kept : 1;; count++) {
        struct scientific nearest = round_to(number, count);
        if (reads_back_as(nearest, number, single))
            return nearest;
        nearest.digits++; /* a power of two has more room above it than below */
        if (reads_back_as(nearest, number, single))
            return nearest;
    }
}

static unsigned __int128 power_of_five(int exponent)
{
    unsigned __int128 power = 1;
    for (unsigned __int128 base = 5; exponent; exponent >>= 1, base *= base)
        if (exponent & 1)
            power *= base;
    return power;
}

/* Scales by the power of ten that makes the gap between neighbouring floats 1 to 10 wide. What
 * reads back as this float then holds at most one multiple of ten, which is the shortest if it is
 * there; otherwise all its integers are equally long, and the nearest wins. */
static struct scientific shortest(double number, bool single)
{
    enum {
        LEAST_EXPONENT = -102
    }; /* below this the products pass 128 bits */
    int bits = single ? FLT_MANT_DIG : DBL_MANT_DIG, exponent;
    uint64_t mantissa = (uint64_t)(frexp(number, &exponent) * (double)(UINT64_C(1) << bits));

    exponent -= bits;
    if (exponent > 0 || exponent < LEAST_EXPONENT)
        return shortest_by_trial(number, single);

    int places = (-exponent * 78913 + (1 << 18) - 1) >> 18; /* ceil(-exponent × log10(2)) */
    int shift = 2 - exponent - places;
    unsigned __int128 quarter = power_of_five(places), one = (unsigned __int128)1 << shift;
    unsigned __int128 middle = 4 * quarter * mantissa;
    unsigned ends_excluded = mantissa & 1;
    unsigned below = mantissa == UINT64_C(1) << (bits - 1) ? 1 : 2;

    uint64_t least = (uint64_t)((middle - below * quarter + ends_excluded + one - 1) >> shift);
    uint64_t most = (uint64_t)((middle + 2 * quarter - ends_excluded) >> shift);
    if (least > most)
        return shortest_by_trial(number, single);
    if (most - most % 10 >= least)
        return (struct scientific){most / 10, 1 - places};

    uint64_t nearest = (uint64_t)((middle + one / 2 - 1 + (middle >> shift & 1)) >> shift);
    return (struct scientific){nearest < least ? least : nearest, -places};
}

static char *append(char *out, const char *text, int size)
{
    return mempcpy(out, text, (size_t)size);
}

/* With an exponent only outside 1e-6 to 1e21, as JavaScript has it. */
static char *print_scientific(char *out, struct scientific number)
{
    static const char zeros[] = "000000000000000000000";
    char digits[KS_NUMBER_TEXT];

    for (; number.digits % 10000 == 0; number.digits /= 10000)
        number.exponent += 4;
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    int count = (int)ks_print_padded(digits, number.digits, 1);
    int point = count + number.exponent;

    if (point > 21 || point < -5) {
        *out++ = digits[0];
        if (count > 1)
            out = append(append(out, ".", 1), digits + 1, count - 1);
        out = append(out, point > 0 ? "e+" : "e-", 2);
        return out + ks_print_integer(out, abs(point - 1));
    }
    if (point <= 0)
        return append(append(append(out, "0.", 2), zeros, -point), digits, count);
    if (point >= count)
        return append(append(out, digits, count), zeros, point - count);
    return append(append(append(out, digits, point), ".", 1), digits + point, count - point);
}

static size_t print_float(char *out, double number, bool single)
{
    char *at = out;

    if (isnan(number))
        return (size_t)(append(at, "NaN", 3) - out);
    if (signbit(number))
        *at++ = '-';
    if (isinf(number))
        at = append(at, "Infinity", 8);
    else if (number == 0)
        *at++ = '0';
    else
        at = print_scientific(at, shortest(fabs(number), single));
    return (size_t)(at - out);
}

size_t ks_print_float64(char *out, double number)
{
    return print_float(out, number, false);
}

size_t ks_print_float32(char *out, float number)
{
    return print_float(out, number, true);
}

static const char *parse_name(const char *text, size_t size, double *out)
{
    static const struct {
        const char *name;
        double value;
    } names[] = {
        {"NaN", NAN},
        {"Infinity", INFINITY},
        {"+Infinity", INFINITY},
        {"-Infinity", -INFINITY},
        {"inf", INFINITY},
        {"+inf", INFINITY},
        {"-inf", -INFINITY},
    };

    for (size_t i = 0; i < KS_COUNT(names); i++) {
        if (strlen(names[i].name) == size && strncasecmp(names[i].name, text, size) == 0) {
            *out = names[i].value;
            return NULL;
        }
    }
    return "is not a number";
}

/* One operation on two exact floats rounds correctly. */
static bool parse_short(const struct ks_numeral *numeral, bool single, double *out)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

    if (numeral->count > KS_NUMERAL_SMALL || labs(numeral->scale) > (single ? 10 : 22) ||
        numeral->small >> (single ? FLT_MANT_DIG : DBL_MANT_DIG))
        return false;

    double digits = (double)numeral->small, power = powers[labs(numeral->scale)];
    double number = numeral->scale < 0 ? digits * power : digits / power;
    *out = single ? (float)number : number;
    return true;
}

static const char *parse_long(const struct ks_numeral *numeral, bool single, double *out)
{
    char text[KS_DECIMAL_MAX_DIGITS + KS_NUMBER_TEXT], *at = text;

    if (numeral->count > KS_DECIMAL_MAX_DIGITS)
        return "has more than 4096 digits";
    *at++ = '0';
    for (const char *digit = numeral->first; digit < numeral->last; digit++)
        if (*digit != '.')
            *at++ = *digit;
    *at++ = 'e';
    at[ks_print_integer(at, -numeral->scale)] = '\0';

    *out = read_back(text, single);
    if (isinf(*out) || (*out == 0 && numeral->count))
        return single ? "is out of range for float32" : "is out of range for float64";
    return NULL;
}

static const char *parse_float(const char *text, size_t size, bool single, double *out)
{
    struct ks_numeral numeral;
    if (!ks_numeral_read(text, size, &numeral))
        return parse_name(text, size, out);

    const char *why = parse_short(&numeral, single, out) ? NULL : parse_long(&numeral, single, out);
    if (!why && numeral.negative)
        *out = -*out;
    return why;
}

const char *ks_parse_float64(const void *text, size_t size, double *out)
{
    return parse_float(text, size, false, out);
}

const char *ks_parse_float32(const void *text, size_t size, double *out)
{
    return parse_float(text, size, true, out);
}
