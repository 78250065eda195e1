/* Writing Avro's binary encoding. */
#include <string.h>

#include "runtime/codecs/binary.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/formats/varint.h"
#include "runtime/targets/kafka/abi.h"

/* Returns the byte after it. */
static ks_u8 *encode_long(ks_u8 *at, int64_t number)
{
    uint64_t bits = ks_zigzag(number);
    for (; bits >= 0x80; bits >>= 7)
        *at++ = (ks_u8)(bits | 0x80);
    *at = (ks_u8)bits;
    return at + 1;
}

static int put_long(struct ks_record *rec, int64_t number)
{
    rec->out.at = encode_long(ks_buffer_room(&rec->out, KS_VARINT_MAX), number);
    return 1;
}

static int put_raw(struct ks_record *rec, const void *bytes, size_t size)
{
    ks_put(&rec->out, bytes, size);
    return 1;
}

static int put_bytes(struct ks_record *rec, const void *bytes, size_t size)
{
    return put_long(rec, (int64_t)size) && put_raw(rec, bytes, size);
}

/* Writes the branch of any union with null, and returns whether that is all. */
static bool is_null(KS_PUT_AVRO)
{
    return null == KS_NULL_FIRST && put_long(rec, !value->null) && value->null;
}

void ks_put_avro_branch(struct ks_record *rec, int index)
{
    put_long(rec, index);
}

int ks_put_avro_int(KS_PUT_AVRO)
{
    if (is_null(rec, value, null))
        return 1;
    if (value->i != (int32_t)value->i)
        return ks_refuse(rec, "it is beyond the 32 bits that Avro has for it");
    return put_long(rec, value->i);
}

int ks_put_avro_long(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_long(rec, value->i);
}

int ks_put_avro_timestamp(KS_PUT_AVRO)
{
    if (is_null(rec, value, null))
        return 1;
    if (value->i == KS_INFINITY || value->i == -KS_INFINITY)
        return ks_refuse(rec, "Avro has no infinite timestamp");
    return put_long(rec, value->i);
}

int ks_put_avro_boolean(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_raw(rec, &(ks_u8){value->i != 0}, 1);
}

int ks_put_avro_float(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_raw(rec, &(float){(float)value->f}, sizeof(float));
}

int ks_put_avro_double(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_raw(rec, &value->f, sizeof value->f);
}

int ks_put_avro_bytes(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_bytes(rec, value->p, value->size);
}

int ks_put_avro_fixed(KS_PUT_AVRO)
{
    return is_null(rec, value, null) || put_raw(rec, value->p, value->size);
}

int ks_put_avro_string(KS_PUT_AVRO)
{
    return is_null(rec, value, null) ||
           (ks_utf8_check(rec, value) && put_bytes(rec, value->p, value->size));
}

int ks_put_avro_uuid(KS_PUT_AVRO)
{
    if (is_null(rec, value, null))
        return 1;
    char text[KS_UUID_TEXT];
    ks_print_uuid(text, value->p);
    return put_bytes(rec, text, sizeof text);
}

int ks_put_avro_decimal(KS_PUT_AVRO, int precision, int scale)
{
    if (is_null(rec, value, null))
        return 1;
    bool surely_fits = value->size * 5 <= (size_t)precision * 2; /* a byte is under 2.5 digits */
    if (value->scale == scale && surely_fits)
        return put_bytes(rec, value->p, value->size);

    struct ks_decimal number;
    ks_u8 bytes[KS_DECIMAL_MAX_BYTES];
    return ks_decimal_load(rec, value, &number) && ks_decimal_fit(rec, &number, precision, scale) &&
           put_bytes(rec, bytes, ks_decimal_to_bytes(&number, bytes));
}

/* Bytes that hold the unscaled number's bytes, then the scale. */
int ks_put_avro_big_decimal(KS_PUT_AVRO)
{
    if (is_null(rec, value, null))
        return 1;
    ks_u8 *start = ks_scratch(rec, KS_VARINT_MAX + value->size + KS_VARINT_MAX);
    ks_u8 *at = mempcpy(encode_long(start, (int64_t)value->size), value->p, value->size);
    return put_bytes(rec, start, (size_t)(encode_long(at, value->scale) - start));
}

int ks_put_avro_enum(KS_PUT_AVRO, const char *const *symbols)
{
    if (is_null(rec, value, null))
        return 1;
    for (int i = 0; symbols[i]; i++)
        if (strlen(symbols[i]) == value->size && memcmp(symbols[i], value->p, value->size) == 0)
            return put_long(rec, i);
    return ks_refuse_text(rec, value->p, value->size, "is not a symbol of the enum");
}

/* Leaves one byte for the count, which is enough for up to 63 items. */
ks_size ks_put_avro_items_begin(struct ks_record *rec)
{
    put_long(rec, 0);
    return ks_buffer_size(&rec->out);
}

void ks_put_avro_items_end(struct ks_record *rec, ks_size start, ks_i64 count)
{
    if (!count)
        return;
    ks_u8 number[KS_VARINT_MAX];
    size_t extra = (size_t)(encode_long(number, count) - number) - 1;
    if (extra) {
        ks_buffer_room(&rec->out, extra);
        ks_u8 *items = rec->out.start + start;
        memmove(items + extra, items, (size_t)(rec->out.at - items));
        rec->out.at += extra;
    }
    memcpy(rec->out.start + start - 1, number, extra + 1);
    put_long(rec, 0);
}
