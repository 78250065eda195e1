/* Protobuf's fields and scalars. Where Google's library would wrap a number, or pass over a field
 * with the wrong wire type, this refuses the record: the schema cannot be the one that wrote it. */
#include "runtime/abi/protobuf_fast.h"

#include <endian.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/formats/varint.h"

#define INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum {
    MAX_GROUP_DEPTH = 100,
    MAX_JOINS = 16
};

COLD static int stop(struct ks_proto *in, const char *fault)
{
    in->fault = fault;
    in->at = in->end;
    return 0;
}

/* Reads a number of that wire type into in->bits. Returns the byte after it, or NULL. */
INLINE const ks_u8 *read_number(struct ks_proto *in, enum ks_wire wire, const ks_u8 *at,
                                const ks_u8 *end)
{
    if (wire == KS_WIRE_VARINT)
        return ks_varint(at, end, &in->bits);
    if (wire == KS_WIRE_FIXED64 && end - at >= 8) {
        memcpy(&in->bits, at, 8);
        return at + 8;
    }
    if (wire == KS_WIRE_FIXED32 && end - at >= 4) {
        uint32_t bits;
        memcpy(&bits, at, 4);
        in->bits = bits;
        return at + 4;
    }
    return NULL;
}

/* Reads a tag and what follows it; the two ends of a group are fields of their own here. */
INLINE int read_field(struct ks_proto *in)
{
    uint64_t tag = 0;
    in->tag = in->at;
    const ks_u8 *at = ks_varint(in->at, in->end, &tag);
    if (unlikely(!at || tag < 8 || tag > UINT32_MAX)) {
        in->number = 0;
        return stop(in, "has no valid tag");
    }
    in->number = (int)(tag >> 3);
    in->wire = tag & 7;

    if (in->wire == KS_WIRE_SIZED) {
        at = in->p = ks_varint(at, in->end, &in->bits);
        if (unlikely(!at || in->bits > (uint64_t)(in->end - at)))
            return stop(in, "is longer than its message");
        at += in->bits;
    } else if (unlikely(in->wire > KS_WIRE_FIXED32)) {
        return stop(in, "has no valid wire type");
    } else if (in->wire != KS_WIRE_GROUP && in->wire != KS_WIRE_GROUP_END) {
        at = read_number(in, in->wire, at, in->end);
        if (unlikely(!at))
            return stop(in, "is cut short, or has more than 64 bits");
    }
    in->at = at;
    return 1;
}

/* Makes one field of a group: its bytes are those between its two ends. */
COLD static int read_group(struct ks_proto *in)
{
    struct ks_proto inner = *in;
    int open[MAX_GROUP_DEPTH], depth = 0;

    for (;;) {
        if (inner.wire == KS_WIRE_GROUP && depth == MAX_GROUP_DEPTH)
            return stop(in, "has groups nested too deeply");
        if (inner.wire == KS_WIRE_GROUP)
            open[depth++] = inner.number;
        if (inner.wire == KS_WIRE_GROUP_END && (depth == 0 || open[--depth] != inner.number))
            return stop(in, "ends a group that is not open");
        if (depth == 0)
            break;
        if (!read_field(&inner))
            return stop(in, "is a group that does not end");
    }
    in->p = in->at;
    in->bits = (uint64_t)(inner.tag - in->at);
    in->at = inner.at;
    return 1;
}

void ks_proto_open(struct ks_proto *in, const struct ks_value *bytes)
{
    in->at = bytes->p;
    in->end = bytes->p + bytes->size;
    in->packed = (struct ks_cursor){0};
    in->fault = NULL;
    in->joins = bytes->scale;
}

int ks_proto_next_any(struct ks_proto *in)
{
    if (!read_field(in))
        return 0;
    return unlikely(in->wire == KS_WIRE_GROUP || in->wire == KS_WIRE_GROUP_END) ? read_group(in)
                                                                                : 1;
}

