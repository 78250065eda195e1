/* The range of values that a column holds or a field brings, in terms that all databases share. */
#pragma once

#include "compiler/schema/type.h"

struct capacity {
    enum capacity_kind {
        CAPACITY_OTHER, /* nothing is known, or it is not a matter of size */
        CAPACITY_INTEGER,
        CAPACITY_FLOAT,
        CAPACITY_DECIMAL,
        CAPACITY_TEXT,
        CAPACITY_CLOCK, /* a time or a timestamp */
    } kind;
    int bits; /* of an integer or a float */
    bool is_unsigned;
    int precision; /* of a decimal; 0 for any number at all */
    int scale;     /* digits after the point, of a decimal or of a clock's seconds */
    int length;    /* of text, in characters; 0 for any */
};

struct widening {
    const char *type; /* NULL when there is no such type */
    bool rewrites;    /* the database writes the whole table anew */
};

struct capacity capacity_of(const struct type *type);

/* False only if some value of `field` is known not to fit. */
bool capacity_holds(struct capacity column, struct capacity field);

/* What holds both and changes no value of the column; CAPACITY_OTHER if nothing does. */
struct capacity capacity_join(struct capacity column, struct capacity field);
