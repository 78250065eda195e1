/* What cast, mask_field, insert_field and remove_whitespace do to single values. */
#include "runtime/abi/transform.h"

#include <math.h>

#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/functions/result.h"

/* The power of ten of the first digit. */
static int exponent_of(const struct ks_decimal *number)
{
    return (number->count ? number->count : 1) - 1 - number->scale;
}

static void put_mantissa(struct ks_buffer *out, struct ks_decimal *number, int least_scale)
{
    number->scale = number->count ? number->count - 1 : 0;
    if (number->scale < least_scale)
        ks_decimal_rescale(number, least_scale);
    ks_decimal_print(number, out);
}

int ks_float_to_java_text(struct ks_record *rec, struct ks_value *out,
                          const struct ks_value *number, int bits)
{
    char text[KS_NUMBER_TEXT];
    size_t size =
        bits == 32 ? ks_print_float32(text, (float)number->f) : ks_print_float64(text, number->f);
    if (!isfinite(number->f))
        return ks_give_copy(rec, out, text, size);

    struct ks_decimal digits;
    ks_decimal_parse(text, size, &digits);
    ks_decimal_trim(&digits, -KS_DECIMAL_MAX_SCALE);
    int exponent = exponent_of(&digits);
    size_t mark = ks_text_mark(rec);
    if (!digits.count) {
        ks_puts(&rec->text, signbit(number->f) ? "-0.0" : "0.0");
    } else if (exponent >= -3 && exponent < 7) {
        ks_decimal_rescale(&digits, digits.scale > 1 ? digits.scale : 1);
        ks_decimal_print(&digits, &rec->text);
    } else {
        put_mantissa(&rec->text, &digits, 1);
        ks_printf(&rec->text, "E%d", exponent);
    }
    return ks_give_text(rec, out, mark);
}

int ks_decimal_to_java_text(struct ks_record *rec, struct ks_value *out,
                            const struct ks_value *number)
{
    struct ks_decimal digits;
    if (!ks_decimal_load(rec, number, &digits))
        return 0;
    int exponent = exponent_of(&digits);
    size_t mark = ks_text_mark(rec);
    if (digits.scale >= 0 && exponent >= -6) {
        ks_decimal_print(&digits, &rec->text);
    } else {
        put_mantissa(&rec->text, &digits, 0);
        ks_printf(&rec->text, "E%+d", exponent);
    }
    return ks_give_text(rec, out, mark);
}

int ks_mask(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
            const struct ks_value *mask)
{
    (void)rec;
    (void)value;
    *out = *mask;
    return 1;
}

int ks_required_timestamp(struct ks_record *rec, struct ks_value *out,
                          const struct ks_value *timestamp)
{
    if (timestamp->null)
        return ks_refuse(rec, "the record has no timestamp");
    return ks_give_integer(out, timestamp->i);
}

int ks_remove_whitespace(struct ks_record *rec, struct ks_value *out, const struct ks_value *text)
{
    ks_u8 *kept = ks_scratch(rec, text->size + 1);
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++) {
        kept[size] = text->p[i];
        size += kept[size] != ' ' && (kept[size] < '\t' || kept[size] > '\r');
    }
    return ks_give_span(out, kept, size);
}
