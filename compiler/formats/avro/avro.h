/* An Avro schema as it is encoded. The `wire` of every type that Avro gives points at one. */
#pragma once

#include "compiler/formats/format.h"

enum avro_kind {
    AVRO_KIND_NULL,
    AVRO_KIND_BOOLEAN,
    AVRO_KIND_INT,
    AVRO_KIND_LONG,
    AVRO_KIND_FLOAT,
    AVRO_KIND_DOUBLE,
    AVRO_KIND_BYTES,
    AVRO_KIND_STRING,
    AVRO_KIND_FIXED,
    AVRO_KIND_ENUM,
    AVRO_KIND_ARRAY,
    AVRO_KIND_MAP, /* or Connect's array of entries, which is encoded alike */
    AVRO_KIND_RECORD,
    AVRO_KIND_UNION,
    AVRO_KIND_BODY, /* bytes that are the whole schema: Confluent's serializers write no length */
};

struct avro_field {
    const char *name;
    const struct avro *schema;
    const char *fallback; /* the default, as JSON */

    /* Of a field that only a later version has: the default's encoding. The record holds none. */
    const char *constant;
    size_t constant_size;
};

struct avro {
    enum avro_kind kind;
    const char *name; /* the full name of a named type, otherwise the kind's */
    const struct type *type;

    KS_LIST(struct avro_field) fields;
    KS_LIST(const struct avro *) branches;
    int null_index; /* among the branches, or -1 */
    const struct avro *key, *item;
    struct ks_strings symbols;
    size_t size; /* of a fixed */

    bool is_local;  /* a timestamp without a zone */
    bool is_empty;  /* its values take no bytes */
    bool is_shared; /* the schema refers to it by name */
    bool is_entry;  /* a record that Connect marked as a map's key and value */
};

/* NULL after a diagnostic. */
const struct avro *avro_parse(struct compilation *c, const struct ks_schema *schema,
                              struct span where);

/* The one branch of a union that has only one besides null; otherwise the schema itself. */
const struct avro *avro_bare(const struct avro *schema);

/* The type of a schema whose parts have theirs, given the attributes that it was declared with. A
 * record's members are left for its fields to add. */
struct json_t;
struct type *avro_type(struct compilation *c, const struct avro *schema,
                       const struct json_t *attributes);

extern const struct decoder avro_decoder;

const char *avro_encode(struct compilation *c, const struct type *type, const struct node *value,
                        struct ks_buffer *out, const char **field);

/* False when the field's default does not fit its type. */
bool avro_encode_default(struct compilation *c, const struct avro_field *field,
                         struct ks_buffer *out);

/* As `add_defaults` in struct format. */
void avro_add_defaults(struct compilation *c, const struct type *older, const struct type *later);
