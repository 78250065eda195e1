/* How Debezium spells "this value was not in the log" in each type that can be stored out of line.
 * Arrays and maps are compared as JSON, which is alike for every format. */
#include "compiler/transforms/debezium.h"

#include <openssl/evp.h>
#include <string.h>

#include "compiler/schema/kind_set.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"

static const struct expr *equals(struct compilation *c, const struct expr *value, const char *text)
{
    return expr_call_on_null(c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_is_text", value,
                             expr_string(c, text));
}

/* Java's UUID.nameUUIDFromBytes: MD5, marked as version 3. */
static const char *as_uuid(struct compilation *c, const char *placeholder)
{
    ks_u8 bytes[EVP_MAX_MD_SIZE] = {0};
    EVP_Digest(placeholder, strlen(placeholder), bytes, NULL, EVP_md5(), NULL);
    bytes[6] = (bytes[6] & 0x0f) | 0x30;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;

    char *text = ks_alloc(&c->arena, KS_UUID_TEXT + 1);
    ks_print_uuid(text, bytes);
    return text;
}

static const char *as_base64(struct compilation *c, const char *placeholder)
{
    struct ks_buffer out = {0};
    ks_base64_encode(&out, placeholder, strlen(placeholder));
    return ks_buffer_finish(&out, &c->arena);
}

static const char *as_integers(struct compilation *c, const char *placeholder)
{
    struct ks_strings numbers = {0};
    for (; *placeholder; placeholder++)
        ks_push(&c->arena, &numbers, ks_format(&c->arena, "%d", (signed char)*placeholder));
    return ks_join(&c->arena, &numbers, ",");
}

static const char *array_items(struct compilation *c, const struct slot *item,
                               const char *placeholder)
{
    if (item->logical->kind == TYPE_UUID)
        return ks_json_quoted(&c->arena, as_uuid(c, placeholder));
    if (item->type->kind == TYPE_STRING)
        return ks_json_quoted(&c->arena, placeholder);
    if (item->type->kind == TYPE_BYTES && item->logical->kind == TYPE_BYTES)
        return ks_json_quoted(&c->arena, as_base64(c, placeholder));
    return type_is_integer(item->type) ? as_integers(c, placeholder) : NULL;
}

static const char *as_object(struct compilation *c, const char *placeholder)
{
    return ks_format(&c->arena, "{%s:%s}", ks_json_quoted(&c->arena, placeholder),
                     ks_json_quoted(&c->arena, placeholder));
}

const struct expr *debezium_is_unavailable(struct compilation *c, struct slot *field,
                                           const char *placeholder)
{
    const struct expr *stored = expr_stored(c, field);
    enum type_kind kind = field->logical->kind;
    if (kind == TYPE_STRING || kind == TYPE_BYTES)
        return equals(c, stored, placeholder);
    if (kind == TYPE_JSON && stored->type->kind == TYPE_STRING) /* json, or hstore as json */
        return expr_if(c, equals(c, stored, placeholder), expr_boolean(c, true),
                       equals(c, stored, as_object(c, placeholder)));
    if (kind == TYPE_MAP && stored->type->kind == TYPE_MAP)
        return equals(c, expr_json(c, stored), as_object(c, placeholder));
    if (kind != TYPE_ARRAY || stored->type->kind != TYPE_ARRAY)
        return NULL;

    struct slot *item = slot_item(c, field);
    const char *items = array_items(c, item, placeholder);
    if (!items)
        return NULL;
    return equals(c, expr_json(c, expr_each(c, stored, expr_stored(c, item))),
                  ks_format(&c->arena, "[%s]", items));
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
