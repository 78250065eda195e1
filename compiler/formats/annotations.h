/* What Connect's schemas say of a field besides its type, in Avro and in JSON alike. */
#pragma once

#include <jansson.h>

#include "compiler/schema/type.h"

/* The type with the length and labels that Debezium's `parameters` give it. Those may be NULL. */
const struct type *annotated_by_debezium(struct compilation *c, const struct type *type,
                                         const json_t *parameters);

enum bytes_spelling {
    BYTES_IN_BASE64,
    BYTES_AS_CHARACTERS, /* one for each byte, as Avro has them */
};

/* Sets the member's `fallback` from a schema's default, which may be NULL. */
void annotate_default(struct compilation *c, struct member *member, const json_t *value,
                      enum bytes_spelling spelling);
