#include "runtime/sink/image.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

enum {
    MOST_ZEROS = 20 /* that are printed in place of an exponent */
};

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

/* Without zeros at either end. */
struct digits {
    bool negative;
    const char *first;
    int64_t count, scale;
};

static struct digits trimmed(bool negative, const char *first, size_t count, int64_t scale)
{
    for (; count && *first == '0'; count--)
        first++;
    for (; count && first[count - 1] == '0'; count--)
        scale--;
    return (struct digits){negative && count, first, (int64_t)count, count ? scale : 0};
}

static void put_zeros(struct ks_buffer *out, int64_t count)
{
    while (count-- > 0)
        ks_putc(out, '0');
}

static void print_digits(struct ks_buffer *out, struct digits number)
{
    int64_t whole = number.count - number.scale;
    if (number.negative)
        ks_putc(out, '-');
    if (number.scale < -MOST_ZEROS || whole < -MOST_ZEROS) {
        ks_put(out, number.first, (size_t)number.count);
        ks_printf(out, "e%ld", -number.scale);
        return;
    }
    int64_t before = MAX(MIN(whole, number.count), 0);
    ks_put(out, number.first, (size_t)before);
    put_zeros(out, before ? -number.scale : 1);
    if (number.scale > 0)
        ks_putc(out, '.');
    put_zeros(out, -whole);
    ks_put(out, number.first + before, (size_t)(number.count - before));
}

void ks_image_put_digits(struct ks_buffer *out, bool negative, const char *digits, size_t count,
                         int64_t scale)
{
    struct digits number = trimmed(negative, digits, count, scale);
    if (number.scale <= 0 && number.count - number.scale <= KS_NUMERAL_SMALL) {
        uint64_t size = 0;
        for (int64_t i = 0; i < number.count - number.scale; i++)
            size = size * 10 + (uint64_t)(i < number.count ? number.first[i] - '0' : 0);
        if (size - number.negative <= INT64_MAX) {
            ks_image_put_word(out, KS_IMAGE_INTEGER, (int64_t)(number.negative ? -size : size));
            return;
        }
    }
    size_t start = ks_image_begin(out, KS_IMAGE_DECIMAL);
    print_digits(out, number);
    ks_image_end(out, start);
}

/* Without the point. The caller frees them. */
static char *digits_of(const struct ks_numeral *numeral)
{
    char *digits = ks_resize(NULL, numeral->count + 1), *to = digits;
    for (const char *at = numeral->first; to < digits + numeral->count; at++)
        if (*at != '.')
            *to++ = *at;
    return digits;
}

void ks_image_put_numeral(struct ks_buffer *out, const void *text, size_t size)
{
    struct ks_numeral numeral;
    if (!ks_numeral_read(text, size, &numeral)) {
        ks_image_put_bytes(out, KS_IMAGE_TEXT, text, size);
        return;
    }
    char *digits = digits_of(&numeral);
    ks_image_put_digits(out, numeral.negative, digits, numeral.count, numeral.scale);
    free(digits);
}

/* Where it is in the output. */
struct member {
    size_t start, name_size, size;
};

/* A document is rewritten without white space, with its members in order and the last of each name,
 * and with one spelling for each string and number. It is known to be well-formed. */
struct document {
    const ks_u8 *at, *end;
    struct ks_buffer *out;
    struct ks_buffer spare;
    KS_LIST(struct member) members; /* of the objects that are open */
};

static void rewrite_value(struct document *d);

static void rewrite_string(struct document *d)
{
    struct ks_json_fault fault;
    const ks_u8 *start = d->at;
    d->at = ks_json_skip(start, d->end, &fault);
    size_t size = (size_t)(d->at - start);
    ks_buffer_truncate(&d->spare, 0);
    const ks_u8 *end =
        memchr(start, '\\', size)
            ? ks_json_unescape(start + 1, size - 2, ks_buffer_room(&d->spare, size), &fault)
            : NULL;
    if (end)
        ks_json_quote(d->out, d->spare.start, (size_t)(end - d->spare.start));
    else
        ks_put(d->out, start, size);
}

