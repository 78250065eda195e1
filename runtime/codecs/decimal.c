/* Decimals between bytes, digits and text. */
#include "runtime/codecs/decimal.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/numeral.h"

static const char too_long[] = "has more than 4096 digits";
static const char too_far[] = "has digits more than 16383 places from the point";

/* Long conversions go nine digits at a time. */
enum {
    CHUNK_DIGITS = 9,
    CHUNK = 1000000000
};

const char *ks_decimal_parse(const void *text, size_t size, struct ks_decimal *out)
{
    struct ks_numeral numeral;
    if (!ks_numeral_read(text, size, &numeral))
        return "is not a number";
    if (numeral.count > KS_DECIMAL_MAX_DIGITS)
        return too_long;
    if (!numeral.count && numeral.scale < 0)
        numeral.scale = 0;
    if (labs(numeral.scale) > KS_DECIMAL_MAX_SCALE)
        return too_far;

    out->negative = numeral.negative && numeral.count;
    out->scale = (int)numeral.scale;
    out->count = 0;
    for (const char *at = numeral.first; at < numeral.last; at++)
        if (*at != '.')
            out->digits[out->count++] = *at;
    return NULL;
}

static void put_zeros(struct ks_buffer *out, int count)
{
    if (count <= 0)
        return;
    memset(ks_buffer_room(out, (size_t)count), '0', (size_t)count);
    out->at += count;
}

void ks_decimal_print(const struct ks_decimal *number, struct ks_buffer *out)
{
    int whole = number->count - number->scale;
    int before = whole < 0 ? 0 : whole > number->count ? number->count : whole;

    if (number->negative)
        ks_putc(out, '-');
    ks_put(out, number->digits, (size_t)before);
    put_zeros(out, before ? whole - before : 1);
    if (number->scale > 0) {
        ks_putc(out, '.');
        put_zeros(out, -whole);
        ks_put(out, number->digits + before, (size_t)(number->count - before));
    }
}

void ks_decimal_from_integer(__int128 unscaled, int scale, struct ks_decimal *out)
{
    const uint64_t split = UINT64_C(10000000000000000000);
    unsigned __int128 size =
        unscaled < 0 ? -(unsigned __int128)unscaled : (unsigned __int128)unscaled;
    size_t count = 0;

    if (size >= split) {
        count = ks_print_padded(out->digits, (uint64_t)(size / split), 1);
        count += ks_print_padded(out->digits + count, (uint64_t)(size % split), 19);
    } else if (size) {
        count = ks_print_padded(out->digits, (uint64_t)size, 1);
    }
    out->negative = unscaled < 0;
    out->scale = scale;
    out->count = (int)count;
}

static void negate_bytes(ks_u8 *bytes, size_t size)
{
    unsigned carry = 1;

    while (size--) {
        carry += (ks_u8)~bytes[size];
        bytes[size] = (ks_u8)carry;
        carry >>= 8;
    }
}

/* Returns the remainder. */
static uint64_t divide_by_chunk(ks_u8 *bytes, size_t size)
{
    uint64_t rest = 0;

    for (size_t i = 0; i < size; i++) {
        rest = rest << 8 | bytes[i];
        bytes[i] = (ks_u8)(rest / CHUNK);
        rest %= CHUNK;
    }
    return rest;
}

static const char *from_many_bytes(const ks_u8 *bytes, size_t size, struct ks_decimal *out)
{
    ks_u8 magnitude[KS_DECIMAL_MAX_BYTES];
    char digits[KS_DECIMAL_MAX_BYTES * 3];
    char *end = digits + sizeof digits, *first = end;

    if (size > sizeof magnitude)
        return too_long;
    memcpy(magnitude, bytes, size);
    out->negative = bytes[0] >= 0x80;
    if (out->negative)
        negate_bytes(magnitude, size);

    for (size_t top = 0; top < size;) {
        first -= CHUNK_DIGITS;
        ks_print_padded(first, divide_by_chunk(magnitude + top, size - top), CHUNK_DIGITS);
        while (top < size && !magnitude[top])
            top++;
    }
    while (first < end && *first == '0')
        first++;
    if (end - first > KS_DECIMAL_MAX_DIGITS)
        return too_long;
    out->count = (int)(end - first);
    memcpy(out->digits, first, (size_t)out->count);
    return NULL;
}

/* How many leading bytes only repeat the sign. */
static size_t sign_padding(const ks_u8 *bytes, size_t size)
{
    size_t count = 0;

    while (count + 1 < size && bytes[count] == (bytes[count + 1] >= 0x80 ? 0xff : 0))
        count++;
    return count;
}

const char *ks_decimal_from_bytes(const ks_u8 *bytes, size_t size, int scale,
                                  struct ks_decimal *out)
{
    if (!size)
        return "has no bytes";
    if (scale > KS_DECIMAL_MAX_SCALE || scale < -KS_DECIMAL_MAX_SCALE)
        return too_far;

    size_t padding = sign_padding(bytes, size);
    out->scale = scale;
    if (size - padding > sizeof(__int128))
        return from_many_bytes(bytes + padding, size - padding, out);

    unsigned __int128 bits = bytes[0] >= 0x80 ? ~(unsigned __int128)0 : 0;
    for (size_t i = padding; i < size; i++)
        bits = bits << 8 | bytes[i];
    ks_decimal_from_integer((__int128)bits, scale, out);
    return NULL;
}

