/* A table's name is one identifier, and means only what it says. This finds the names whose author
 * probably meant something else. */
#pragma once

#include "compiler/plan/lowering.h"

/* The route's `table`, without any quotes around it. Sets *is_quoted. */
const char *names_unquoted(struct lowering *l, bool *is_quoted);

/* Reports a name without quotes that holds a path such as $topic, or starts with "public.". */
void names_check_written(struct lowering *l, const char *name);

/* Reports two topics that only `identifiers` leads to one table. `schema` may be NULL. */
void names_check_spelling(struct lowering *l, const struct table *table, const char *schema,
                          const char *name);

/* Reports a name that starts with the name of a schema which exists. */
void names_refuse_qualified(struct compilation *c, struct span span, const char *name);
