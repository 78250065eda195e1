#include "compiler/formats/annotations.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "compiler/schema/logical.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"

const struct type *annotated_by_debezium(struct compilation *c, const struct type *type,
                                         const json_t *parameters)
{
    if (type->kind != TYPE_STRING)
        return type;
    struct type *copy = type_copy(c, type);
    const char *allowed = json_string_value(json_object_get(parameters, "allowed"));
    if (type->name && strcmp(type->name, DEBEZIUM_DATA "Enum") == 0)
        copy->labels = ks_strdup(&c->arena, allowed ? allowed : "");

    /* Only with column.propagate.source.type. Other types' lengths do not count characters. */
    const char *source =
        json_string_value(json_object_get(parameters, "__debezium.source.column.type"));
    const char *length =
        json_string_value(json_object_get(parameters, "__debezium.source.column.length"));
    int64_t number;
    if (source && length && strcasestr(source, "char") &&
        !ks_parse_integer(length, strlen(length), &number) && number > 0 && number < INT32_MAX)
        copy->length = (int)number;
    return copy;
}

static bool read_bytes(const json_t *value, enum bytes_spelling spelling, struct ks_buffer *out)
{
    const ks_u8 *at = (const ks_u8 *)json_string_value(value),
                *end = at + json_string_length(value);
    if (spelling == BYTES_IN_BASE64)
        return ks_base64_decode(out, at, (size_t)(end - at));
    for (; at < end && *at <= 0xc3; at += *at < 0x80 ? 1 : 2)
        ks_putc(out, *at < 0x80 ? *at : (ks_u8)(*at << 6 | (at[1] & 0x3f)));
    return at == end;
}

static const char *decimal_text(struct compilation *c, const json_t *value, int scale,
                                enum bytes_spelling spelling)
{
    struct ks_buffer bytes = {0}, text = {0};
    struct ks_decimal number;
    bool is_valid = read_bytes(value, spelling, &bytes) && ks_buffer_size(&bytes) &&
                    !ks_decimal_from_bytes(bytes.start, ks_buffer_size(&bytes), scale, &number);
    ks_buffer_free(&bytes);
    if (!is_valid)
        return NULL;
    ks_decimal_print(&number, &text);
    return ks_buffer_finish(&text, &c->arena);
}

/* A number may have been read as a double, which is sure to keep only 15 digits. */
static const char *number_text(struct compilation *c, const struct type *type, double number)
{
    if (type_is_float(type))
        return ks_format(&c->arena, "%.17g", number);
    const char *text = ks_format(&c->arena, "%.*f", MAX(type->scale, 0), number);
    return fabs(number) * pow(10, type->scale) < 0x1p53 ? text : NULL;
}

static const char *text_of(struct compilation *c, const struct type *type, const json_t *value,
                           enum bytes_spelling spelling)
{
    const char *text = json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (json_is_integer(value))
        return ks_format(&c->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return number_text(c, type, json_real_value(value));
    if (text && type->kind == TYPE_DECIMAL)
        return decimal_text(c, value, type->scale, spelling);
    bool is_text = text && type->kind != TYPE_BYTES && strlen(text) == json_string_length(value);
    return is_text ? ks_strdup(&c->arena, text) : NULL;
}

void annotate_default(struct compilation *c, struct member *member, const json_t *value,
                      enum bytes_spelling spelling)
{
    member->has_default = value && !json_is_null(value);
    member->fallback = member->has_default ? text_of(c, member->type, value, spelling) : NULL;
}
