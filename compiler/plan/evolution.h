/* What the versions of a schema mean for each other's rows. */
#pragma once

#include "compiler/plan/plan.h"

/* Gives each version, whose aliases are linked, the fields that later ones have defaults for.
 * With `has_changes`, the spec says that they are Debezium's. */
void evolution_add_defaults(struct compilation *c, const struct spec_part *part,
                            const struct versions *versions, bool has_changes);

/* Does it come from such a field? Its column then allows NULL, as programs that were built before
 * the later version need it to. */
bool evolution_is_default(const struct expr *value);

/* Of two versions of one topic. */
bool evolution_is_older(const struct version *a, const struct version *b);

/* The next newer or older version of the same record; or NULL. */
const struct version *evolution_neighbour(const struct versions *versions,
                                          const struct version *version, bool newer);

/* Do both write the same kind of row of one topic, from different versions? */
bool evolution_are_kin(const struct plan *plan, const struct write *a, const struct write *b);

/* Has each upsert and update set to NULL the columns that only other versions fill, which would
 * otherwise keep the values of an earlier record. */
void evolution_clear_columns(struct compilation *c, const struct plan *plan, struct table *table);
