/* Protobuf's types in the logical type model. Only what the record's message reaches is resolved,
 * so an import that serves other messages, or options, need not be there. */
#include <math.h>
#include <string.h>

#include "compiler/formats/protobuf/protobuf.h"
#include "compiler/formats/sample.h"
#include "compiler/schema/extent.h"
#include "compiler/schema/logical.h"
#include "runtime/base/buffer.h"

enum {
    UINT64_DIGITS = 20
};

static const struct proto_scalar scalars[] = {
    {"bool", TYPE_BOOLEAN, .wire = KS_WIRE_VARINT},
    {"int32", TYPE_INT32, .wire = KS_WIRE_VARINT},
    {"int64", TYPE_INT64, .wire = KS_WIRE_VARINT},
    {"sint32", TYPE_INT32, KS_WIRE_VARINT, .is_zigzag = true},
    {"sint64", TYPE_INT64, KS_WIRE_VARINT, .is_zigzag = true},
    {"uint32", TYPE_INT64, KS_WIRE_VARINT, .is_unsigned = true},
    {"uint64", TYPE_DECIMAL, KS_WIRE_VARINT, .is_unsigned = true},
    {"fixed32", TYPE_INT64, KS_WIRE_FIXED32, .is_unsigned = true},
    {"fixed64", TYPE_DECIMAL, KS_WIRE_FIXED64, .is_unsigned = true},
    {"sfixed32", TYPE_INT32, .wire = KS_WIRE_FIXED32},
    {"sfixed64", TYPE_INT64, .wire = KS_WIRE_FIXED64},
    {"float", TYPE_FLOAT32, .wire = KS_WIRE_FIXED32},
    {"double", TYPE_FLOAT64, .wire = KS_WIRE_FIXED64},
    {"string", TYPE_STRING, .wire = KS_WIRE_SIZED},
    {"bytes", TYPE_BYTES, .wire = KS_WIRE_SIZED},
};

/* What Connect's `connect.type` makes of an int32. */
static const struct proto_scalar narrow_scalars[] = {
    {"int8", TYPE_INT8, .wire = KS_WIRE_VARINT},
    {"int16", TYPE_INT16, .wire = KS_WIRE_VARINT},
};

static const struct proto_scalar enum_scalar = {"enum", TYPE_STRING, .wire = KS_WIRE_VARINT};

struct builder {
    struct proto_pool *pool;
    struct compilation *c;
    const struct spec_part *part;
    int depth;
};

static const struct type *message_struct(struct builder *b, struct proto_definition *message);

