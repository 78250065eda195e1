/* The declarations of .proto files. The `wire` of every type that Protobuf gives points at the
 * field that has it, or for a whole record at a field that stands in for one. */
#pragma once

#include "compiler/formats/format.h"
#include "runtime/abi/protobuf.h"
#include "runtime/base/map.h"

struct proto_scalar {
    const char *name; /* as in ks_proto_NAME */
    enum type_kind kind;
    enum ks_wire wire;
    bool is_unsigned, is_zigzag;
};

enum proto_presence {
    PROTO_EXPLICIT, /* null when it is not sent, unless it declares a default */
    PROTO_IMPLICIT, /* zero, empty or the enum's first symbol when it is not sent */
    PROTO_REQUIRED,
    PROTO_REPEATED,
};

/* Where something is declared, for diagnostics. */
struct proto_origin {
    const struct ks_schema *file;
    const char *at;
};

struct proto_field {
    const char *name, *type_name;
    struct proto_origin origin;
    int number;
    enum proto_presence presence;
    bool is_group;
    const char *oneof;           /* shared by its members */
    const struct node *fallback; /* the declared default */
    struct ks_map parameters;    /* those of confluent.field_meta */

    /* Once its type is resolved: a message, or a scalar, which an enum is too. */
    const struct proto_scalar *scalar;
    struct proto_definition *enumeration, *message;
    struct ks_value absent; /* its value when it is not sent */
};

struct proto_symbol {
    const char *name;
    int number;
};

struct proto_definitions {
    struct proto_definition **items;
    size_t count, capacity;
};

/* A message or an enum. */
struct proto_definition {
    const char *name; /* in full */
    bool is_enum, is_map_entry;
    KS_LIST(struct proto_symbol) symbols;
    KS_LIST(struct proto_field *) fields;
    struct proto_definitions nested; /* the messages written in it, as indexes count them */

    const struct type *type; /* a message's struct, once something needs it */
    bool is_open;            /* its fields' types are still being made */
};

struct proto_file {
    struct proto_definitions messages;
    struct ks_strings imports;
};

/* All the files of one schema. */
struct proto_pool {
    struct compilation *c;
    struct span where;
    struct ks_map definitions; /* by full name */
    bool failed;
};

/* Adds a file's definitions, except those that the pool has from another file. */
struct proto_file proto_parse(struct proto_pool *pool, const struct ks_schema *file);

/* Reports the pool's first mistake. Later ones return a diagnostic that is never shown. */
struct diagnostic *proto_report(struct proto_pool *pool, struct proto_origin origin,
                                const char *format, ...) __attribute__((format(printf, 3, 4)));

/* The type of records that are this message; TYPE_ERROR after a diagnostic. */
const struct type *proto_type(struct proto_pool *pool, struct proto_definition *message,
                              const struct spec_part *part);

/* Adds the messages that registries expect every client to know. They come first, so
 * that no file gives their names other fields. */
void proto_add_known(struct proto_pool *pool);

/* What a field's message, whose type is the struct `type`, stands for: often just that. */
const struct type *proto_known_type(struct compilation *c, const struct proto_field *field,
                                    const struct type *type, const struct spec_part *part);

/* The type of a message that stands for JSON, and so needs no struct; NULL for any other. */
const struct type *proto_json_type(struct compilation *c, const struct proto_definition *message);

extern const struct decoder protobuf_decoder;

const char *protobuf_encode(struct compilation *c, const struct type *type,
                            const struct node *value, struct ks_buffer *out, const char **field);
