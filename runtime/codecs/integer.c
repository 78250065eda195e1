/* Integers as text. */
#include "runtime/codecs/number.h"

#include <string.h>

#include "runtime/codecs/decimal.h"
#include "runtime/codecs/numeral.h"

size_t ks_print_padded(char *out, uint64_t number, int width)
{
    int size = 1;
    for (uint64_t bound = 10; number >= bound && size < 20; bound *= 10)
        size++;
    if (size < width)
        size = width;

    int left = size;
    for (; left >= 2; left -= 2, number /= 100) {
        unsigned pair = (unsigned)(number % 100);
        out[left - 2] = (char)('0' + pair / 10);
        out[left - 1] = (char)('0' + pair % 10);
    }
    if (left)
        out[0] = (char)('0' + number);
    return (size_t)size;
}

size_t ks_print_integer(char *out, int64_t number)
{
    if (number >= 0)
        return ks_print_padded(out, (uint64_t)number, 1);
    *out = '-';
    return 1 + ks_print_padded(out + 1, -(uint64_t)number, 1);
}

static const char *parse_unusual_integer(const void *text, size_t size, int64_t *out)
{
    struct ks_decimal number;
    const char *why = ks_decimal_parse(text, size, &number);

    if (why || ks_decimal_to_integer(&number, out))
        return why;
    ks_decimal_trim(&number, 0);
    return number.scale > 0 ? "is not a whole number" : "is out of range for int64";
}

/* Nothing but digits, and too few to overflow. */
static bool parse_digits(const char *text, size_t size, int64_t *out)
{
    if (!size || size >= KS_NUMERAL_SMALL)
        return false;
    int64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        if (!ks_is_digit(text[i]))
            return false;
        number = number * 10 + (text[i] - '0');
    }
    *out = number;
    return true;
}

const char *ks_parse_integer(const void *text, size_t size, int64_t *out)
{
    if (parse_digits(text, size, out))
        return NULL;
    struct ks_numeral numeral;
    if (!ks_numeral_read(text, size, &numeral) || numeral.scale ||
        numeral.count >= KS_NUMERAL_SMALL)
        return parse_unusual_integer(text, size, out);
    *out = numeral.negative ? -(int64_t)numeral.small : (int64_t)numeral.small;
    return NULL;
}
