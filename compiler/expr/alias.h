/* A field that a schema has renamed is still the same field, so a spec may use either name. */
#pragma once

#include "compiler/expr/expr.h"

/* Tells each member of two versions of a record the names that it has in the other: those that an
 * alias or a shared field number gives away. */
void alias_link(struct compilation *c, const struct type *a, const struct type *b);

/* The names that other versions have for the field. After `flatten` they are flattened too. */
struct ks_strings alias_names(struct compilation *c, const struct field *field);

/* The field of that name, or else one that has it in another version; otherwise NULL. */
struct field *alias_find(struct compilation *c, const struct fields *fields, const char *name);
