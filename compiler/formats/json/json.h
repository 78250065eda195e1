/* What the three JSON formats share. Their records are read alike; they differ in where the
 * types come from. */
#pragma once

#include <jansson.h>

#include "compiler/formats/format.h"

/* The first words its refusals for bytes that may be in another format altogether. */
extern const struct decoder json_bare_decoder, json_framed_decoder;

/* The struct that `fields` describes. */
const struct type *json_type_of_fields(struct compilation *c, const struct pairs *fields);

/* With `open`, a spec may read the members that an object's schema neither lists nor forbids. */
const struct type *json_type_of_schema(struct compilation *c, const struct ks_schema *schema,
                                       bool open, struct span where);

/* Parses a schema's text; the caller releases the result. NULL after a diagnostic. */
json_t *json_load_schema(struct compilation *c, const struct ks_schema *schema, struct span where);

/* Connect's name for a scalar type, such as "int16"; NULL for any other word. */
const struct type *connect_scalar(const char *name);

/* Connect's Decimal with those parameters; NULL when they are not numbers in range. */
const struct type *connect_decimal(struct compilation *c, const json_t *parameters);
bool connect_is_decimal(const struct type *type);
