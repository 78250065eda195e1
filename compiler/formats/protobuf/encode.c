/* Plain JSON as a Protobuf body. A member that is null or missing is not sent. Each function
 * returns NULL, or why the value does not fit. */
#include "compiler/formats/protobuf/protobuf.h"

#include <string.h>

#include "compiler/formats/sample.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/formats/varint.h"

struct encoder {
    struct compilation *c;
    const char *path; /* of the value being written */
};

static const char *put_field(struct encoder *e, struct ks_buffer *out, const struct type *type,
                             const struct node *value);

static void put_tag(struct ks_buffer *out, int number, enum ks_wire wire)
{
    ks_put_varint(out, (uint64_t)number << 3 | wire);
}

static void put_number(struct ks_buffer *out, int number, enum ks_wire wire, uint64_t bits)
{
    put_tag(out, number, wire);
    if (wire == KS_WIRE_VARINT)
        ks_put_varint(out, bits);
    else
        ks_put(out, &bits, wire == KS_WIRE_FIXED32 ? 4 : 8);
}

static void put_sized(struct ks_buffer *out, int number, const void *bytes, size_t size)
{
    put_tag(out, number, KS_WIRE_SIZED);
    ks_put_varint(out, size);
    ks_put(out, bytes, size);
}

/* Frees `message`. */
static void put_message(struct ks_buffer *out, int number, struct ks_buffer *message)
{
    put_sized(out, number, ks_buffer_text(message), ks_buffer_size(message));
    ks_buffer_free(message);
}

/* Whole numbers, as the fields from 1 on. */
static void put_parts(struct ks_buffer *out, size_t count, const int64_t *parts)
{
    for (size_t i = 0; i < count; i++)
        put_number(out, (int)i + 1, KS_WIRE_VARINT, (uint64_t)parts[i]);
}

static const char *put_symbol(struct encoder *e, struct ks_buffer *out,
                              const struct proto_field *field, const struct node *value)
{
    struct ks_value number;
    bool found = !sample_scalar(e->c, type_of(TYPE_INT32), value, &number);
    ks_each(symbol, &field->enumeration->symbols)
        if (value->kind == NODE_SCALAR && strcmp(symbol->name, value->text) == 0) {
            number.i = symbol->number;
            found = true;
        }
    if (!found)
        return sample_mismatch(e->c, value,
                               ks_format(&e->c->arena, "a symbol of %s", field->enumeration->name));
    put_number(out, field->number, KS_WIRE_VARINT, (uint64_t)number.i);
    return NULL;
}

/* False when it is beyond an unsigned type's range. */
static bool to_bits(const struct proto_scalar *scalar, struct ks_value value, uint64_t *bits)
{
    *bits = 0;
    if (scalar->kind == TYPE_DECIMAL) {
        for (size_t i = 0; i < value.size; i++)
            *bits = *bits << 8 | value.p[i];
        return value.p[0] < 0x80 && value.size - (value.p[0] == 0) <= sizeof *bits;
    }
    if (scalar->kind == TYPE_FLOAT32)
        memcpy(bits, &(float){(float)value.f}, sizeof(float));
    else
        *bits = scalar->is_zigzag ? ks_zigzag(value.i) : (uint64_t)value.i;
    return !scalar->is_unsigned || *bits <= UINT32_MAX;
}

static const char *put_scalar(struct encoder *e, struct ks_buffer *out, const struct type *type,
                              const struct node *value)
{
    const struct proto_field *field = type->wire;
    if (field->enumeration)
        return put_symbol(e, out, field, value);

    /* Protobuf's own JSON quotes long integers, and every key of a map. */
    struct node bare = *value;
    bare.quoted &= field->scalar->wire == KS_WIRE_SIZED;
    struct ks_value scalar;
    uint64_t bits;
    const char *why = sample_scalar(e->c, type->stored ? type->stored : type, &bare, &scalar);
    if (why)
        return why;

    if (field->scalar->wire == KS_WIRE_SIZED)
        put_sized(out, field->number, scalar.p, scalar.size);
    else if (to_bits(field->scalar, scalar, &bits))
        put_number(out, field->number, field->scalar->wire, bits);
    else
        return sample_mismatch(e->c, value, field->scalar->name);
    return NULL;
}

