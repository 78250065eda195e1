/* How large a type may be when every use of a named type is written out, as generated code has it.
 * A short schema can name the same type twice at each of many levels. */
#pragma once

#include "compiler/schema/type.h"

enum {
    SCHEMA_MAX_MIB = 8,
    SCHEMA_MAX_NAME = 1024, /* in bytes, of a type's full name, a URI or a Protobuf default */
    TYPE_MAX_LEVELS = 200,
    TYPE_MAX_RECORDS = 10000,
};

enum extent_of {
    EXTENT_OF_DECODED, /* a verbatim struct within the type is passed on as one value */
    EXTENT_OF_ALL,
};

/* False after a diagnostic about `what`, such as "the schema". */
bool extent_check(struct compilation *c, const struct type *type, enum extent_of of,
                  struct span where, const char *what);
