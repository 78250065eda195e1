/* Any value as Avro: the schema that is derived for it, and the code that writes its body. */
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/formats/avro/avro.h"

/* How a scalar is written. */
struct avro_form {
    const struct expr *value; /* in a unit that Avro has */
    const char *type;         /* a primitive, "enum" or "fixed" */
    const char *attributes;   /* as JSON members, each after a comma */
    const char *writer;       /* ks_put_avro_<writer> */
    const char *arguments;    /* its last ones, each after a comma */
    const struct avro *named; /* the input's enum or fixed, which is kept */
};

/* avro_form.c */
struct avro_form avro_form_of(struct compilation *c, const struct expr *value);

/* The input's slot that holds the value as it is, or NULL. */
struct slot *avro_slot_of(const struct expr *value);

/* The default that the input's schema gives a field, as JSON, if it suits the derived one. */
const char *avro_default_of(struct compilation *c, const struct expr *value);

/* Without those that can only be null, as one is that this version of the input lacks. */
struct fields avro_fields_of(struct compilation *c, const struct expr *value);

/* avro_schema.c: `name` is for a record at the top, which has to be not null. Reports at `span`
 * what Avro cannot hold. */
const char *avro_schema_of(struct compilation *c, const struct expr *value, const char *name,
                           struct span span);
bool avro_is_name(const char *name, bool with_dots);

/* avro_body.c */
void avro_emit_body(struct emitter *e, const struct expr *value);
