/* Plain JSON as an Avro body. Each function returns whether the value fitted its schema. */
#include "compiler/formats/avro/avro.h"

#include <string.h>

#include "compiler/formats/sample.h"
#include "runtime/codecs/utf8.h"
#include "runtime/formats/varint.h"

/* Trying a union's branches in turn can take time exponential in the value's depth. */
enum {
    MAX_MISSES = 1000000,
    MAX_DEPTH = 4 * KS_MAX_DEPTH
};

struct encoder {
    struct compilation *c;
    struct ks_buffer *out;
    bool in_default; /* where bytes are characters, and logical types are not spelled out */
    int depth, misses;
    const char *why, *field;
};

static bool put_value(struct encoder *e, const struct avro *schema, const struct node *value,
                      const char *path);

static bool fail(struct encoder *e, const char *path, const char *why)
{
    e->field = path;
    e->why = why;
    return false;
}

static void put_long(struct ks_buffer *out, int64_t number)
{
    ks_put_varint(out, ks_zigzag(number));
}

static void put_sized(struct ks_buffer *out, const void *bytes, size_t size)
{
    put_long(out, (int64_t)size);
    ks_put(out, bytes, size);
}

static struct ks_value latin1(struct compilation *c, const struct node *text)
{
    const ks_u8 *at = (const ks_u8 *)text->text, *end = at + text->size;
    ks_u8 *bytes = ks_alloc(&c->arena, text->size);
    size_t count = 0;
    for (size_t size; at < end && (size = ks_utf8_character(at, end)); at += size)
        bytes[count++] = (ks_u8)ks_utf8_decode(at, size);
    return (struct ks_value){.p = bytes, .size = count};
}

static const char *put_fixed(struct encoder *e, const struct avro *schema, struct ks_value bytes)
{
    bool is_number = schema->type->kind == TYPE_DECIMAL && bytes.size > 0;
    if (bytes.size > schema->size || (bytes.size < schema->size && !is_number))
        return ks_format(&e->c->arena, "it has %zu bytes, and %s has %zu", bytes.size, schema->name,
                         schema->size);
    for (size_t size = bytes.size; size < schema->size; size++)
        ks_putc(e->out, bytes.p[0] & 0x80 ? 0xff : 0);
    ks_put(e->out, bytes.p, bytes.size);
    return NULL;
}

static const char *put_symbol(struct encoder *e, const struct avro *schema,
                              const struct node *value)
{
    ks_each(symbol, &schema->symbols)
        if (strlen(*symbol) == value->size && strcmp(*symbol, value->text) == 0) {
            put_long(e->out, symbol - schema->symbols.items);
            return NULL;
        }
    return sample_mismatch(e->c, value, ks_format(&e->c->arena, "a symbol of %s", schema->name));
}

static const char *read_scalar(struct encoder *e, const struct avro *schema,
                               const struct node *value, struct ks_value *out)
{
    const struct type *type = schema->type;
    if (e->in_default && value->quoted &&
        (schema->kind == AVRO_KIND_BYTES || schema->kind == AVRO_KIND_FIXED)) {
        *out = latin1(e->c, value);
        return NULL;
    }
    if (type->kind != TYPE_DECIMAL || !type->stored)
        return sample_scalar(e->c, type->stored ? type->stored : type, value, out);

    /* A big-decimal: its unscaled bytes, then its scale. */
    const char *why = sample_scalar(e->c, type, value, out);
    struct ks_buffer bytes = {0};
    put_sized(&bytes, out->p, out->size);
    put_long(&bytes, out->scale);
    out->size = ks_buffer_size(&bytes);
    out->p = (const ks_u8 *)ks_buffer_finish(&bytes, &e->c->arena);
    return why;
}

