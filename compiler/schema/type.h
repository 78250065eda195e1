/* The one logical type model. Formats map into it and targets map out. Types never change once
 * built, except that a recursive struct gets its members after they can point back at it. */
#pragma once

#include "compiler/diag/compilation.h"

enum type_kind {
    TYPE_ERROR, /* already reported; fits anywhere, which silences follow-on errors */
    TYPE_NULL,
    TYPE_BOOLEAN,
    TYPE_INT8,
    TYPE_INT16,
    TYPE_INT32,
    TYPE_INT64,
    TYPE_FLOAT32,
    TYPE_FLOAT64,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_BYTES,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_UUID,
    TYPE_JSON,
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
    TYPE_UNION, /* of several types besides null */
};

/* What a timestamp's count stands for. */
enum zoning {
    ZONING_INSTANT, /* a point in time, counted in UTC */
    ZONING_LOCAL,   /* what a clock showed, in a zone that the value does not name */
    ZONING_EITHER,  /* each value says which, as text does by having an offset or none */
};

struct member {
    const char *name; /* of a union's branch: its type's name in the schema */
    const struct type *type;
    struct ks_strings aliases; /* its names in other versions; see compiler/expr/alias.h */
    int number;                /* of a Protobuf field, which keeps it when it is renamed */
    bool is_default;           /* only later versions have it, and this one takes their default */

    /* Its own default, if that is a scalar: the text of the stored value, or a decimal's digits. */
    const char *fallback;
    bool has_default; /* other than null, and of any type */
    bool is_added;    /* the version before lacks it */
    bool is_heir;     /* and had another in its place, so this may be that one renamed */
    bool is_dubious;  /* its default, if any, is not what its source gave the rows before it */
};

/* Shared by a struct and its nullable copy, so its address identifies the struct. */
struct members {
    struct member *items;
    size_t count, capacity;
};

struct type {
    enum type_kind kind;
    bool nullable;
    const char *name; /* a record's full name, or a logical type's such as io.debezium.data.Json */

    const char *tag; /* of a type in a union with null: its branch's name in the schema */

    int precision; /* of a decimal; 0 when unbounded */
    int scale;
    bool any_scale;    /* each value brings its own */
    enum ks_unit unit; /* of a time or timestamp */

    int length;         /* the most characters of a string, where its schema says; otherwise 0 */
    const char *labels; /* of an enum, with commas between them; "" if they are not known */

    enum zoning zoning; /* of a timestamp */
    bool says_instant;  /* its schema calls it one, so a new column keeps that */

    const struct type *key;  /* of a map */
    const struct type *item; /* of an array or map */
    struct members *members; /* of a struct or union */

    /* Schemaless JSON: a struct or json value in which paths that no one declared can be read. */
    bool open;

    /* A struct whose encoding is its JSON, with any members that no one declared. */
    bool verbatim;

    /* Of such a struct: `fields` has chosen its members, or its schema forbids any other. */
    bool exhaustive;

    /* A logical type that is decoded as another, such as a timestamp as its text. `refine` is the
     * runtime function that makes the one from the other, or from each member if that is a struct.
     * Without `refine`, it is that value, or that struct's only member, as it stands. */
    const struct type *stored;
    const char *refine;
    const char *const *parts; /* or the members that it takes, null or not; ends with NULL */

    const void *wire; /* how its format encodes it; only that format looks */
};

/* A type without parameters, not nullable. A time or timestamp is in microseconds, and a decimal
 * has any precision and scale. */
const struct type *type_of(enum type_kind kind);

/* Any JSON value at all, in which any path can be read. */
extern const struct type type_untyped;

struct type *type_copy(struct compilation *c, const struct type *type);
const struct type *type_nullable(struct compilation *c, const struct type *type, bool nullable);
const struct type *type_decimal(struct compilation *c, int precision, int scale);
const struct type *type_in_unit(struct compilation *c, enum type_kind kind, enum ks_unit unit);
const struct type *type_timestamp(struct compilation *c, enum ks_unit unit, enum zoning zoning);
const struct type *type_instant(struct compilation *c, enum ks_unit unit); /* that says so */

/* A timestamp in that unit, with the zoning of `like`. */
const struct type *type_timestamp_like(struct compilation *c, const struct type *like,
                                       enum ks_unit unit);

const struct type *type_array(struct compilation *c, const struct type *item);
const struct type *type_map(struct compilation *c, const struct type *key, const struct type *item);

/* With no members yet. */
struct type *type_struct(struct compilation *c, const char *name);

/* -1 when there is none. */
int type_member_index(const struct type *type, const char *name);

/* Is `wanted` the full name, or its end after a dot? `name` may be NULL. */
bool type_is_called(const char *name, const char *wanted);

bool type_is_integer(const struct type *type);
bool type_is_float(const struct type *type);
bool type_is_number(const struct type *type);
bool type_is_temporal(const struct type *type);
bool type_is_scalar(const struct type *type);
bool type_is_string_map(const struct type *type); /* whose keys are never null */
bool type_is_recursive(struct compilation *c, const struct type *type);

/* Do values of both look alike? Names, nullability, zoning and encoding do not count. */
bool type_equal(const struct type *a, const struct type *b);

/* The narrowest type that holds the values of both, or NULL. Unlike structs, maps and unions
 * meet in json. */
const struct type *type_join(struct compilation *c, const struct type *a, const struct type *b);

/* As a spec spells it: "array<decimal(10,2)>". */
const char *type_print(struct compilation *c, const struct type *type);

/* The reverse; TYPE_ERROR after a diagnostic. All within it is nullable. */
const struct type *type_parse(struct compilation *c, const char *text, struct span span);
