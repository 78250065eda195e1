/* The types that have no binary encoder here, and whose text the server parses. */
#pragma once

#include "compiler/expr/expr.h"
#include "runtime/targets/postgres/types.h"

/* Is it that type, or an array of it, in whichever schema? */
bool by_text_is(const struct ks_pg_type *type, const char *name);

/* What the type takes, printed as a cast to string does; 0 when nothing is known of it. */
unsigned by_text_kinds(const struct ks_pg_type *type);

/* The finest that a type of times keeps, as a step of runtime/targets/postgres/abi.h. */
int64_t by_text_step(const struct ks_pg_type *type);

/* The same text, once it is known that the server will not change its value. */
const struct expr *by_text_checked(struct compilation *c, const struct ks_pg_type *type,
                                   const struct expr *text, struct span span);

/* The text of a value whose Debezium type stands for the column's; else NULL. */
const struct expr *debezium_as_text(struct compilation *c, const struct ks_pg_type *type,
                                    const struct expr *value, struct span span);

/* The column to create for a Debezium type, if its kind's default is not the one; else NULL. */
const char *debezium_default_type(const struct type *type);
