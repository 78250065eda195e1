/* Reading Protobuf's binary encoding. Nothing here reads past the end of its input.
 *
 * Every message is read from one run of bytes: the pieces of one that was split are first joined,
 * which is how Protobuf defines their merging. In the value that holds a message or a repeated
 * field, `scale` counts the joins that its bytes have been through. */
#pragma once

#include "runtime/abi/record.h"

enum ks_wire {
    KS_WIRE_VARINT = 0,
    KS_WIRE_FIXED64 = 1,
    KS_WIRE_SIZED = 2,
    KS_WIRE_GROUP = 3,
    KS_WIRE_GROUP_END = 4,
    KS_WIRE_FIXED32 = 5,
};

/* A message being read, and its current field. */
struct ks_proto {
    const ks_u8 *at, *end;
    int number;
    enum ks_wire wire;
    ks_u64 bits;      /* its number, or the size of its bytes */
    const ks_u8 *p;   /* its bytes */
    const ks_u8 *tag; /* where it starts */

    struct ks_cursor packed; /* the rest of a packed field */
    const char *fault;
    int joins;
};

struct ks_proto_symbol {
    const char *name;
    ks_size size;
    int number;
};

KS_API void ks_proto_open(struct ks_proto *in, const struct ks_value *bytes);

/* Moves to the next field, or to the next item of the repeated field `number`, packed or not.
 * Both return 0 at the end, and at a fault, which ks_proto_close then reports. */
KS_API int ks_proto_next(struct ks_proto *in);
KS_API int ks_proto_next_item(struct ks_proto *in, int number, enum ks_wire wire);
int ks_proto_next_any(struct ks_proto *in);
KS_API int ks_proto_close(struct ks_record *rec, const struct ks_proto *in);

/* Each takes the current field, as the type that the schema gives it. */
#define KS_PROTO_FIELD struct ks_record *rec, const struct ks_proto *in, struct ks_value *out

KS_API int ks_proto_bool(KS_PROTO_FIELD);
KS_API int ks_proto_int8(KS_PROTO_FIELD);
KS_API int ks_proto_int16(KS_PROTO_FIELD);
KS_API int ks_proto_int32(KS_PROTO_FIELD);
KS_API int ks_proto_int64(KS_PROTO_FIELD);
KS_API int ks_proto_sint32(KS_PROTO_FIELD);
KS_API int ks_proto_sint64(KS_PROTO_FIELD);
KS_API int ks_proto_uint32(KS_PROTO_FIELD);
KS_API int ks_proto_uint64(KS_PROTO_FIELD); /* a decimal */
KS_API int ks_proto_fixed32(KS_PROTO_FIELD);
KS_API int ks_proto_fixed64(KS_PROTO_FIELD); /* a decimal */
KS_API int ks_proto_sfixed32(KS_PROTO_FIELD);
KS_API int ks_proto_sfixed64(KS_PROTO_FIELD);
KS_API int ks_proto_float(KS_PROTO_FIELD);
KS_API int ks_proto_double(KS_PROTO_FIELD);
KS_API int ks_proto_string(KS_PROTO_FIELD);
KS_API int ks_proto_bytes(KS_PROTO_FIELD);

/* The symbols are in the order of their numbers. A number without one becomes its digits. */
KS_API int ks_proto_enum(KS_PROTO_FIELD, const struct ks_proto_symbol *symbols, int count);

/* Adds a piece to a message, which is null before the first. */
KS_API int ks_proto_message(KS_PROTO_FIELD);

/* Extends a repeated field, which is empty at first, to the end of this one. */
KS_API void ks_proto_repeated(const struct ks_proto *in, struct ks_value *out);

/* Refuses a required field that is still null. */
KS_API int ks_proto_required(struct ks_record *rec, const struct ks_value *value);

/* Sets a value that is not null, as for a field that is not sent. */
#define KS_DEFAULT_BITS(value, bits) ((value).i = (ks_i64)(bits), (value).null = 0)
#define KS_DEFAULT_BYTES(value, bytes, count) \
    ((value).p = (const ks_u8 *)(bytes), (value).size = (count), (value).scale = (value).null = 0)

/* The well-known types, from their fields. */
#define KS_PROTO_PARTS(a, b) \
    struct ks_record *rec, struct ks_value *out, const struct ks_value *a, const struct ks_value *b

KS_API int ks_proto_timestamp(KS_PROTO_PARTS(seconds, nanos)); /* in microseconds */
KS_API int ks_proto_truncated_timestamp(KS_PROTO_PARTS(seconds, nanos));
KS_API int ks_proto_nano_timestamp(KS_PROTO_PARTS(seconds, nanos));
KS_API int ks_proto_duration(KS_PROTO_PARTS(seconds, nanos)); /* as ISO 8601 text */
KS_API int ks_proto_date(KS_PROTO_PARTS(year, month), const struct ks_value *day);
KS_API int ks_proto_time(KS_PROTO_PARTS(hours, minutes), const struct ks_value *seconds,
                         const struct ks_value *nanos);
KS_API int ks_proto_decimal(KS_PROTO_PARTS(unscaled, precision), const struct ks_value *scale);

#define KS_PROTO_STORED struct ks_record *rec, struct ks_value *out, const struct ks_value *stored

KS_API int ks_proto_text_decimal(KS_PROTO_STORED);

/* JSON, from the bytes of a google.protobuf.Struct, ListValue or Value. */
KS_API int ks_proto_json_object(KS_PROTO_STORED);
KS_API int ks_proto_json_array(KS_PROTO_STORED);
KS_API int ks_proto_json_value(KS_PROTO_STORED);

/* A map's key as text, as in Protobuf's own JSON. */
KS_API int ks_proto_boolean_key(KS_PROTO_STORED);
KS_API int ks_proto_integer_key(KS_PROTO_STORED);
KS_API int ks_proto_decimal_key(KS_PROTO_STORED);
