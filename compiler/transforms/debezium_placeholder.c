/* How Debezium spells "this value was not in the log" in each type that can be stored out of line.
 * Arrays and maps are compared as JSON, which is alike for every format. */
#include "compiler/transforms/debezium.h"

#include <openssl/evp.h>

#include "compiler/expr/condition.h"
#include "compiler/schema/kind_set.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

static const struct expr *equals(struct compilation *c, const struct expr *value, const char *text)
{
    return expr_call_on_null(c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_is_text", value,
                             expr_string(c, text));
}

/* Java's UUID.nameUUIDFromBytes: MD5, marked as version 3. */
static const char *as_uuid(struct compilation *c, struct ks_value placeholder)
{
    ks_u8 bytes[EVP_MAX_MD_SIZE] = {0};
    EVP_Digest(placeholder.p, placeholder.size, bytes, NULL, EVP_md5(), NULL);
    bytes[6] = (bytes[6] & 0x0f) | 0x30;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;

    char *text = ks_alloc(&c->arena, KS_UUID_TEXT + 1);
    ks_print_uuid(text, bytes);
    return text;
}

static const char *as_integers(struct compilation *c, struct ks_value placeholder)
{
    struct ks_strings numbers = {0};
    for (size_t i = 0; i < placeholder.size; i++)
        ks_push(&c->arena, &numbers, ks_format(&c->arena, "%d", (signed char)placeholder.p[i]));
    return ks_join(&c->arena, &numbers, ",");
}

/* With U+FFFD for what is not UTF-8, as Java reads it. */
static struct ks_value as_text(struct compilation *c, struct ks_value placeholder)
{
    struct ks_buffer out = {0};
    for (const ks_u8 *at = placeholder.p, *end = at + placeholder.size; at < end;) {
        size_t size = ks_utf8_character(at, end);
        if (size)
            ks_put(&out, at, size);
        else
            ks_puts(&out, "\xef\xbf\xbd");
        at += size ? size : 1;
    }
    size_t size = ks_buffer_size(&out);
    return (struct ks_value){.p = (const ks_u8 *)ks_buffer_finish(&out, &c->arena), .size = size};
}

static const char *as_json_string(struct compilation *c, struct ks_value placeholder)
{
    struct ks_value text = as_text(c, placeholder);
    struct ks_buffer out = {0};
    ks_json_quote(&out, text.p, text.size);
    return ks_buffer_finish(&out, &c->arena);
}

static const char *as_object(struct compilation *c, struct ks_value placeholder)
{
    const char *text = as_json_string(c, placeholder);
    return ks_format(&c->arena, "{%s:%s}", text, text);
}

/* Text or bytes. Under binary.handling.mode, bytes come as text in hexadecimal or base64. */
static const struct expr *spells(struct compilation *c, const struct expr *value,
                                 struct ks_value placeholder)
{
    const struct expr *matches =
        expr_call_on_null(c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_is_placeholder", value,
                          expr_literal(c, type_of(TYPE_BYTES), placeholder));
    if (value->type->kind != TYPE_STRING || ks_utf8_valid(placeholder.p, placeholder.size))
        return matches;
    return expr_or(c, matches, spells(c, value, as_text(c, placeholder)));
}

static const struct expr *array_spells(struct compilation *c, struct slot *field,
                                       struct ks_value placeholder)
{
    struct slot *item = slot_item(c, field);
    const struct expr *array = expr_each(c, expr_stored(c, field), expr_stored(c, item));
    const char *items = NULL;
    if (item->logical->kind == TYPE_UUID) {
        items = ks_json_quoted(&c->arena, as_uuid(c, placeholder));
    } else if (type_is_integer(item->type)) {
        items = as_integers(c, placeholder);
    } else if (item->type->kind == TYPE_STRING || item->logical->kind == TYPE_BYTES) {
        array = expr_each(c, array, spells(c, expr_stored(c, item), placeholder));
        items = "true";
    }
    return items ? equals(c, expr_json(c, array), ks_format(&c->arena, "[%s]", items)) : NULL;
}

const struct expr *debezium_is_unavailable(struct compilation *c, struct slot *field,
                                           struct ks_value placeholder)
{
    /* Protobuf has a nullable field in a wrapper. */
    bool is_wrapped = field->type->kind == TYPE_STRUCT;
    const struct expr *stored = is_wrapped ? expr_input(c, field) : expr_stored(c, field);
    enum type_kind kind = field->logical->kind;
    if (kind == TYPE_STRING || kind == TYPE_BYTES)
        return spells(c, stored, placeholder);
    if (kind == TYPE_JSON && stored->type->kind == TYPE_STRING) /* json, or hstore as json */
        return expr_or(c, spells(c, stored, placeholder),
                       equals(c, stored, as_object(c, placeholder)));
    if (kind == TYPE_JSON && !is_wrapped)
        return equals(c, stored, as_json_string(c, placeholder));
    if (kind == TYPE_MAP && stored->type->kind == TYPE_MAP)
        return equals(c, expr_json(c, stored), as_object(c, placeholder));
    bool is_array = kind == TYPE_ARRAY && field->type->kind == TYPE_ARRAY;
    return is_array ? array_spells(c, field, placeholder) : NULL;
}

bool debezium_lacks_placeholder(struct compilation *c, struct slot *field)
{
    const struct type *type = field->logical;
    if (type->kind != TYPE_ARRAY)
        return type_is_called(type->name, "geometry.Geometry") ||
               type_is_called(type->name, "geometry.Geography") ||
               type_is_called(type->name, "data.SparseDoubleVector");

    const struct slot *item = slot_item(c, field);
    if (item->logical->kind == TYPE_DATE)
        return item->type->kind != TYPE_INT32;
    unsigned have_one =
        KIND(STRING) | KIND(JSON) | KIND(UUID) | KIND(BYTES) | KIND(INT32) | KIND(INT64);
    return !(have_one >> item->logical->kind & 1);
}
