/* The SQL subset of `when`, filters and projections: parsed once, typed for each schema. */
#pragma once

#include "compiler/expr/record.h"
#include "compiler/spec/node.h"

struct sql;

/* Parses an expression; NULL after a diagnostic that points inside the scalar. */
const struct sql *sql_parse(struct compilation *c, const struct node *scalar);

/* A field's name as a step of a path: in backticks, if it needs them. */
const char *sql_spell_name(struct compilation *c, const char *name);

/* The expression's value for a record, constants folded. */
const struct expr *sql_value(struct compilation *c, const struct sql *sql,
                             const struct record *record);

/* The same for one that has to be a boolean. */
const struct expr *sql_condition(struct compilation *c, const struct sql *sql,
                                 const struct record *record);

/* Does the condition hold for a tombstone, a delete or a truncate? Each comparison of something
 * that it may lack counts in favour if `lenient`, and otherwise against. */
const struct expr *sql_removal_condition(struct compilation *c, const struct sql *sql,
                                         const struct record *record, bool lenient);

/* Does it read a field of the value? `$value IS NULL` does not. */
bool sql_reads_value_field(const struct sql *sql);
