/* What PostgreSQL's types hold, and how each grows. */
#include "compiler/targets/postgres/postgres.h"

enum {
    MOST_DIGITS = 1000,         /* of a numeric with a precision */
    MOST_CHARACTERS = 10 << 20, /* of a varchar with a length */
    CLOCK_DIGITS = 6,
};

struct capacity postgres_capacity(struct compilation *c, const char *sql_type)
{
    struct ks_pg_type type;
    ks_pg_type_parse(&c->arena, sql_type, &type);
    int wire = type.wire & ~KS_PG_ARRAY, size = type.precision < 0 ? 0 : type.precision;

    switch (wire) {
    case KS_PG_INT2 ... KS_PG_INT8:
        return (struct capacity){CAPACITY_INTEGER, .bits = 16 << (wire - KS_PG_INT2)};
    case KS_PG_FLOAT4 ... KS_PG_FLOAT8:
        return (struct capacity){CAPACITY_FLOAT, .bits = 32 << (wire - KS_PG_FLOAT4)};
    case KS_PG_NUMERIC:
        return (struct capacity){CAPACITY_DECIMAL, .precision = size, .scale = type.scale};
    case KS_PG_TEXT ... KS_PG_BPCHAR:
        return (struct capacity){CAPACITY_TEXT, .length = size};
    case KS_PG_TIME ... KS_PG_TIMESTAMPTZ:
        return (struct capacity){CAPACITY_CLOCK, .scale = type.precision < 0 ? CLOCK_DIGITS : size};
    default:
        return (struct capacity){0};
    }
}

/* Without brackets. NULL for character(n), whose values would be padded further. */
static const char *type_for(struct compilation *c, int wire, struct capacity wanted)
{
    switch (wanted.kind) {
    case CAPACITY_INTEGER:
        return wanted.bits <= 32 ? "integer" : "bigint";
    case CAPACITY_FLOAT:
        return "double precision";
    case CAPACITY_DECIMAL:
        if (!wanted.precision || wanted.precision > MOST_DIGITS)
            return "numeric";
        return ks_format(&c->arena, "numeric(%d,%d)", wanted.precision, wanted.scale);
    case CAPACITY_TEXT:
        if (wire != KS_PG_VARCHAR)
            return NULL;
        if (!wanted.length || wanted.length > MOST_CHARACTERS)
            return "character varying";
        return ks_format(&c->arena, "character varying(%d)", wanted.length);
    default:
        return ks_pg_wire_type(wire);
    }
}

struct widening postgres_widen(struct compilation *c, const char *sql_type, struct capacity wanted)
{
    struct ks_pg_type from, to;
    ks_pg_type_parse(&c->arena, sql_type, &from);
    bool is_array = from.wire & KS_PG_ARRAY;
    const char *name = type_for(c, from.wire & KS_PG_ELEMENT, wanted);
    if (!name)
        return (struct widening){0};
    ks_pg_type_parse(&c->arena, ks_format(&c->arena, is_array ? "%s[]" : "%s", name), &to);

    /* The server knows that a looser limit changes no bytes, but does not look into arrays. */
    bool keeps_bytes =
        to.wire == from.wire && (to.precision < 0 || (to.scale == from.scale && !is_array));
    return (struct widening){to.name, .rewrites = !keeps_bytes};
}
