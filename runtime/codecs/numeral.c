/* Takes a number's text apart. */
#include "runtime/codecs/numeral.h"

/* Past any limit that a caller has, and far from overflow. */
#define HUGE_EXPONENT (INT64_C(1) << 40)

static const char *scan_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static const char *scan_digits(const char *at, const char *end, struct ks_numeral *out)
{
    if (!out->count) {
        while (at < end && *at == '0')
            at++;
        out->first = at;
    }

    const char *start = at;
    uint64_t small = out->small;
    for (; at < end && ks_is_digit(*at); at++)
        small = small * 10 + (uint64_t)(*at - '0');
    out->small = small;
    out->count += (size_t)(at - start);
    return out->last = at;
}

static const char *scan_exponent(const char *at, const char *end, int64_t *scale)
{
    if (at == end || (*at != 'e' && *at != 'E'))
        return at;

    bool negative;
    const char *digit = scan_sign(at + 1, end, &negative);
    if (digit == end || !ks_is_digit(*digit))
        return at;

    int64_t exponent = 0;
    for (; digit < end && ks_is_digit(*digit); digit++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*digit - '0');
    *scale += negative ? exponent : -exponent;
    return digit;
}

const char *ks_numeral_scan(const char *at, const char *end, struct ks_numeral *out)
{
    *out = (struct ks_numeral){0};
    const char *whole = scan_sign(at, end, &out->negative);
    at = scan_digits(whole, end, out);
    bool has_whole = at > whole;

    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, out);
        out->scale = at - fraction;
    }
    return has_whole || out->scale ? scan_exponent(at, end, &out->scale) : NULL;
}