int ks_proto_next_item(struct ks_proto *in, int number, enum ks_wire wire)
{
    while (in->packed.at == in->packed.end) {
        if (!ks_proto_next(in))
            return 0;
        if (in->number != number)
            continue;
        if (in->wire != KS_WIRE_SIZED || wire == KS_WIRE_SIZED)
            return 1;
        in->packed = (struct ks_cursor){in->p, in->p + in->bits};
    }
    in->wire = wire;
    in->packed.at = read_number(in, wire, in->packed.at, in->packed.end);
    return in->packed.at || stop(in, "has a packed number that is cut short, or too long");
}

int ks_proto_close(struct ks_record *rec, const struct ks_proto *in)
{
    if (!unlikely(in->fault))
        return 1;
    if (in->number == 0)
        return ks_refuse(rec, "it is not Protobuf: a field %s", in->fault);
    return ks_refuse(rec, "it is not Protobuf: field number %d %s", in->number, in->fault);
}

COLD static int wrong_wire(struct ks_record *rec, const struct ks_proto *in, enum ks_wire wanted)
{
    static const char *const names[] = {
        [KS_WIRE_VARINT] = "a varint", [KS_WIRE_FIXED64] = "64 bits", [KS_WIRE_SIZED] = "bytes",
        [KS_WIRE_GROUP] = "a group",   [KS_WIRE_FIXED32] = "32 bits",
    };
    return ks_refuse(rec, "field number %d holds %s, and the schema expects %s", in->number,
                     names[in->wire], names[wanted]);
}

INLINE int take_integer(KS_PROTO_FIELD, enum ks_wire wire, int64_t number, int64_t least,
                        int64_t most)
{
    if (unlikely(in->wire != wire))
        return wrong_wire(rec, in, wire);
    if (unlikely(number < least || number > most))
        return ks_refuse(rec, "%" PRId64 " is out of the range of the schema's type", number);
    out->i = number;
    out->null = 0;
    return 1;
}

