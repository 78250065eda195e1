/* Plain JSON as typed values. Quotes count: "5" is no number, and 5 no string. */
#include "compiler/formats/sample.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

enum {
    SHOWN_CHARACTERS = 40
};

struct node *sample_text(struct compilation *c, const char *text, bool quoted)
{
    struct node node = {.kind = NODE_SCALAR, .text = text, .size = strlen(text), .quoted = quoted};
    return ks_copy(&c->arena, &node, sizeof node);
}

const char *sample_path(struct compilation *c, const char *parent, const char *name)
{
    return parent ? ks_format(&c->arena, "%s.%s", parent, name) : name;
}

static const char *shown(struct compilation *c, const struct node *value)
{
    static const char *const kinds[] = {
        [NODE_NULL] = "null", [NODE_LIST] = "an array", [NODE_MAP] = "an object"};
    if (value->kind != NODE_SCALAR)
        return kinds[value->kind];
    if (c->discreet)
        return KS_HIDDEN;

    struct ks_buffer text = {0};
    size_t size =
        ks_utf8_skip(value->text, ks_utf8_prefix(value->text, value->size), SHOWN_CHARACTERS);
    if (value->quoted)
        ks_json_quote(&text, value->text, size);
    else
        ks_put(&text, value->text, size);
    ks_puts(&text, size < value->size ? "..." : "");
    return ks_buffer_finish(&text, &c->arena);
}

const char *sample_mismatch(struct compilation *c, const struct node *value, const char *wanted)
{
    return ks_format(&c->arena, "expected %s, not %s", wanted, shown(c, value));
}

static bool is_word(const struct node *value, const char *word)
{
    return !value->quoted && strcmp(value->text, word) == 0;
}

static bool is_number(const struct node *value)
{
    struct ks_decimal number;
    return value->kind == NODE_SCALAR && !value->quoted &&
           !ks_decimal_parse(value->text, value->size, &number);
}

/* YAML leaves the quotes off most strings. */
static bool is_string(const struct node *value)
{
    return value->kind == NODE_SCALAR && !is_number(value) && !is_word(value, "true") &&
           !is_word(value, "false");
}

static bool is_special_float(const struct node *value)
{
    const char *text = value->text + (value->text[0] == '-' || value->text[0] == '+');
    return strcmp(text, "NaN") == 0 || strcmp(text, "Infinity") == 0;
}

/* Is it the kind of JSON value that the type is written as? */
static bool suits(const struct type *type, const struct node *value)
{
    if (value->kind != NODE_SCALAR)
        return false;
    if (type->kind == TYPE_BOOLEAN)
        return is_word(value, "true") || is_word(value, "false");
    if (type_is_integer(type) || type_is_float(type))
        return is_number(value) || (type_is_float(type) && is_special_float(value));
    if (type->kind == TYPE_STRING || type->kind == TYPE_BYTES || type->kind == TYPE_UUID)
        return is_string(value);
    return is_number(value) || is_string(value);
}

static const char *read_integer(const struct node *value, int bits, struct ks_value *out)
{
    const char *why = ks_parse_integer(value->text, value->size, &out->i);
    ks_i64 beyond = out->i >> (bits - 1);
    return why || beyond == 0 || beyond == -1 ? why : "is out of range";
}

static const char *read_decimal(struct compilation *c, const struct type *type,
                                const struct node *value, struct ks_value *out)
{
    struct ks_decimal number;
    ks_u8 bytes[KS_DECIMAL_MAX_BYTES];
    const char *why = ks_decimal_parse(value->text, value->size, &number);
    if (why)
        return why;
    if (!type->any_scale && !ks_decimal_rescale(&number, type->scale))
        return ks_format(&c->arena, "has more decimal places than the scale, %d", type->scale);

    out->size = ks_decimal_to_bytes(&number, bytes);
    out->p = ks_copy(&c->arena, bytes, out->size);
    out->scale = number.scale;
    return NULL;
}

static const char *read_base64(struct compilation *c, const struct node *value,
                               struct ks_value *out)
{
    struct ks_buffer bytes = {0};
    bool valid = ks_base64_decode(&bytes, value->text, value->size);
    out->size = ks_buffer_size(&bytes);
    out->p = (const ks_u8 *)ks_buffer_finish(&bytes, &c->arena);
    return valid ? NULL : "is not base64";
}

