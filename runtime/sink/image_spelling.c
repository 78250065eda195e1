/* The images of decimals and of JSON documents, in one spelling of the many that each has. */
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/sink/image.h"

enum {
    MOST_ZEROS = 20 /* that are printed in place of an exponent */
};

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

/* With their quotes, so that none is the start of another. */
static int compare_names(const struct member *a, const struct member *b, const ks_u8 *text)
{
    return memcmp(text + a->start, text + b->start, MIN(a->name_size, b->name_size));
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