static void put_json_items(struct encoder *e, struct ks_buffer *out, const struct node *value);

/* The fields of a google.protobuf.Value. */
static void put_json_value(struct encoder *e, struct ks_buffer *out, const struct node *value)
{
    struct ks_buffer items = {0};
    struct ks_value scalar;

    if (value->kind == NODE_NULL) {
        put_number(out, 1, KS_WIRE_VARINT, 0);
    } else if (value->kind != NODE_SCALAR) {
        put_json_items(e, &items, value);
        put_message(out, value->kind == NODE_MAP ? 5 : 6, &items);
    } else if (!value->quoted && !sample_scalar(e->c, type_of(TYPE_FLOAT64), value, &scalar)) {
        put_number(out, 2, KS_WIRE_FIXED64, (uint64_t)scalar.i);
    } else if (!sample_scalar(e->c, type_of(TYPE_BOOLEAN), value, &scalar)) {
        put_number(out, 4, KS_WIRE_VARINT, (uint64_t)scalar.i);
    } else {
        put_sized(out, 3, value->text, value->size);
    }
}

/* The fields of a google.protobuf.Struct or ListValue. */
static void put_json_items(struct encoder *e, struct ks_buffer *out, const struct node *value)
{
    struct ks_buffer entry = {0}, inner = {0};
    ks_each(item, &value->items) {
        put_json_value(e, &inner, *item);
        put_message(out, 1, &inner);
    }
    ks_each(pair, &value->pairs) {
        put_sized(&entry, 1, pair->key->text, pair->key->size);
        put_json_value(e, &inner, pair->value);
        put_message(&entry, 2, &inner);
        put_message(out, 1, &entry);
    }
}

static const char *put_json(struct encoder *e, struct ks_buffer *out, const struct type *type,
                            const struct node *value)
{
    bool is_object = strcmp(type->name, "google.protobuf.Struct") == 0;
    if (strcmp(type->name, "google.protobuf.Value") == 0)
        put_json_value(e, out, value);
    else if (value->kind == (is_object ? NODE_MAP : NODE_LIST))
        put_json_items(e, out, value);
    else
        return sample_mismatch(e->c, value, is_object ? "an object" : "an array");
    return NULL;
}

/* As "PT1.5S", or as Protobuf's own "1.5s". */
static const char *put_duration(struct encoder *e, struct ks_buffer *out, const struct node *value)
{
    size_t start = strncmp(value->text, "PT", 2) == 0 ? 2 : 0;
    struct ks_decimal number;
    int64_t nanos;

    if (value->size > start && (value->text[value->size - 1] | ' ') == 's' &&
        !ks_decimal_parse(value->text + start, value->size - start - 1, &number) &&
        ks_decimal_rescale(&number, 9)) {
        number.scale = 0;
        if (ks_decimal_to_integer(&number, &nanos)) {
            put_parts(out, 2, (int64_t[]){nanos / KS_NANOS, nanos % KS_NANOS});
            return NULL;
        }
    }
    return sample_mismatch(e->c, value, "a duration such as \"PT1.5S\"");
}

static const char *put_timestamp(struct encoder *e, struct ks_buffer *out, const struct type *type,
                                 const struct node *value)
{
    enum ks_unit unit = KS_NANOS;
    struct ks_value ticks;
    if (value->kind != NODE_SCALAR ||
        ks_parse_timestamp(value->text, value->size, unit, &ticks.i)) {
        const char *why = sample_scalar(e->c, type, value, &ticks);
        if (why)
            return why;
        unit = type->unit;
    }
    put_parts(
        out, 2,
        (int64_t[]){ks_floor_div(ticks.i, unit), ks_floor_mod(ticks.i, unit) * (KS_NANOS / unit)});
    return NULL;
}

