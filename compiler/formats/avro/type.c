/* Avro's types in the logical type model, with its logical types and Connect's annotations. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "compiler/formats/annotations.h"
#include "compiler/formats/avro/avro.h"
#include "compiler/schema/logical.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"

static const enum type_kind plain_kinds[] = {
    [AVRO_KIND_NULL] = TYPE_NULL,     [AVRO_KIND_BOOLEAN] = TYPE_BOOLEAN,
    [AVRO_KIND_INT] = TYPE_INT32,     [AVRO_KIND_LONG] = TYPE_INT64,
    [AVRO_KIND_FLOAT] = TYPE_FLOAT32, [AVRO_KIND_DOUBLE] = TYPE_FLOAT64,
    [AVRO_KIND_BYTES] = TYPE_BYTES,   [AVRO_KIND_STRING] = TYPE_STRING,
    [AVRO_KIND_FIXED] = TYPE_BYTES,   [AVRO_KIND_ENUM] = TYPE_STRING,
};

/* On any other type than these, the specification has a reader ignore the annotation. */
static const struct annotation {
    const char *attribute, *name;
    enum avro_kind on;
    enum type_kind kind;
    enum ks_unit unit;
    size_t size;        /* of a fixed */
    const char *refine; /* without one, the decoder makes the value itself */
} annotations[] = {
    {"logicalType", "date", AVRO_KIND_INT, .kind = TYPE_DATE},
    {"logicalType", "time-millis", AVRO_KIND_INT, TYPE_TIME, .unit = KS_MILLIS},
    {"logicalType", "time-micros", AVRO_KIND_LONG, TYPE_TIME, .unit = KS_MICROS},
    {"logicalType", "timestamp-millis", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_MILLIS},
    {"logicalType", "timestamp-micros", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_MICROS},
    {"logicalType", "timestamp-nanos", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_NANOS},
    {"logicalType", "local-timestamp-millis", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_MILLIS},
    {"logicalType", "local-timestamp-micros", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_MICROS},
    {"logicalType", "local-timestamp-nanos", AVRO_KIND_LONG, TYPE_TIMESTAMP, .unit = KS_NANOS},
    {"logicalType", "uuid", AVRO_KIND_STRING, TYPE_UUID, .refine = "ks_logical_uuid"},
    {"logicalType", "uuid", AVRO_KIND_FIXED, TYPE_UUID, .size = 16},
    {"logicalType", "duration", AVRO_KIND_FIXED, TYPE_STRING, .size = 12, "ks_avro_duration"},
    {"logicalType", "big-decimal", AVRO_KIND_BYTES, TYPE_DECIMAL, .refine = "ks_avro_big_decimal"},
    {"connect.type", "int8", AVRO_KIND_INT, .kind = TYPE_INT8},
    {"connect.type", "int16", AVRO_KIND_INT, .kind = TYPE_INT16},
};

static bool says(const json_t *attributes, const char *attribute, const char *text)
{
    const char *value = json_string_value(json_object_get(attributes, attribute));
    return value && strcmp(value, text) == 0;
}

const struct avro *avro_bare(const struct avro *schema)
{
    if (schema->kind != AVRO_KIND_UNION || schema->branches.count - (schema->null_index >= 0) != 1)
        return schema;
    return schema->branches.items[schema->null_index == 0];
}

static const struct type *union_type(struct compilation *c, const struct avro *schema)
{
    const struct avro *bare = avro_bare(schema);
    if (bare != schema) {
        struct type *only = type_copy(c, type_nullable(c, bare->type, schema->null_index >= 0));
        only->tag = bare->name;
        return only;
    }

    struct type *type = type_struct(c, NULL);
    type->kind = TYPE_UNION;
    type->nullable = schema->null_index >= 0;
    ks_each(branch, &schema->branches)
        if ((*branch)->kind != AVRO_KIND_NULL)
            ks_push(&c->arena, type->members, {(*branch)->name, .type = (*branch)->type});
    return type->members->count ? type : type_of(TYPE_NULL);
}

static const struct type *plain_type(struct compilation *c, const struct avro *schema)
{
    switch (schema->kind) {
    case AVRO_KIND_ARRAY:
        return type_array(c, schema->item->type);
    case AVRO_KIND_MAP:
        return type_map(c, schema->key->type, schema->item->type);
    case AVRO_KIND_RECORD:
        return type_struct(c, schema->name);
    case AVRO_KIND_UNION:
        return union_type(c, schema);
    default:
        return type_of(plain_kinds[schema->kind]);
    }
}

/* Connect's parameters are strings, and some writers quote Avro's attributes too. */
static bool read_number(const json_t *object, const char *key, int64_t *out)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        return !ks_parse_integer(json_string_value(value), json_string_length(value), out);
    if (json_is_integer(value))
        *out = json_integer_value(value);
    return !value || json_is_integer(value);
}

