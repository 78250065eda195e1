/* The options `renamed` and `dropped` of `debezium`: what no event says of a source's columns. */
#pragma once

#include "compiler/plan/lowering.h"

/* Gives each version of the stream the entries for its table, and a renamed member both names. */
void renaming_learn(struct lowering *l, struct stream *stream);

/* Reports the entries that are for no table of the plan. */
void renaming_check(struct lowering *l);

/* What a field of that version is called at the source by now; NULL if it is dropped. `version` may
 * be NULL. */
const char *renaming_current(const struct version *version, const char *name);

/* The way out for a column that `newer` no longer fills; NULL unless these are change events. */
const char *renaming_help(struct lowering *l, const struct version *older,
                          const struct version *newer, const struct column *column);

/* Finds the live columns that still have former names, and those that are dropped. */
void renaming_bind(struct compilation *c, const struct plan *plan, struct table *table);