static const char *read_uuid(struct compilation *c, const struct node *value, struct ks_value *out)
{
    ks_u8 *uuid = ks_alloc(&c->arena, KS_UUID_SIZE);
    *out = (struct ks_value){.p = uuid, .size = KS_UUID_SIZE};
    return ks_parse_uuid(value->text, value->size, uuid) ? NULL : "is not a uuid";
}

static const char *read_moment(const struct type *type, const struct node *value,
                               struct ks_value *out)
{
    if (is_number(value))
        return read_integer(value, type->kind == TYPE_DATE ? 32 : 64, out);
    const char *why = type->kind == TYPE_DATE ? ks_parse_date(value->text, value->size, &out->i)
                      : type->kind == TYPE_TIME
                          ? ks_parse_time(value->text, value->size, type->unit, &out->i)
                          : ks_parse_timestamp(value->text, value->size, type->unit, &out->i);
    return why || !ks_is_infinite(out->i) ? why
                                          : "has to be given as the number that stands for it";
}

/* Returns NULL, or the end of a sentence about the value. */
static const char *read_scalar(struct compilation *c, const struct type *type,
                               const struct node *value, struct ks_value *out)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        out->i = is_word(value, "true");
        return NULL;
    case TYPE_INT8 ... TYPE_INT64:
        return read_integer(value, 8 << (type->kind - TYPE_INT8), out);
    case TYPE_FLOAT32:
        return ks_parse_float32(value->text, value->size, &out->f);
    case TYPE_FLOAT64:
        return ks_parse_float64(value->text, value->size, &out->f);
    case TYPE_DECIMAL:
        return read_decimal(c, type, value, out);
    case TYPE_BYTES:
        return read_base64(c, value, out);
    case TYPE_UUID:
        return read_uuid(c, value, out);
    case TYPE_DATE ... TYPE_TIMESTAMP:
        return read_moment(type, value, out);
    default:
        *out = (struct ks_value){.p = (const ks_u8 *)value->text, .size = value->size};
        return NULL;
    }
}

const char *sample_scalar(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_value *out)
{
    *out = (struct ks_value){0};
    if (!suits(type, value))
        return sample_mismatch(c, value, type_print(c, type));
    const char *why = read_scalar(c, type, value, out);
    return why ? ks_format(&c->arena, "%s %s", shown(c, value), why) : NULL;
}

static const struct node *as_json_text(struct compilation *c, const struct node *value)
{
    struct ks_buffer text = {0};
    sample_put_json(c, &text, NULL, value);
    return sample_text(c, ks_buffer_finish(&text, &c->arena), true);
}

static struct node *as_integer(struct compilation *c, int64_t number)
{
    return sample_text(c, ks_format(&c->arena, "%" PRId64, number), false);
}

/* As the members "scale" and "value". */
static const struct node *as_scaled(struct compilation *c, const struct ks_value *decimal)
{
    struct ks_buffer unscaled = {0};
    struct node *object = ks_new(&c->arena, struct node);

    ks_base64_encode(&unscaled, decimal->p, decimal->size);
    object->kind = NODE_MAP;
    ks_push(&c->arena, &object->pairs,
            {sample_text(c, "scale", true), as_integer(c, decimal->scale)});
    ks_push(&c->arena, &object->pairs,
            {sample_text(c, "value", true),
             sample_text(c, ks_buffer_finish(&unscaled, &c->arena), true)});
    return object;
}

const struct node *sample_stored(struct compilation *c, const struct type *type,
                                 const struct node *value)
{
    struct ks_value scalar;
    if (!type->stored || value->kind == NODE_NULL)
        return value;
    if (type->kind == TYPE_JSON && type->stored->kind == TYPE_STRING)
        return is_string(value) ? value : as_json_text(c, value);
    if (type_is_integer(type->stored) && !sample_scalar(c, type, value, &scalar))
        return as_integer(c, scalar.i);
    if (type->kind == TYPE_DECIMAL && type_member_index(type->stored, "scale") >= 0 &&
        !sample_scalar(c, type, value, &scalar))
        return as_scaled(c, &scalar);
    return value;
}

const char *sample_check_members(struct compilation *c, const struct type *type,
                                 const struct node *object, const char **path)
{
    if (object->kind != NODE_MAP)
        return sample_mismatch(c, object, "an object");

    bool *seen = ks_new_array(&c->arena, bool, type->members->count);
    ks_each(pair, &object->pairs) {
        int index = type_member_index(type, pair->key->text);
        if (index < 0 || seen[index]) {
            *path = sample_path(c, *path, pair->key->text);
            return index < 0 ? "the schema has no such field" : "it is given twice";
        }
        seen[index] = true;
    }
    return NULL;
}
