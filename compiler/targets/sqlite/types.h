/* Each function but the first is that member of struct target. */
#pragma once

#include "compiler/plan/target.h"
#include "runtime/targets/sqlite/dialect.h"

/* Does such a column turn what it is given into a number, where it can? */
bool sqlite_is_numeric(const char *sql_type);

const char *sqlite_default_type(struct compilation *c, const struct type *type);
const char *sqlite_canonical_type(struct compilation *c, const char *text, struct span span);
struct capacity sqlite_capacity(struct compilation *c, const char *sql_type);
struct widening sqlite_widen(struct compilation *c, const char *sql_type, struct capacity wanted);
void sqlite_bind(struct compilation *c, struct column *column);
const struct expr *sqlite_convert(struct compilation *c, const struct table *table,
                                  const struct column *column, const struct expr *value);

/* Is the type one that says both that it holds decimals, and that they are text? */
bool sqlite_is_decimal_text(const char *sql_type);
