/* The formats json and json_schema. */
#include "compiler/formats/json/json.h"

#include <string.h>

#include "compiler/formats/sample.h"
#include "compiler/schema/extent.h"
#include "runtime/base/bom.h"

json_t *json_load_schema(struct compilation *c, const struct ks_schema *schema, struct span where)
{
    if (strlen(schema->text) > SCHEMA_MAX_MIB << 20) {
        diag_error(c, where, DIAG_BAD_SCHEMA, "the schema is larger than %d MiB", SCHEMA_MAX_MIB)
            ->help = "write these records with a smaller schema";
        return NULL;
    }

    const char *start = ks_after_bom(schema->text);

    /* As reals, because a bound such as 2^64 - 1 does not fit jansson's integers. */
    json_error_t error;
    json_t *root =
        json_loads(start, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!root)
        diag_error(c, where, DIAG_BAD_SCHEMA, "the schema is not JSON: %s, at line %d, column %d",
                   error.text, error.line, error.column)
            ->help = "correct it there, or name the format that it is written for";
    return root;
}

static const struct type *parse_json(struct compilation *c, const struct ks_schema *schema,
                                     const struct spec_part *part, struct span where)
{
    if (part->fields.count)
        return json_type_of_fields(c, &part->fields);
    if (part->schema.node)
        return json_type_of_schema(c, schema, true, where);
    return type_nullable(c, &type_untyped, false);
}

static const struct type *parse_json_schema(struct compilation *c, const struct ks_schema *schema,
                                            const struct spec_part *part, struct span where)
{
    (void)part;
    return json_type_of_schema(c, schema, false, where);
}

static const char *encode(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field)
{
    (void)field;
    sample_put_json(c, out, type, value);
    return NULL;
}

const struct format json_format = {
    .name = "json",
    .home = SCHEMA_OPTIONAL,
    .parse = parse_json,
    .decoder = &json_bare_decoder,
    .encode = encode,
};

const struct format json_schema_format = {
    .name = "json_schema",
    .home = SCHEMA_REGISTRY,
    .parse = parse_json_schema,
    .decoder = &json_framed_decoder,
    .encode = encode,
};