static bool holds_digits(const struct avro *schema, int64_t precision)
{
    double most = ((double)schema->size * 8 - 1) * M_LN2 / M_LN10;
    return precision > 0 && (schema->kind == AVRO_KIND_BYTES || (double)precision <= most);
}

/* NULL when it is no valid decimal. A scale above the precision is valid here: Oracle has them. */
static const struct type *decimal_type(struct compilation *c, const struct avro *schema,
                                       const json_t *attributes)
{
    const json_t *parameters = json_object_get(attributes, "connect.parameters");
    bool of_connect = says(attributes, "connect.name", LOGICAL_DECIMAL);
    int64_t precision = 0, scale = 0;

    if ((schema->kind != AVRO_KIND_BYTES && schema->kind != AVRO_KIND_FIXED) ||
        (!of_connect && !says(attributes, "logicalType", "decimal")))
        return NULL;
    if (!read_number(attributes, "precision", &precision) ||
        !read_number(parameters, "connect.decimal.precision", &precision) ||
        !read_number(parameters, "scale", &scale) || !read_number(attributes, "scale", &scale))
        return NULL;
    if (precision < 0 || precision > INT32_MAX || scale < -KS_DECIMAL_MAX_SCALE ||
        scale > KS_DECIMAL_MAX_SCALE ||
        (!of_connect && (!holds_digits(schema, precision) || scale < 0)))
        return NULL;
    return type_decimal(c, (int)precision, (int)scale);
}

/* Connect writes every timestamp as timestamp-millis, whether or not its source had a zone. */
static const struct type *timestamp_type(struct compilation *c, const struct annotation *annotation,
                                         const json_t *attributes)
{
    if (strstr(annotation->name, "local-"))
        return type_timestamp(c, annotation->unit, ZONING_LOCAL);
    if (says(attributes, "connect.name", LOGICAL_TIMESTAMP))
        return type_timestamp(c, annotation->unit, ZONING_INSTANT);
    return type_instant(c, annotation->unit);
}

static const struct type *annotated_type(struct compilation *c, const struct avro *schema,
                                         const json_t *attributes, const struct type *plain)
{
    for (size_t i = 0; i < KS_COUNT(annotations); i++) {
        const struct annotation *each = &annotations[i];
        if (each->on != schema->kind || each->size != schema->size ||
            !says(attributes, each->attribute, each->name))
            continue;
        if (each->kind == TYPE_TIMESTAMP)
            return timestamp_type(c, each, attributes);
        const struct type *type =
            each->unit ? type_in_unit(c, each->kind, each->unit) : type_of(each->kind);
        return each->refine ? logical_refine(c, type, plain, each->refine) : type;
    }
    const struct type *decimal = decimal_type(c, schema, attributes);
    return decimal ? decimal : plain;
}

static struct type *wired(struct compilation *c, const struct type *type, const struct avro *schema)
{
    struct type *copy = type_copy(c, type);
    copy->wire = schema;
    if (copy->stored)
        copy->stored = wired(c, type_nullable(c, copy->stored, copy->nullable), schema);
    return copy;
}

struct type *avro_type(struct compilation *c, const struct avro *schema, const json_t *attributes)
{
    const struct type *type = annotated_type(c, schema, attributes, plain_type(c, schema));
    const char *name = json_string_value(json_object_get(attributes, "connect.name"));

    if (name && schema->kind != AVRO_KIND_RECORD)
        type = logical_by_name(c, ks_strdup(&c->arena, name), type);
    struct type *result =
        wired(c, annotated_by_debezium(c, type, json_object_get(attributes, "connect.parameters")),
              schema);
    if (schema->kind == AVRO_KIND_ENUM)
        result->labels = ks_join(&c->arena, &schema->symbols, ",");
    return result;
}

static const struct type *parse(struct compilation *c, const struct ks_schema *text,
                                const struct spec_part *part, struct span where)
{
    const struct avro *schema = avro_parse(c, text, where);
    if (!schema)
        return type_of(TYPE_ERROR);
    /* Only Confluent's serializers leave out the length of a schema that is just bytes. */
    if (schema->kind != AVRO_KIND_BYTES || part->framing.value == FRAMING_APICURIO ||
        part->framing.value == FRAMING_GLUE)
        return schema->type;

    struct avro *body = ks_copy(&c->arena, schema, sizeof *schema);
    body->kind = AVRO_KIND_BODY;
    return body->type = wired(c, schema->type, body);
}

const struct format avro_format = {
    .name = "avro",
    .home = SCHEMA_REGISTRY,
    .parse = parse,
    .decoder = &avro_decoder,
    .encode = avro_encode,
    .add_defaults = avro_add_defaults,
};
