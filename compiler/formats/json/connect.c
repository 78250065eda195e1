/* The format connect_json: the schemas that Connect's JsonConverter puts in its envelopes. A null
 * stays a null, whatever its field's default is. */
#include "compiler/formats/json/json.h"

#include <string.h>

#include "compiler/formats/annotations.h"
#include "compiler/formats/sample.h"
#include "compiler/schema/extent.h"
#include "compiler/schema/logical.h"
#include "runtime/base/map.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"

struct parser {
    struct compilation *c;
    struct span where;
    int level;
};

/* Its address is a `wire`. */
static const char unscaled_in_base64;

const struct type *connect_scalar(const char *name)
{
    static const struct {
        const char *name;
        enum type_kind kind;
    } scalars[] = {
        {"boolean", TYPE_BOOLEAN}, {"int8", TYPE_INT8},      {"int16", TYPE_INT16},
        {"int32", TYPE_INT32},     {"int64", TYPE_INT64},    {"float", TYPE_FLOAT32},
        {"float32", TYPE_FLOAT32}, {"double", TYPE_FLOAT64}, {"float64", TYPE_FLOAT64},
        {"string", TYPE_STRING},   {"bytes", TYPE_BYTES},
    };
    for (size_t i = 0; name && i < KS_COUNT(scalars); i++)
        if (strcmp(name, scalars[i].name) == 0)
            return type_of(scalars[i].kind);
    return NULL;
}

/* Connect writes parameters as strings, and people as numbers. One that is left out is 0. */
static bool read_parameter(struct compilation *c, const json_t *parameters, const char *name,
                           int64_t *out)
{
    const json_t *value = json_object_get(parameters, name);
    const char *text = !value ? "0"
                       : json_is_number(value)
                           ? ks_format(&c->arena, "%.17g", json_number_value(value))
                           : json_string_value(value);
    return text && !ks_parse_integer(text, strlen(text), out);
}

const struct type *connect_decimal(struct compilation *c, const json_t *parameters)
{
    int64_t precision, scale;
    if (!read_parameter(c, parameters, "connect.decimal.precision", &precision) ||
        !read_parameter(c, parameters, "scale", &scale) || precision < 0 || precision > INT32_MAX ||
        scale < -KS_DECIMAL_MAX_SCALE || scale > KS_DECIMAL_MAX_SCALE)
        return NULL;
    struct type *type = type_copy(c, type_decimal(c, (int)precision, (int)scale));
    type->name = LOGICAL_DECIMAL;
    type->wire = &unscaled_in_base64;
    return type;
}

bool connect_is_decimal(const struct type *type)
{
    return type->wire == &unscaled_in_base64;
}

static const struct type *parse_type(struct parser *p, const json_t *schema, const char *path);

static const struct type *refuse(struct parser *p, const char *path, const char *why)
{
    diag_error(p->c, p->where, DIAG_BAD_SCHEMA, "in the Connect schema, %s %s", path, why)->help =
        "copy the member \"schema\" of a record that Connect wrote";
    return NULL;
}

static const struct type *parse_struct(struct parser *p, const json_t *schema, const char *path)
{
    const json_t *fields = json_object_get(schema, "fields");
    if (!json_is_array(fields))
        return refuse(p, path, "is a struct without a list of \"fields\"");

    struct type *type = type_struct(p->c, NULL);
    struct ks_map seen = {0};
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        const char *name = json_string_value(json_object_get(field, "field"));
        if (!name)
            return refuse(p, path, "has a field without a name in \"field\"");
        const char *field_path = ks_format(&p->c->arena, "field \"%.200s\"", name);
        if (ks_map_find(&seen, name))
            return refuse(p, field_path, "is there twice");
        ks_map_set(&seen, &p->c->arena, name, name);
        const struct type *member = parse_type(p, field, field_path);
        if (!member)
            return NULL;
        annotate_default(
            p->c,
            ks_push(&p->c->arena, type->members, {ks_strdup(&p->c->arena, name), .type = member}),
            json_object_get(field, "default"), BYTES_IN_BASE64);
    }
    return type;
}

static const struct type *parse_part(struct parser *p, const json_t *schema, const char *part,
                                     const char *path)
{
    return parse_type(p, json_object_get(schema, part),
                      ks_format(&p->c->arena, "\"%s\" of %s", part, path));
}

static const struct type *parse_plain(struct parser *p, const json_t *schema, const char *path)
{
    const char *kind = json_string_value(json_object_get(schema, "type"));
    if (!kind)
        return refuse(p, path, "has no \"type\"");
    if (strcmp(kind, "struct") == 0)
        return parse_struct(p, schema, path);
    if (strcmp(kind, "array") == 0) {
        const struct type *item = parse_part(p, schema, "items", path);
        return item ? type_array(p->c, item) : NULL;
    }
    if (strcmp(kind, "map") == 0) {
        const struct type *key = parse_part(p, schema, "keys", path);
        const struct type *item = key ? parse_part(p, schema, "values", path) : NULL;
        return item ? type_map(p->c, key, item) : NULL;
    }
    const struct type *scalar = connect_scalar(kind);
    return scalar ? scalar
                  : refuse(p, path, ks_format(&p->c->arena, "has the unknown type \"%s\"", kind));
}

static const struct type *parse_type(struct parser *p, const json_t *schema, const char *path)
{
    if (++p->level > TYPE_MAX_LEVELS)
        return refuse(p, "a type", "is nested too deeply");
    const struct type *type = parse_plain(p, schema, path);
    p->level--;
    if (!type)
        return NULL;

    const char *name = json_string_value(json_object_get(schema, "name"));
    if (name && type->kind == TYPE_BYTES && strcmp(name, LOGICAL_DECIMAL) == 0)
        type = connect_decimal(p->c, json_object_get(schema, "parameters"));
    else if (name)
        type = logical_by_name(p->c, ks_strdup(&p->c->arena, name), type);
    if (!type)
        return refuse(p, path, "is a Decimal whose scale or precision is not a number in range");
    type = annotated_by_debezium(p->c, type, json_object_get(schema, "parameters"));
    return type_nullable(p->c, type, json_is_true(json_object_get(schema, "optional")));
}

/* Schemaless data gets a schema of null. A payload of null is a tombstone, and never decoded. */
static const struct type *parse(struct compilation *c, const struct ks_schema *schema,
                                const struct spec_part *part, struct span where)
{
    (void)part;
    struct parser p = {.c = c, .where = where};
    const struct type *type = NULL;
    json_t *root = json_load_schema(c, schema, where);
    if (json_object_get(root, "schema") && !json_object_get(root, "type"))
        diag_help(c,
                  diag_error(c, where, DIAG_BAD_SCHEMA, "this is a whole envelope, not a schema"),
                  "keep only the value of its member \"schema\"");
    else if (root)
        type = json_is_null(root) ? &type_untyped : parse_type(&p, root, "the top level");
    json_decref(root);
    return type ? type_nullable(c, type, false) : type_of(TYPE_ERROR);
}

/* The value is the whole envelope, which says its own type. */
static const char *encode(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field)
{
    (void)type, (void)field;
    sample_put_json(c, out, NULL, value);
    return NULL;
}

const struct format connect_json_format = {
    .name = "connect_json",
    .home = SCHEMA_EMBEDDED,
    .parse = parse,
    .decoder = &json_framed_decoder,
    .encode = encode,
};
