/* The structs that a C handler receives. Their description travels as text, in the place of a
 * column's type, so a handler is to the compiler what an existing table is: a new schema version is
 * fitted to it.
 *
 *     {2:idl4:tags?[s]}      struct { int64_t id; an optional array of text, tags }
 *
 * A row is the values in that order: a presence byte for what is optional, 8 bytes for a number,
 * and a 4-byte count before an array's items or a text's bytes, which a NUL follows. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

enum ks_shape_kind {
    KS_SHAPE_BOOLEAN = 'b',
    KS_SHAPE_INT8 = 'c',
    KS_SHAPE_INT16 = 'h',
    KS_SHAPE_INT32 = 'i',
    KS_SHAPE_INT64 = 'l',
    KS_SHAPE_FLOAT32 = 'f',
    KS_SHAPE_FLOAT64 = 'd',
    KS_SHAPE_DATE = 'D',
    KS_SHAPE_TIME = 't',
    KS_SHAPE_TIME_NANOS = 'u',
    KS_SHAPE_TIMESTAMP = 'T',
    KS_SHAPE_TIMESTAMP_NANOS = 'U',
    KS_SHAPE_STRING = 's',
    KS_SHAPE_BYTES = 'y',
    KS_SHAPE_DECIMAL = 'n',
    KS_SHAPE_UUID = 'g',
    KS_SHAPE_JSON = 'j',
    KS_SHAPE_STRUCT = '{',
    KS_SHAPE_ARRAY = '[',
    KS_SHAPE_MAP = '<', /* its item is a struct of key and value */
};

struct ks_shape {
    enum ks_shape_kind kind;
    bool optional; /* in C it is a pointer */
    const char *name;
    KS_LIST(struct ks_shape) members;
    const struct ks_shape *item;

    /* As C lays it out; `size` is that of the value, not of a pointer to it. */
    size_t offset, size, alignment;
};

/* The text is the compiler's own, and so well-formed. */
const struct ks_shape *ks_shape_parse(struct ks_arena *arena, const char *text);

/* Is it a pointer and a size, rather than a number? */
bool ks_shape_is_span(const struct ks_shape *shape);

/* Builds the struct in `arena`. Its text and bytes point into the row. */
const void *ks_shape_unpack(struct ks_arena *arena, const struct ks_shape *shape, const ks_u8 *row);

/* Unpacks a row, and prints the struct that a handler would get. */
void ks_shape_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json);

struct ks_span {
    const void *data;
    size_t size;
};