static const char *put_scalar(struct encoder *e, const struct avro *schema,
                              const struct node *value)
{
    struct ks_value scalar;
    const char *why = read_scalar(e, schema, value, &scalar);
    if (why)
        return why;

    switch (schema->kind) {
    case AVRO_KIND_ENUM:
        return put_symbol(e, schema, value);
    case AVRO_KIND_FIXED:
        return put_fixed(e, schema, scalar);
    case AVRO_KIND_BOOLEAN:
        ks_putc(e->out, (int)scalar.i);
        break;
    case AVRO_KIND_INT:
    case AVRO_KIND_LONG:
        put_long(e->out, scalar.i);
        break;
    case AVRO_KIND_FLOAT:
        ks_put(e->out, &(float){(float)scalar.f}, sizeof(float));
        break;
    case AVRO_KIND_DOUBLE:
        ks_put(e->out, &scalar.f, sizeof scalar.f);
        break;
    case AVRO_KIND_BODY:
        ks_put(e->out, scalar.p, scalar.size);
        break;
    default:
        put_sized(e->out, scalar.p, scalar.size);
    }
    return NULL;
}

static bool put_missing(struct encoder *e, const struct avro_field *field, const char *path)
{
    static const struct node null = {.kind = NODE_NULL};
    if (!field->fallback)
        return put_value(e, field->schema, &null, path) ||
               fail(e, path, "it is missing, and has no default");

    struct source text = {field->name, field->fallback, strlen(field->fallback)};
    struct span span = {ks_copy(&e->c->arena, &text, sizeof text), 0, text.size};
    const struct node *fallback = node_from_json(e->c, span);
    bool was_in_default = e->in_default;

    e->in_default = true;
    bool fits = fallback && put_value(e, field->schema, fallback, path);
    e->in_default = was_in_default;
    return fits || fail(e, path, "it is missing, and its default does not fit its type");
}

static bool put_record(struct encoder *e, const struct avro *schema, const struct node *value,
                       const char *path)
{
    const struct type *type = schema->type->stored ? schema->type->stored : schema->type;
    const char *why = sample_check_members(e->c, type, value, &path);
    if (why)
        return fail(e, path, why);

    ks_each(field, &schema->fields) {
        const struct node *member = node_get(value, field->name);
        const char *inner = sample_path(e->c, path, field->name);
        if (field->constant && member)
            return fail(e, inner, "only a later version of the schema has it");
        if (field->constant)
            continue;
        if (member ? !put_value(e, field->schema, member, inner) : !put_missing(e, field, inner))
            return false;
    }
    return true;
}

/* An item, or a map's entry as {"key": ..., "value": ...}. */
static bool put_item(struct encoder *e, const struct avro *schema, const struct node *item,
                     const char *path)
{
    if (!schema->key)
        return put_value(e, schema->item, item, path);
    const struct node *key = node_get(item, "key"), *value = node_get(item, "value");
    if (!key || !value || item->pairs.count != 2)
        return fail(e, path, sample_mismatch(e->c, item, "a \"key\" and a \"value\""));
    return put_value(e, schema->key, key, path) && put_value(e, schema->item, value, path);
}

static bool put_items(struct encoder *e, const struct avro *schema, const struct node *value,
                      const char *path)
{
    bool has_names = schema->key && schema->key->type->kind == TYPE_STRING;
    bool takes_list = strcmp(schema->name, "array") == 0;
    if (value->kind == NODE_LIST ? !takes_list : value->kind != NODE_MAP || !schema->key)
        return fail(e, path, sample_mismatch(e->c, value, schema->key ? "an object" : "an array"));

    size_t count = value->items.count + value->pairs.count;
    const char *inner = ks_format(&e->c->arena, "%s[]", path ? path : "$value");
    if (count > 0)
        put_long(e->out, (int64_t)count);
    ks_each(item, &value->items)
        if (!put_item(e, schema, *item, inner))
            return false;
    ks_each(pair, &value->pairs) {
        struct node key = *pair->key;
        key.quoted = has_names;
        if (!put_value(e, schema->key, &key, inner) ||
            !put_value(e, schema->item, pair->value, inner))
            return false;
    }
    put_long(e->out, 0);
    return true;
}