static const struct proto_scalar *find_scalar(const struct proto_scalar *table, size_t count,
                                              const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

/* Searches from the innermost scope outwards. */
static struct proto_definition *find_definition(struct builder *b, const char *scope,
                                                const char *name)
{
    struct proto_definition *found = NULL;
    struct ks_buffer full = {0};
    ks_puts(&full, scope);
    for (const char *end = scope + strlen(scope); !found && end && name[0] != '.';
         end = memrchr(scope, '.', (size_t)(end - scope))) {
        ks_buffer_truncate(&full, (size_t)(end - scope));
        ks_putc(&full, '.');
        ks_puts(&full, name);
        found = ks_map_get(&b->pool->definitions, full.start, ks_buffer_size(&full));
    }
    ks_buffer_free(&full);
    return found ? found : ks_map_find(&b->pool->definitions, name + (name[0] == '.'));
}

static void resolve(struct builder *b, const struct proto_definition *owner,
                    struct proto_field *field)
{
    if (field->message)
        return;
    field->scalar = find_scalar(scalars, KS_COUNT(scalars), field->type_name);
    const struct proto_scalar *narrow = find_scalar(
        narrow_scalars, KS_COUNT(narrow_scalars), ks_map_find(&field->parameters, "connect.type"));
    if (narrow && strcmp(field->type_name, "int32") == 0)
        field->scalar = narrow;
    if (field->scalar)
        return;

    struct proto_definition *definition = find_definition(b, owner->name, field->type_name);
    if (!definition) {
        proto_report(b->pool, field->origin, "the type %s of %s.%s is not defined",
                     field->type_name, owner->name, field->name)
            ->help = "check its spelling and its import, which has to be a reference in the "
                     "registry, or a file beside the schema file";
    } else if (definition->is_enum) {
        field->enumeration = definition;
        field->scalar = &enum_scalar;
    } else {
        field->message = definition;
    }
}

static const struct type *scalar_type(struct compilation *c, const struct proto_scalar *scalar)
{
    return scalar->kind == TYPE_DECIMAL ? type_decimal(c, UINT64_DIGITS, 0) : type_of(scalar->kind);
}

static struct ks_value text_value(const char *text, size_t size)
{
    return (struct ks_value){.p = (const ks_u8 *)text, .size = size};
}

/* Returns whether the declared default suits the field. */
static bool read_default(struct compilation *c, struct proto_field *field)
{
    const struct node *value = field->fallback;
    const struct type *type = scalar_type(c, field->scalar);
    const char *word = value->text + (value->text[0] == '-');

    field->absent = text_value(value->text, value->size);
    if (field->enumeration) {
        ks_each(symbol, &field->enumeration->symbols)
            if (strcmp(symbol->name, value->text) == 0)
                return true;
        return false;
    }
    if (field->scalar->wire == KS_WIRE_SIZED)
        return value->quoted;
    if (type_is_float(type) && (strcmp(word, "inf") == 0 || strcmp(word, "nan") == 0)) {
        field->absent.f = *word == 'n' ? NAN : word == value->text ? INFINITY : -INFINITY;
        return true;
    }
    /* Registries quote some numbers when they print a schema. */
    return !sample_scalar(c, type, sample_text(c, value->text, false), &field->absent);
}

static void set_absent(struct builder *b, struct proto_field *field)
{
    if (field->presence == PROTO_REQUIRED || field->oneof ||
        (field->presence == PROTO_EXPLICIT && !field->fallback)) {
        field->absent.null = KS_NULL;
    } else if (field->fallback && field->fallback->size > SCHEMA_MAX_NAME) {
        proto_report(b->pool, field->origin, "the default of %s is longer than %d bytes",
                     field->name, SCHEMA_MAX_NAME)
            ->help = "shorten or remove it";
    } else if (field->fallback) {
        if (!read_default(b->c, field))
            proto_report(b->pool, field->origin, "the default of %s does not fit its type",
                         field->name)
                ->help = "correct or remove it";
    } else if (field->enumeration) {
        const char *first = field->enumeration->symbols.items[0].name;
        field->absent = text_value(first, strlen(first));
    } else if (field->scalar->wire == KS_WIRE_SIZED || field->scalar->kind == TYPE_DECIMAL) {
        field->absent = text_value("", field->scalar->kind == TYPE_DECIMAL);
    }
}

static const struct type *wired(struct compilation *c, const struct type *type,
                                const struct proto_field *field, bool nullable)
{
    struct type *copy = type_copy(c, type);
    copy->wire = field;
    copy->nullable = nullable;
    if (copy->stored)
        copy->stored = wired(c, copy->stored, field, nullable);
    return copy;
}

/* Of one value of the field. */
static const struct type *value_type(struct builder *b, const struct proto_field *field)
{
    if (field->scalar)
        return scalar_type(b->c, field->scalar);
    const struct type *json = proto_json_type(b->c, field->message);
    if (json)
        return json;
    const struct type *type = message_struct(b, field->message);
    return b->pool->failed || field->message->is_open
               ? type
               : proto_known_type(b->c, field, type, b->part);
}

static bool is_map(const struct proto_field *field)
{
    const struct proto_definition *entry = field->message;
    return field->presence == PROTO_REPEATED && entry && entry->is_map_entry && !entry->is_open &&
           entry->fields.count == 2;
}

/* Keys become text, so that a map is a JSON object, in which the last of equal keys wins. */
static const struct type *map_type(struct builder *b, const struct proto_field *field)
{
    ks_each(part, &field->message->fields)
        (*part)->presence = PROTO_IMPLICIT;
    const struct type *entry = message_struct(b, field->message);
    if (b->pool->failed)
        return entry;

    const struct type *key = entry->members->items[0].type;
    const char *refine = key->kind == TYPE_BOOLEAN   ? "ks_proto_boolean_key"
                         : key->kind == TYPE_DECIMAL ? "ks_proto_decimal_key"
                         : type_is_integer(key)      ? "ks_proto_integer_key"
                                                     : NULL;
    if (key->stored || (!refine && key->kind != TYPE_STRING))
        proto_report(b->pool, field->origin, "the map %s has keys of a type that none can",
                     field->name)
            ->help = "a key is a string, an integer or a bool";
    return type_map(b->c, refine ? logical_refine(b->c, type_of(TYPE_STRING), key, refine) : key,
                    entry->members->items[1].type);
}

static const struct type *field_type(struct builder *b, const struct proto_definition *owner,
                                     struct proto_field *field)
{
    resolve(b, owner, field);
    if (b->pool->failed)
        return type_of(TYPE_ERROR);
    if (is_map(field))
        return wired(b->c, map_type(b, field), field, false);

    const struct type *type = value_type(b, field);
    if (field->presence == PROTO_REPEATED)
        return wired(b->c, type_array(b->c, wired(b->c, type, field, false)), field, false);
    if (field->scalar)
        set_absent(b, field);
    else if (owner->is_map_entry)
        field->absent = text_value("", 0);
    else
        field->absent.null = KS_NULL;
    return wired(b->c, type, field, field->absent.null && field->presence != PROTO_REQUIRED);
}

static const struct type *message_struct(struct builder *b, struct proto_definition *message)
{
    if (message->type)
        return message->type;
    message->type = type_struct(b->c, message->name);
    message->is_open = true;
    b->depth++;
    ks_each(field, &message->fields) {
        if (b->depth > TYPE_MAX_LEVELS)
            proto_report(b->pool, (*field)->origin, "messages are nested more than %d levels deep",
                         TYPE_MAX_LEVELS)
                ->help = "write these records with a smaller schema";
        const struct type *type =
            b->pool->failed ? type_of(TYPE_ERROR) : field_type(b, message, *field);
        ks_push(&b->c->arena, message->type->members,
                {(*field)->name, .type = type, .number = (*field)->number});
    }
    b->depth--;
    message->is_open = false;
    return message->type;
}

const struct type *proto_type(struct proto_pool *pool, struct proto_definition *message,
                              const struct spec_part *part)
{
    struct builder b = {.pool = pool, .c = pool->c, .part = part};
    struct proto_field *whole = ks_new(&pool->c->arena, struct proto_field);
    whole->message = message;
    const struct type *type = value_type(&b, whole);
    return pool->failed ? type_of(TYPE_ERROR) : wired(pool->c, type, whole, false);
}
