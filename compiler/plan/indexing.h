/* sink.indexing: which columns distribute, cluster and zone-map a table that kspec creates. */
#pragma once

#include "compiler/plan/plan.h"

/* Finds the columns that the spec names, and has the target check them. Runs when they have their
 * SQL types. */
void indexing_bind(struct compilation *c, const struct plan *plan, struct table *table);

/* For a target's check: reports a list with more than `most` columns. */
void indexing_limit(struct compilation *c, const struct indexed_columns *columns, size_t most,
                    const char *what);

/* For a target's check: reports that the column's type does not suit `what`. */
void indexing_refuse(struct compilation *c, const struct indexed_column *indexed, const char *what,
                     const char *help);
