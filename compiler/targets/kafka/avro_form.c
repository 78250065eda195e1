/* The choices that a derived schema and its writer share. */
#include "compiler/targets/kafka/avro.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/zoning.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/quote.h"

#define LOGICAL(name) ",\"logicalType\":\"" name "\""
#define CONNECT(attribute, name) ",\"connect." attribute "\":\"" name "\""

enum {
    CONNECT_PRECISION = 64 /* what Connect declares for a decimal without one */
};

static const struct plain_form {
    enum type_kind kind;
    enum ks_unit unit;
    const char *type, *writer, *attributes;
} forms[] = {
    {TYPE_BOOLEAN, 0, "boolean", "boolean", ""},
    {TYPE_INT8, 0, "int", "int", CONNECT("type", "int8")},
    {TYPE_INT16, 0, "int", "int", CONNECT("type", "int16")},
    {TYPE_INT32, 0, "int", "int", ""},
    {TYPE_INT64, 0, "long", "long", ""},
    {TYPE_FLOAT32, 0, "float", "float", ""},
    {TYPE_FLOAT64, 0, "double", "double", ""},
    {TYPE_DECIMAL, 0, "bytes", "big_decimal", LOGICAL("big-decimal")},
    {TYPE_STRING, 0, "string", "string", ""},
    {TYPE_BYTES, 0, "bytes", "bytes", ""},
    {TYPE_DATE, 0, "int", "int", LOGICAL("date")},
    {TYPE_TIME, KS_MILLIS, "int", "int", LOGICAL("time-millis")},
    {TYPE_TIME, KS_MICROS, "long", "long", LOGICAL("time-micros")},
    {TYPE_TIME, KS_NANOS, "long", "long", CONNECT("name", "io.debezium.time.NanoTime")},
    {TYPE_TIMESTAMP, KS_MILLIS, "long", "timestamp", LOGICAL("timestamp-millis")},
    {TYPE_TIMESTAMP, KS_MICROS, "long", "timestamp", LOGICAL("timestamp-micros")},
    {TYPE_TIMESTAMP, KS_NANOS, "long", "timestamp", LOGICAL("timestamp-nanos")},
    {TYPE_UUID, 0, "string", "uuid", LOGICAL("uuid")},
    {TYPE_JSON, 0, "string", "string", CONNECT("name", "io.debezium.data.Json")},
};

struct slot *avro_slot_of(const struct expr *value)
{
    value = expr_unguarded(value);
    if (value->kind == EXPR_IF && value->type->kind == TYPE_UNION)
        return avro_slot_of(value->args.items[1]); /* both sides have the same */
    return value->kind == EXPR_INPUT ? value->slot : NULL;
}

/* The input's own schema for a value that nothing has changed. */
static const struct avro *declared(const struct expr *value)
{
    const struct slot *slot = avro_slot_of(value);
    bool is_same = slot && slot->decoder == &avro_decoder && type_equal(slot->type, value->type);
    return is_same && slot->type->wire ? avro_bare(slot->type->wire) : NULL;
}

static void bound_decimal(struct compilation *c, struct avro_form *form)
{
    const struct type *type = form->value->type;
    int precision = type->precision ? type->precision : CONNECT_PRECISION;
    if (type->any_scale || type->scale < 0 || type->scale > precision)
        return;
    form->writer = "decimal";
    form->arguments = ks_format(&c->arena, ", %d, %d", precision, type->scale);
    form->attributes = ks_format(&c->arena, LOGICAL("decimal") ",\"precision\":%d,\"scale\":%d",
                                 precision, type->scale);
}

static void keep_declared(struct compilation *c, struct avro_form *form, const struct avro *input)
{
    if (input->kind == AVRO_KIND_ENUM) {
        form->type = form->writer = "enum";
        struct ks_strings symbols = {0};
        ks_each(symbol, &input->symbols)
            ks_push(&c->arena, &symbols, ks_json_quoted(&c->arena, *symbol));
        form->attributes =
            ks_format(&c->arena, ",\"symbols\":[%s]", ks_join(&c->arena, &symbols, ","));
        form->named = input;
    } else if (input->kind == AVRO_KIND_FIXED && form->value->type->kind == TYPE_BYTES) {
        form->type = form->writer = "fixed";
        form->attributes = ks_format(&c->arena, ",\"size\":%zu", input->size);
        form->named = input;
    }
}

/* Avro has a type for local times, and one for instants. Given a zone, all are instants but those
 * that came as Avro's own local-timestamp. */
static void choose_zoning(struct compilation *c, struct avro_form *form)
{
    const struct expr *at = form->value;
    const struct avro *input = declared(at);
    if (at->type->zoning == ZONING_LOCAL && (!c->time_zone || (input && input->is_local)))
        form->attributes = ks_format(&c->arena, ",\"logicalType\":\"local-%s",
                                     strstr(form->attributes, "timestamp"));
    else
        form->value = zoning_to_instant(c, at, c->time_zone, at->span);
}

struct avro_form avro_form_of(struct compilation *c, const struct expr *value)
{
    const struct type *type = value->type;
    bool has_unit = type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP;
    if (has_unit && type->unit == KS_SECONDS)
        return avro_form_of(c,
                            cast_to(c, value, type_in_unit(c, type->kind, KS_MILLIS), value->span));

    struct avro_form form = {.value = value, .type = "null", .attributes = "", .arguments = ""};
    for (const struct plain_form *each = forms; each < forms + KS_COUNT(forms); each++)
        if (each->kind == type->kind && (!has_unit || each->unit == type->unit))
            form = (struct avro_form){value, each->type, each->attributes, each->writer, "", NULL};
    if (type->kind == TYPE_DECIMAL)
        bound_decimal(c, &form);
    if (type->kind == TYPE_TIMESTAMP)
        choose_zoning(c, &form);

    const struct avro *input = declared(value);
    if (input)
        keep_declared(c, &form, input);
    if (input && type->name && !*form.attributes)
        form.attributes =
            ks_format(&c->arena, ",\"connect.name\":%s", ks_json_quoted(&c->arena, type->name));
    return form;
}

const char *avro_default_of(struct compilation *c, const struct expr *value)
{
    const struct avro *input = declared(value);
    const struct slot *slot = avro_slot_of(value);
    if (!input || !slot->parent || slot->parent->type->kind != TYPE_STRUCT ||
        slot->logical->nullable)
        return NULL;
    const struct avro *record = avro_bare(slot->parent->type->wire);
    const char *fallback = record->fields.items[slot->index].fallback;
    const char *empty = type_is_string_map(value->type) ? "{}" : "[]";
    if (!type_is_scalar(value->type))
        return fallback && value->type->item && strcmp(fallback, empty) == 0 ? empty : NULL;
    struct avro_form form = avro_form_of(c, value);
    if (value->type->zoning == ZONING_LOCAL && form.value != value)
        return NULL; /* it is no instant */
    return form.named || strcmp(form.type, input->name) == 0 ? fallback : NULL;
}

struct fields avro_fields_of(struct compilation *c, const struct expr *value)
{
    struct fields members = expr_members(c, value), fields = {0};
    ks_each(member, &members)
        if (member->value->type->kind != TYPE_NULL)
            ks_push(&c->arena, &fields, *member);
    return fields;
}