#define INTEGER(type, wire, number, least, most)                                           \
    int ks_proto_##type(KS_PROTO_FIELD)                                                    \
    {                                                                                      \
        return take_integer(rec, in, out, KS_WIRE_##wire, (int64_t)(number), least, most); \
    }

/* clang-format off */
INTEGER(bool,     VARINT,  in->bits != 0,          0,         1)
INTEGER(int8,     VARINT,  in->bits,               INT8_MIN,  INT8_MAX)
INTEGER(int16,    VARINT,  in->bits,               INT16_MIN, INT16_MAX)
INTEGER(int32,    VARINT,  in->bits,               INT32_MIN, INT32_MAX)
INTEGER(int64,    VARINT,  in->bits,               INT64_MIN, INT64_MAX)
INTEGER(sint32,   VARINT,  ks_unzigzag(in->bits),  INT32_MIN, INT32_MAX)
INTEGER(sint64,   VARINT,  ks_unzigzag(in->bits),  INT64_MIN, INT64_MAX)
INTEGER(uint32,   VARINT,  in->bits,               0,         UINT32_MAX)
INTEGER(fixed32,  FIXED32, in->bits,               0,         UINT32_MAX)
INTEGER(sfixed32, FIXED32, (int32_t)in->bits,      INT32_MIN, INT32_MAX)
INTEGER(sfixed64, FIXED64, in->bits,               INT64_MIN, INT64_MAX)
/* clang-format on */

static int take_unsigned(KS_PROTO_FIELD, enum ks_wire wire)
{
    if (unlikely(in->wire != wire))
        return wrong_wire(rec, in, wire);
    uint64_t big_endian = htobe64(in->bits);
    ks_u8 *bytes = ks_scratch(rec, 1 + sizeof big_endian);
    bytes[0] = 0;
    memcpy(bytes + 1, &big_endian, sizeof big_endian);
    *out = (struct ks_value){.p = bytes, .size = 1 + sizeof big_endian};
    return 1;
}

int ks_proto_uint64(KS_PROTO_FIELD)
{
    return take_unsigned(rec, in, out, KS_WIRE_VARINT);
}

int ks_proto_fixed64(KS_PROTO_FIELD)
{
    return take_unsigned(rec, in, out, KS_WIRE_FIXED64);
}

int ks_proto_float(KS_PROTO_FIELD)
{
    float number;
    if (unlikely(in->wire != KS_WIRE_FIXED32))
        return wrong_wire(rec, in, KS_WIRE_FIXED32);
    memcpy(&number, &in->bits, sizeof number);
    out->f = number;
    out->null = 0;
    return 1;
}

/* A value's `i` and `f` share their bits. */
int ks_proto_double(KS_PROTO_FIELD)
{
    return ks_proto_sfixed64(rec, in, out);
}

int ks_proto_bytes(KS_PROTO_FIELD)
{
    if (unlikely(in->wire != KS_WIRE_SIZED))
        return wrong_wire(rec, in, KS_WIRE_SIZED);
    out->p = in->p;
    out->size = in->bits;
    out->null = 0;
    return 1;
}

int ks_proto_string(KS_PROTO_FIELD) __attribute__((alias("ks_proto_bytes")));

static const struct ks_proto_symbol *find_symbol(const struct ks_proto_symbol *symbols, int count,
                                                 int64_t number)
{
    if (number >= 0 && number < count && symbols[number].number == number)
        return &symbols[number];
    for (; count > 1; count -= count / 2)
        if (symbols[count / 2].number <= number)
            symbols += count / 2;
    return symbols->number == number ? symbols : NULL;
}

int ks_proto_enum(KS_PROTO_FIELD, const struct ks_proto_symbol *symbols, int count)
{
    if (!ks_proto_int32(rec, in, out))
        return 0;
    const struct ks_proto_symbol *symbol = find_symbol(symbols, count, out->i);
    if (!symbol)
        return ks_proto_integer_key(rec, out, out);
    out->p = (const ks_u8 *)symbol->name;
    out->size = symbol->size;
    return 1;
}

/* Joining must not complete a piece that is cut short. */
static int check_piece(struct ks_record *rec, const struct ks_value *piece)
{
    struct ks_proto in;
    ks_proto_open(&in, piece);
    while (ks_proto_next(&in))
        continue;
    return ks_proto_close(rec, &in);
}

/* Joined bytes have room up to the next power of two, so many pieces take linear time. */
static size_t room_for(size_t size)
{
    return (size_t)2 << (63 - __builtin_clzll(size | 1));
}

COLD static int join(KS_PROTO_FIELD)
{
    struct ks_value piece = {.p = in->p, .size = in->bits};
    bool is_joined = out->scale > in->joins;
    size_t size = out->size + piece.size;

    if (in->joins == MAX_JOINS)
        return ks_refuse(rec, "messages are split in pieces at more than %d levels", MAX_JOINS);
    if (!check_piece(rec, &piece) || (!is_joined && !check_piece(rec, out)))
        return 0;
    if (!is_joined || size >= room_for(out->size))
        out->p = memcpy(ks_scratch(rec, room_for(size)), out->p, out->size);
    memcpy((ks_u8 *)out->p + out->size, piece.p, piece.size);
    out->size = size;
    out->scale = in->joins + 1;
    return 1;
}

int ks_proto_message(KS_PROTO_FIELD)
{
    if (unlikely(in->wire != KS_WIRE_SIZED && in->wire != KS_WIRE_GROUP))
        return wrong_wire(rec, in, KS_WIRE_SIZED);
    if (unlikely(!out->null))
        return join(rec, in, out);
    *out = (struct ks_value){.p = in->p, .size = in->bits, .scale = in->joins};
    return 1;
}

void ks_proto_repeated(const struct ks_proto *in, struct ks_value *out)
{
    if (out->size == 0)
        out->p = in->tag;
    out->size = (size_t)(in->at - out->p);
    out->scale = in->joins;
}

int ks_proto_required(struct ks_record *rec, const struct ks_value *value)
{
    return !value->null || ks_refuse(rec, "it is required, and missing");
}
