/* What composite types, and ranges that a user has defined, are made of.
 *
 * A type's parts are a tree, written with a line for each type and its parts after it. A line is a
 * letter for the kind of type, the number of its parts, a space and its name. Domains are resolved.
 *
 *     c2 price          a composite type; r is a range and m a multirange
 *     b0 numeric(10,2)  any type without parts
 *     a1 date[]         an array
 *     b0 date */
#pragma once

#include <stdint.h>

#include "runtime/targets/postgres/link.h"

/* For a column's base type, or an array's element, by its OID. The next wait sets *parts. */
void ks_pg_ask_parts(struct ks_sink *sink, int64_t type, struct ks_arena *arena,
                     const char **parts);