static void rewrite_number(struct document *d)
{
    struct ks_numeral numeral;
    d->at = (const ks_u8 *)ks_numeral_scan((const char *)d->at, (const char *)d->end, &numeral);
    char *digits = digits_of(&numeral);
    print_digits(d->out, trimmed(numeral.negative, digits, numeral.count, numeral.scale));
    free(digits);
}

/* Passes a bracket or a comma, and returns whether an item follows. */
static bool has_item(struct document *d)
{
    ks_u8 mark = ks_json_next(&d->at, d->end);
    d->at++;
    if (mark == ']' || mark == '}')
        return false;
    mark = ks_json_next(&d->at, d->end);
    d->at += mark == ']' || mark == '}';
    return mark != ']' && mark != '}';
}

static void rewrite_array(struct document *d)
{
    ks_putc(d->out, '[');
    for (bool is_first = true; has_item(d); is_first = false) {
        if (!is_first)
            ks_putc(d->out, ',');
        rewrite_value(d);
    }
    ks_putc(d->out, ']');
}

static int compare_bytes(const ks_u8 *a, size_t a_size, const ks_u8 *b, size_t b_size)
{
    int order = memcmp(a, b, MIN(a_size, b_size));
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static int compare_names(const struct member *a, const struct member *b, const ks_u8 *text)
{
    return compare_bytes(text + a->start, a->name_size, text + b->start, b->name_size);
}

static int compare_members(const void *first, const void *second, void *text)
{
    const struct member *a = first, *b = second;
    int order = compare_names(a, b, text);
    return order ? order : a->start < b->start ? -1 : 1;
}

static void rewrite_object(struct document *d)
{
    size_t first = d->members.count, start = ks_buffer_size(d->out);
    while (has_item(d)) {
        struct member member = {.start = ks_buffer_size(d->out)};
        rewrite_string(d);
        member.name_size = ks_buffer_size(d->out) - member.start;
        ks_putc(d->out, ks_json_next(&d->at, d->end));
        d->at++;
        rewrite_value(d);
        member.size = ks_buffer_size(d->out) - member.start;
        ks_push(KS_HEAP, &d->members, member);
    }
    if (d->members.count > first)
        qsort_r(d->members.items + first, d->members.count - first, sizeof(struct member),
                compare_members, d->out->start);
    ks_buffer_truncate(&d->spare, 0);
    ks_putc(&d->spare, '{');
    for (size_t i = first; i < d->members.count; i++) {
        const struct member *member = &d->members.items[i];
        bool is_last = i + 1 == d->members.count;
        if (!is_last && !compare_names(member, member + 1, d->out->start))
            continue;
        ks_put(&d->spare, d->out->start + member->start, member->size);
        if (!is_last)
            ks_putc(&d->spare, ',');
    }
    ks_putc(&d->spare, '}');
    d->members.count = first;
    ks_buffer_truncate(d->out, start);
    ks_put(d->out, d->spare.start, ks_buffer_size(&d->spare));
}

static void rewrite_value(struct document *d)
{
    ks_u8 first = ks_json_next(&d->at, d->end);
    size_t size = first == 'f' ? strlen("false") : strlen("true");
    switch (ks_json_kind_of(first)) {
    case KS_JSON_OBJECT:
        rewrite_object(d);
        break;
    case KS_JSON_ARRAY:
        rewrite_array(d);
        break;
    case KS_JSON_STRING:
        rewrite_string(d);
        break;
    case KS_JSON_NUMBER:
        rewrite_number(d);
        break;
    default:
        ks_put(d->out, d->at, size);
        d->at += size;
    }
}

void ks_image_put_json(struct ks_buffer *out, const void *text, size_t size)
{
    struct ks_json_fault fault;
    if (!ks_json_validate(text, size, &fault)) {
        ks_image_put_bytes(out, KS_IMAGE_TEXT, text, size);
        return;
    }
    struct document document = {text, (const ks_u8 *)text + size, .out = out};
    size_t start = ks_image_begin(out, KS_IMAGE_JSON);
    rewrite_value(&document);
    ks_image_end(out, start);
    ks_buffer_free(&document.spare);
    free(document.members.items);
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
        ks_putc(json, '"');
        ks_base64_encode(json, bytes.p, bytes.size);
        ks_putc(json, '"');
    } else {
        ks_put(json, bytes.p, bytes.size);
    }
}
