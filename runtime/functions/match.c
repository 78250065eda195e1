#include "runtime/abi/match.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

int ks_is_text(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
               const struct ks_value *text)
{
    (void)rec;
    out->i =
        !value->null && value->size == text->size && memcmp(value->p, text->p, text->size) == 0;
    return 1;
}

int ks_is_letter(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                 const struct ks_value *letters)
{
    (void)rec;
    out->i = !value->null && value->size == 1 && memchr(letters->p, *value->p, letters->size);
    return 1;
}

static bool is_hex_of(const struct ks_value *text, const struct ks_value *bytes)
{
    for (size_t i = 0; i < text->size; i++)
        if (ks_hex_digit(text->p[i]) != (bytes->p[i / 2] >> (i % 2 ? 0 : 4) & 0xf))
            return false;
    return true;
}

static bool is_base64_of(struct ks_record *rec, const struct ks_value *text,
                         const struct ks_value *bytes)
{
    size_t mark = ks_buffer_size(&rec->text), i = 0;
    ks_base64_encode(&rec->text, bytes->p, bytes->size);
    for (const ks_u8 *wanted = rec->text.start + mark; i < text->size; i++) {
        ks_u8 digit = text->p[i] == '-' ? '+' : text->p[i] == '_' ? '/' : text->p[i];
        if (digit != wanted[i])
            break;
    }
    ks_buffer_truncate(&rec->text, mark);
    return i == text->size;
}

/* The size tells nearly every other value apart. */
int ks_is_placeholder(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                      const struct ks_value *bytes)
{
    out->i = !value->null &&
             ((value->size == bytes->size && memcmp(value->p, bytes->p, bytes->size) == 0) ||
              (value->size == 2 * bytes->size && is_hex_of(value, bytes)) ||
              (value->size == (bytes->size + 2) / 3 * 4 && is_base64_of(rec, value, bytes)));
    return 1;
}

int ks_is_zero(struct ks_record *rec, struct ks_value *out, const struct ks_value *integer)
{
    (void)rec;
    out->i = !integer->null && !integer->i;
    return 1;
}

int ks_as_it_is(struct ks_record *rec, struct ks_value *out, const struct ks_value *value)
{
    (void)rec;
    *out = *value;
    return 1;
}

int ks_is_branch(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                 int branch)
{
    (void)rec;
    out->i = !value->null && value->i == branch;
    return 1;
}

int ks_cast_or_null(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                    int (*cast)(struct ks_record *, struct ks_value *, const struct ks_value *))
{
    if (!cast(rec, out, value))
        out->null = KS_NULL;
    return 1;
}
