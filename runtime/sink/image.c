#include "runtime/sink/image.h"

#include <math.h>
#include <sys/param.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

size_t ks_image_begin(struct ks_buffer *out, enum ks_image_kind kind)
{
    ks_image_put_bytes(out, kind, NULL, 0);
    return ks_buffer_size(out);
}

void ks_image_end(struct ks_buffer *out, size_t start)
{
    uint32_t size = (uint32_t)(ks_buffer_size(out) - start);
    memcpy(out->start + start - sizeof size, &size, sizeof size);
}

void ks_image_put_float(struct ks_buffer *out, double number)
{
    if (number >= -0x1p63 && number < 0x1p63 && number == (double)(int64_t)number)
        ks_image_put_word(out, KS_IMAGE_INTEGER, (int64_t)number);
    else
        ks_image_put_word(out, KS_IMAGE_FLOAT,
                          (struct ks_value){.f = isnan(number) ? NAN : number}.i);
}

static double float_of(const ks_u8 *image)
{
    return (struct ks_value){.i = ks_image_word(image)}.f;
}

static bool is_number(const ks_u8 *image)
{
    return *image == KS_IMAGE_INTEGER || *image == KS_IMAGE_FLOAT || *image == KS_IMAGE_DECIMAL;
}

static bool load_number(const ks_u8 *image, struct ks_decimal *out)
{
    struct ks_buffer text = {0};
    ks_image_print(&text, image);
    bool is_finite = !ks_decimal_parse(text.start, ks_buffer_size(&text), out);
    ks_buffer_free(&text);
    return is_finite;
}

static int compare_bytes(const ks_u8 *a, size_t a_size, const ks_u8 *b, size_t b_size)
{
    int order = memcmp(a, b, MIN(a_size, b_size));
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

/* Collations agree on digits in the same place, as those of two ISO times are. */
static bool differ_in_digit(struct ks_value a, struct ks_value b)
{
    size_t i = 0;
    while (i < a.size && i < b.size && a.p[i] == b.p[i])
        i++;
    return i == a.size || i == b.size || (ks_is_digit(a.p[i]) && ks_is_digit(b.p[i]));
}

int ks_image_compare(const ks_u8 *a, const ks_u8 *b, bool *is_sure)
{
    if (*a == *b && *a >= KS_IMAGE_INTEGER && *a < KS_IMAGE_DECIMAL && *a != KS_IMAGE_FLOAT)
        return (ks_image_word(a) > ks_image_word(b)) - (ks_image_word(a) < ks_image_word(b));
    struct ks_decimal x, y;
    if (is_number(a) && is_number(b) && load_number(a, &x) && load_number(b, &y))
        return ks_decimal_compare(&x, &y);
    if (*a == *b && *a > KS_IMAGE_DECIMAL) {
        struct ks_value first = ks_image_bytes(a), second = ks_image_bytes(b);
        *is_sure &= *a == KS_IMAGE_BYTES || differ_in_digit(first, second);
        return compare_bytes(first.p, first.size, second.p, second.size);
    }
    *is_sure &= *a < KS_IMAGE_INTEGER && *b < KS_IMAGE_INTEGER;
    return *a - *b;
}

/* Beyond Latin-1, Greek and Cyrillic, a capital that has a small letter mostly comes just before
 * it. To take too much for equal does no harm. */
static uint32_t folded(uint32_t character)
{
    static const char latin[] = /* from U+00C0 */
        "aaaaaaaceeeeiiiidnooooo*ouuuuyts"
        "aaaaaaaceeeeiiiidnooooo/ouuuuyty"
        "aaaaaaccccccccddddeeeeeeeeeegggg"
        "gggghhhhiiiiiiiiiiiijjkkklllllll"
        "lllnnnnnnnnnoooooooorrrrrrssssss"
        "ssttttttuuuuuuuuuuuuwwyyyzzzzzzs";
    if (character < 0xc0)
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    if (character < 0xc0 + sizeof latin - 1)
        return (uint32_t)latin[character - 0xc0];
    if ((character >= 0x391 && character <= 0x3ab) || (character >= 0x410 && character <= 0x42f))
        return character + 0x20;
    if (character >= 0x400 && character <= 0x40f)
        return character + 0x50;
    bool is_paired = character < 0x250 || (character >= 0x460 && character < 0x530) ||
                     (character >= 0x1e00 && character < 0x1f00);
    return is_paired ? character | 1 : character;
}

void ks_image_fold(struct ks_buffer *out, const ks_u8 *image)
{
    struct ks_value text = *image == KS_IMAGE_TEXT ? ks_image_bytes(image) : (struct ks_value){0};
    if (!text.p || !ks_utf8_valid(text.p, text.size)) {
        ks_put(out, image, ks_image_size(image));
        return;
    }
    const ks_u8 *end = text.p + text.size;
    while (end > text.p && end[-1] == ' ')
        end--;
    size_t start = ks_image_begin(out, KS_IMAGE_TEXT);
    for (const ks_u8 *at = text.p; at < end;) {
        size_t size = *at < 0x80 ? 1 : ks_utf8_character(at, end);
        ks_u8 *room = ks_buffer_room(out, sizeof(uint32_t));
        out->at += ks_utf8_encode(folded(size == 1 ? *at : ks_utf8_decode(at, size)), room);
        at += size;
    }
    ks_image_end(out, start);
}

static size_t print_word(char *text, const ks_u8 *image)
{
    int64_t word = ks_image_word(image);
    switch (*image) {
    case KS_IMAGE_FLOAT:
        return ks_print_float64(text, float_of(image));
    case KS_IMAGE_DATE:
        return ks_print_date(text, word);
    case KS_IMAGE_TIME:
        return ks_print_time(text, word, KS_MICROS);
    case KS_IMAGE_TIMESTAMP:
        if (ks_is_infinite(word) || word < KS_INFINITY - KS_IMAGE_EPOCH)
            return ks_print_timestamp(text, word + (ks_is_infinite(word) ? 0 : KS_IMAGE_EPOCH),
                                      KS_MICROS);
        __attribute__((fallthrough));
    default:
        return ks_print_integer(text, word);
    }
}

void ks_image_print(struct ks_buffer *json, const ks_u8 *image)
{
    if (*image < KS_IMAGE_INTEGER) {
        ks_puts(json, *image == KS_IMAGE_TRUE    ? "true"
                      : *image == KS_IMAGE_FALSE ? "false"
                                                 : "null");
        return;
    }
    if (*image < KS_IMAGE_DECIMAL) {
        char text[KS_TIME_TEXT];
        size_t size = print_word(text, image);
        if (*image == KS_IMAGE_INTEGER || (*image == KS_IMAGE_FLOAT && isfinite(float_of(image))))
            ks_put(json, text, size);
        else
            ks_json_quote(json, text, size);
        return;
    }
    struct ks_value bytes = ks_image_bytes(image);
    if (*image == KS_IMAGE_TEXT) {
        ks_json_quote(json, bytes.p, bytes.size);
    } else if (*image == KS_IMAGE_BYTES) {
        ks_json_quote_base64(json, bytes.p, bytes.size);
    } else {
        ks_put(json, bytes.p, bytes.size);
    }
}