/* The fields of a well-known message, from the value that it stands for. */
static const char *put_known(struct encoder *e, struct ks_buffer *out, const struct type *type,
                             const struct node *value)
{
    const struct members *members = type->stored->members;
    struct ks_value scalar;

    if (members->count == 1 && value->kind == NODE_SCALAR) {
        struct node only = *value;
        only.quoted |= type->refine != NULL;
        return put_field(e, out, members->items[0].type, &only);
    }
    if (type->kind == TYPE_TIMESTAMP)
        return put_timestamp(e, out, type, value);
    const char *why = sample_scalar(e->c, type, value, &scalar);
    if (why)
        return why;
    if (type->kind == TYPE_STRING)
        return put_duration(e, out, value);

    if (type->kind == TYPE_DECIMAL) {
        const struct proto_field *unscaled =
            members->items[type_member_index(type->stored, "value")].type->wire;
        const struct proto_field *scale =
            members->items[type_member_index(type->stored, "scale")].type->wire;
        put_sized(out, unscaled->number, scalar.p, scalar.size);
        put_number(out, scale->number, KS_WIRE_VARINT, (uint64_t)(int64_t)scalar.scale);
    } else if (type->kind == TYPE_DATE) {
        struct ks_civil date = ks_civil_from_days(scalar.i);
        put_parts(out, 3, (int64_t[]){date.year, date.month, date.day});
    } else {
        int64_t seconds = scalar.i / KS_NANOS;
        put_parts(
            out, 4,
            (int64_t[]){seconds / 3600, seconds / 60 % 60, seconds % 60, scalar.i % KS_NANOS});
    }
    return NULL;
}

static const char *put_members(struct encoder *e, struct ks_buffer *out, const struct type *type,
                               const struct node *value)
{
    const char *path = e->path, *oneof = NULL;
    const char *why = sample_check_members(e->c, type, value, &e->path);

    for (size_t i = 0; !why && i < type->members->count; i++) {
        const struct member *member = &type->members->items[i];
        const struct proto_field *field = member->type->wire;
        const struct node *given = node_get(value, member->name);
        if (!given || given->kind == NODE_NULL)
            continue;
        e->path = sample_path(e->c, path, member->name);
        if (field->oneof && field->oneof == oneof)
            return ks_format(&e->c->arena, "another member of the oneof %s is given too", oneof);
        oneof = field->oneof;
        why = put_field(e, out, member->type, given);
    }
    e->path = why ? e->path : path;
    return why;
}

static const char *put_body(struct encoder *e, struct ks_buffer *out, const struct type *type,
                            const struct node *value)
{
    if (type->kind == TYPE_JSON)
        return put_json(e, out, type, value);
    if (type->stored && value->kind != NODE_MAP)
        return put_known(e, out, type, value);
    return put_members(e, out, type->stored ? type->stored : type, value);
}

static const char *put_entries(struct encoder *e, struct ks_buffer *out, const struct type *type,
                               const struct node *value)
{
    const struct proto_field *field = type->wire;
    if (value->kind != NODE_MAP)
        return sample_mismatch(e->c, value, "an object");

    ks_each(pair, &value->pairs) {
        struct ks_buffer entry = {0};
        struct node key = *pair->key;
        key.quoted = true;
        const char *why = put_field(e, &entry, type->key, &key);
        why = why ? why : put_field(e, &entry, type->item, pair->value);
        put_message(out, field->number, &entry);
        if (why)
            return why;
    }
    return NULL;
}

static const char *put_field(struct encoder *e, struct ks_buffer *out, const struct type *type,
                             const struct node *value)
{
    const struct proto_field *field = type->wire;
    const char *why = NULL;

    if (type->kind == TYPE_MAP)
        return put_entries(e, out, type, value);
    if (type->kind == TYPE_ARRAY) {
        for (size_t i = 0; !why && i < value->items.count; i++)
            why = put_field(e, out, type->item, value->items.items[i]);
        return value->kind == NODE_LIST ? why : sample_mismatch(e->c, value, "an array");
    }
    if (field->scalar)
        return put_scalar(e, out, type, value);

    if (field->is_group) {
        put_tag(out, field->number, KS_WIRE_GROUP);
        why = put_body(e, out, type, value);
        put_tag(out, field->number, KS_WIRE_GROUP_END);
    } else {
        struct ks_buffer message = {0};
        why = put_body(e, &message, type, value);
        put_message(out, field->number, &message);
    }
    return why;
}

const char *protobuf_encode(struct compilation *c, const struct type *type,
                            const struct node *value, struct ks_buffer *out, const char **field)
{
    struct encoder e = {.c = c};
    const char *why = put_body(&e, out, type, value);
    *field = e.path;
    return why;
}
