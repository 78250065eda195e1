/* `sink.soft_delete`: whatever would delete a row marks it instead. */
#pragma once

#include "compiler/plan/lowering.h"

/* Gives a row the cell that says it is not deleted, or a delete its `mark`. Returns `step`, behind
 * any test that the mark needs. */
const struct step *soft_delete_lower(struct lowering *l, const struct record *record,
                                     struct write *write, const struct step *step);

/* Turns the table's bound deletes into the updates that mark their rows. */
void soft_delete_bind(struct compilation *c, const struct plan *plan, struct table *table);
