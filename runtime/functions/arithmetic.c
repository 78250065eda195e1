/* Arithmetic on integers and floats. */
#include "runtime/abi/sql.h"

#include <math.h>

#include "runtime/abi/cast.h"
#include "runtime/functions/result.h"

static int overflows(ks_i64 a, int symbol, ks_i64 b, ks_i64 *out)
{
    if (symbol == '+')
        return __builtin_add_overflow(a, b, out);
    if (symbol == '-')
        return __builtin_sub_overflow(a, b, out);
    if (symbol == '*' || (symbol == '/' && b == -1))
        return __builtin_mul_overflow(a, b, out);
    *out = symbol == '/' ? a / b : b == -1 ? 0 : a % b;
    return false;
}

int ks_integer_arithmetic(KS_BINARY, int symbol)
{
    if ((symbol == '/' || symbol == '%') && !b->i)
        return ks_refuse(rec, "division by zero");
    return !overflows(a->i, symbol, b->i, &out->i) ||
           ks_refuse(rec, "%ld %c %ld is out of range for int64", a->i, symbol, b->i);
}

/* Infinity and 0 are results only where the arguments call for them. */
static int give_float(struct ks_record *rec, struct ks_value *out, double result,
                      bool may_be_infinite, bool may_be_zero)
{
    if ((isinf(result) && !may_be_infinite) || (result == 0 && !may_be_zero))
        return ks_refuse(rec, "the result is too %s for a float64",
                         result == 0 ? "small" : "large");
    return ks_give_float(out, result);
}

int ks_float_arithmetic(KS_BINARY, int symbol)
{
    double x = a->f, y = b->f;
    bool infinite = isinf(x) || isinf(y);

    if (symbol == '+' || symbol == '-')
        return give_float(rec, out, symbol == '+' ? x + y : x - y, infinite, true);
    if (symbol == '*')
        return give_float(rec, out, x * y, infinite, x == 0 || y == 0);
    if (y == 0 && !isnan(x))
        return ks_refuse(rec, "division by zero");
    if (symbol == '%')
        return ks_give_float(out, fmod(x, y));
    return give_float(rec, out, x / y, infinite, x == 0 || infinite);
}

int ks_integer_sign(KS_UNARY, int symbol)
{
    if (symbol == '?')
        return ks_give_integer(out, (a->i > 0) - (a->i < 0));
    if (symbol == '|' && a->i >= 0)
        return ks_give_integer(out, a->i);
    return ks_integer_arithmetic(rec, out, &(struct ks_value){.i = 0}, a, '-');
}

int ks_float_sign(KS_UNARY, int symbol)
{
    (void)rec;
    if (symbol == '?')
        return ks_give_float(out, (a->f > 0) - (a->f < 0));
    return ks_give_float(out, symbol == '|' ? fabs(a->f) : -a->f);
}

int ks_integer_round(KS_BINARY, enum ks_rounding way)
{
    struct ks_value exact, rounded;

    if (b->i >= 0)
        return ks_give_integer(out, a->i);
    return ks_integer_to_decimal(rec, &exact, a) &&
           ks_decimal_round(rec, &rounded, &exact, b, way) &&
           ks_decimal_to_int64(rec, out, &rounded);
}

/* Places are decimal, so a float is rounded to them as the decimal that it prints as. */
static int round_float(KS_BINARY, enum ks_rounding way, int bits)
{
    static double (*const to_whole[])(double) = {
        [KS_ROUND] = rint,
        [KS_TRUNC] = trunc,
        [KS_FLOOR] = floor,
        [KS_CEIL] = ceil,
    };
    struct ks_value exact, rounded;

    if (!b->i || !isfinite(a->f))
        return ks_give_float(out, to_whole[way](a->f));
    return ks_float_to_decimal(rec, &exact, a, bits) &&
           ks_decimal_round(rec, &rounded, &exact, b, way) &&
           ks_decimal_near_float(rec, out, &rounded);
}

int ks_float_round(KS_BINARY, enum ks_rounding way)
{
    return round_float(rec, out, a, b, way, 64);
}

int ks_float32_round(KS_BINARY, enum ks_rounding way)
{
    return round_float(rec, out, a, b, way, 32);
}

int ks_integer_near_float(KS_UNARY)
{
    (void)rec;
    return ks_give_float(out, (double)a->i);
}

int ks_float_power(KS_BINARY)
{
    double result = pow(a->f, b->f);
    bool infinite = isinf(a->f) || isinf(b->f);

    if (a->f == 0 && b->f < 0)
        return ks_refuse(rec, "zero has no negative power");
    if (a->f < 0 && !isnan(b->f) && floor(b->f) != b->f)
        return ks_refuse(rec, "a negative number has no fractional power");
    return give_float(rec, out, result, infinite, infinite || a->f == 0);
}

int ks_float_sqrt(KS_UNARY)
{
    return a->f < 0 ? ks_refuse(rec, "a negative number has no square root")
                    : ks_give_float(out, sqrt(a->f));
}

int ks_float_exp(KS_UNARY)
{
    return give_float(rec, out, exp(a->f), isinf(a->f), isinf(a->f));
}

static int logarithm(KS_UNARY, double (*function)(double))
{
    return a->f <= 0 ? ks_refuse(rec, "only a positive number has a logarithm")
                     : ks_give_float(out, function(a->f));
}

int ks_float_ln(KS_UNARY)
{
    return logarithm(rec, out, a, log);
}

int ks_float_log10(KS_UNARY)
{
    return logarithm(rec, out, a, log10);
}