/* Leaves nothing written when the value does not fit. */
static bool try_branch(struct encoder *e, const struct avro *schema, size_t index,
                       const struct node *value, const char *path)
{
    size_t size = ks_buffer_size(e->out);
    put_long(e->out, (int64_t)index);
    if (put_value(e, schema->branches.items[index], value, path))
        return true;
    ks_buffer_truncate(e->out, size);
    return false;
}

/* The branch that Avro's own JSON names, as {"long": 5}, in full or by its last part; or -1. */
static int named_branch(const struct avro *schema, const struct node *value)
{
    for (size_t i = 0; value->pairs.count == 1 && i < schema->branches.count; i++) {
        const char *name = schema->branches.items[i]->name, *dot = strrchr(name, '.');
        const char *key = value->pairs.items[0].key->text;
        if (strcmp(key, name) == 0 || (dot && strcmp(key, dot + 1) == 0))
            return (int)i;
    }
    return -1;
}

/* A float takes any number by rounding it, so it is tried last. */
static bool try_branches(struct encoder *e, const struct avro *schema, const struct node *value,
                         const char *path, bool floats)
{
    for (size_t i = 0; i < schema->branches.count && e->misses < MAX_MISSES; i++) {
        enum avro_kind kind = schema->branches.items[i]->kind;
        if ((kind == AVRO_KIND_NULL) != (value->kind == NODE_NULL) ||
            (kind == AVRO_KIND_FLOAT) != floats)
            continue;
        if (try_branch(e, schema, i, value, path))
            return true;
        e->misses += value->kind != NODE_SCALAR;
    }
    return false;
}

static bool put_union(struct encoder *e, const struct avro *schema, const struct node *value,
                      const char *path)
{
    int named = named_branch(schema, value);
    if (named >= 0 && e->misses < MAX_MISSES) {
        if (try_branch(e, schema, (size_t)named, value->pairs.items[0].value, path))
            return true;
        e->misses++;
    }
    if (try_branches(e, schema, value, path, false) || try_branches(e, schema, value, path, true))
        return true;
    if (e->misses >= MAX_MISSES)
        return fail(e, path,
                    "its unions are too ambiguous: name the branches, as {\"Type\": value}");
    if (avro_bare(schema) != schema && value->kind != NODE_NULL)
        return false;

    struct ks_strings names = {0};
    ks_each(branch, &schema->branches)
        ks_push(&e->c->arena, &names, (*branch)->name);
    return fail(e, path, sample_mismatch(e->c, value, ks_join(&e->c->arena, &names, " or ")));
}

static bool put_any(struct encoder *e, const struct avro *schema, const struct node *value,
                    const char *path)
{
    if (schema->kind == AVRO_KIND_UNION)
        return put_union(e, schema, value, path);
    if (schema->kind == AVRO_KIND_NULL)
        return value->kind == NODE_NULL || fail(e, path, sample_mismatch(e->c, value, "null"));

    value = sample_stored(e->c, schema->type, value);
    if (schema->kind == AVRO_KIND_RECORD)
        return put_record(e, schema, value, path);
    if (schema->item)
        return put_items(e, schema, value, path);
    const char *why = put_scalar(e, schema, value);
    return !why || fail(e, path, why);
}

static bool put_value(struct encoder *e, const struct avro *schema, const struct node *value,
                      const char *path)
{
    bool fits = ++e->depth <= MAX_DEPTH ? put_any(e, schema, value, path)
                                        : fail(e, NULL, "it is nested too deeply");
    e->depth--;
    return fits;
}

const char *avro_encode(struct compilation *c, const struct type *type, const struct node *value,
                        struct ks_buffer *out, const char **field)
{
    struct encoder e = {.c = c, .out = out};
    bool fits = put_value(&e, type->wire, value, NULL);
    *field = fits ? NULL : e.field;
    return fits ? NULL : e.why;
}

bool avro_encode_default(struct compilation *c, const struct avro_field *field,
                         struct ks_buffer *out)
{
    return put_missing(&(struct encoder){.c = c, .out = out}, field, field->name);
}