size_t ks_decimal_to_bytes(const struct ks_decimal *number, ks_u8 out[KS_DECIMAL_MAX_BYTES])
{
    size_t size = (size_t)number->count * 416 / 1000 + 2; /* a digit is 0.4153 bytes */
    if (size > KS_DECIMAL_MAX_BYTES)
        size = KS_DECIMAL_MAX_BYTES;
    memset(out, 0, size);

    for (int done = 0; done < number->count;) {
        uint64_t carry = 0, factor = 1;
        for (; done < number->count && factor < CHUNK; done++, factor *= 10)
            carry = carry * 10 + (uint64_t)(number->digits[done] - '0');
        for (size_t i = size; i--; carry >>= 8) {
            carry += out[i] * factor;
            out[i] = (ks_u8)carry;
        }
    }
    if (number->negative)
        negate_bytes(out, size);

    size_t padding = sign_padding(out, size);
    memmove(out, out + padding, size - padding);
    return size - padding;
}

/* The digit that counts 10^place. */
static int digit_at(const struct ks_decimal *number, int place)
{
    int index = number->count - number->scale - 1 - place;
    return index >= 0 && index < number->count ? number->digits[index] - '0' : 0;
}

static bool has_digits_past(const struct ks_decimal *number, int scale)
{
    for (int i = number->count - 1; i >= 0 && i >= number->count - (number->scale - scale); i--)
        if (number->digits[i] != '0')
            return true;
    return false;
}

bool ks_decimal_to_integer(const struct ks_decimal *number, int64_t *out)
{
    int whole = number->count ? number->count - number->scale : 0;
    if (whole > KS_NUMERAL_SMALL || has_digits_past(number, 0))
        return false;

    uint64_t size = 0;
    while (whole-- > 0)
        size = size * 10 + (uint64_t)digit_at(number, whole);
    *out = (int64_t)(number->negative ? -size : size);
    return size <= (uint64_t)INT64_MAX + number->negative;
}

const char *ks_decimal_nearest_float(const struct ks_decimal *number, int bits, double *out)
{
    char text[KS_DECIMAL_MAX_DIGITS + KS_NUMBER_TEXT], *at = text;

    *at++ = number->negative ? '-' : '0';
    at = mempcpy(at, number->digits, (size_t)number->count);
    *at++ = 'e';
    size_t size = (size_t)(at - text) + ks_print_integer(at, -number->scale);
    return bits == 32 ? ks_parse_float32(text, size, out) : ks_parse_float64(text, size, out);
}

bool ks_decimal_rescale(struct ks_decimal *number, int scale)
{
    if (abs(scale) > KS_DECIMAL_MAX_SCALE || has_digits_past(number, scale))
        return false;

    int count = number->count ? number->count + scale - number->scale : 0;
    if (count > KS_DECIMAL_MAX_DIGITS)
        return false;
    if (count > number->count)
        memset(number->digits + number->count, '0', (size_t)(count - number->count));
    number->count = count;
    number->scale = scale;
    return true;
}

void ks_decimal_trim(struct ks_decimal *number, int least_scale)
{
    if (!number->count && number->scale > least_scale)
        number->scale = least_scale;
    while (number->scale > least_scale && number->digits[number->count - 1] == '0') {
        number->count--;
        number->scale--;
    }
}

static int sign_of(const struct ks_decimal *number)
{
    return number->negative ? -1 : number->count > 0;
}

int ks_decimal_compare(const struct ks_decimal *a, const struct ks_decimal *b)
{
    int sign = sign_of(a);
    if (sign != sign_of(b) || !sign)
        return sign - sign_of(b);

    int whole = a->count - a->scale;
    int difference = whole - (b->count - b->scale);
    for (int i = 1; !difference && (i <= a->count || i <= b->count); i++)
        difference = digit_at(a, whole - i) - digit_at(b, whole - i);
    return sign * difference;
}

int ks_decimal_load(struct ks_record *rec, const struct ks_value *value, struct ks_decimal *out)
{
    const char *why = ks_decimal_from_bytes(value->p, value->size, value->scale, out);
    if (why)
        ks_refuse(rec, "the decimal %s", why);
    return !why;
}

int ks_decimal_store(struct ks_record *rec, const struct ks_decimal *number, struct ks_value *out)
{
    ks_u8 bytes[KS_DECIMAL_MAX_BYTES];
    size_t size = ks_decimal_to_bytes(number, bytes);

    out->p = memcpy(ks_scratch(rec, size), bytes, size);
    out->size = size;
    out->scale = number->scale;
    return 1;
}

int ks_decimal_refuse(struct ks_record *rec, const struct ks_decimal *number, const char *why)
{
    enum {
        SHOWN = 60
    };
    struct ks_buffer text = {0};

    ks_decimal_print(number, &text);
    ks_refuse(rec, "%.*s%s %s", SHOWN, ks_buffer_text(&text),
              ks_buffer_size(&text) > SHOWN ? "..." : "", why);
    ks_buffer_free(&text);
    return 0;
}

int ks_decimal_fit(struct ks_record *rec, struct ks_decimal *number, int precision, int scale)
{
    struct ks_buffer why = {0};

    if (has_digits_past(number, scale))
        ks_printf(&why, "would be rounded at scale %d", scale);
    else if (precision && number->count && number->count + scale - number->scale > precision)
        ks_printf(&why, "is too large for precision %d and scale %d", precision, scale);
    else if (!ks_decimal_rescale(number, scale))
        ks_printf(&why, "%s at scale %d", too_long, scale);
    else
        return 1;

    ks_decimal_refuse(rec, number, ks_buffer_text(&why));
    ks_buffer_free(&why);
    return 0;
}
