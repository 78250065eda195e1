/* Logical types that a schema calls by name, whatever its format: Connect's and Debezium's. */
#pragma once

#include "compiler/schema/type.h"

#define LOGICAL_DECIMAL "org.apache.kafka.connect.data.Decimal"
#define LOGICAL_TIMESTAMP "org.apache.kafka.connect.data.Timestamp"
#define DEBEZIUM_TIME "io.debezium.time."
#define DEBEZIUM_DATA "io.debezium.data."

/* What a value of `type` means under that name: a type with the name, the same nullability and
 * wire, and `type` as its `stored`. A name that is unknown, or that does not go with the type,
 * changes only the name. LOGICAL_DECIMAL is not known here: formats decode decimals themselves. */
const struct type *logical_by_name(struct compilation *c, const char *name,
                                   const struct type *type);

/* The type `logical`, which the runtime function `refine` makes from a value of `stored`. */
struct type *logical_refine(struct compilation *c, const struct type *logical,
                            const struct type *stored, const char *refine);
