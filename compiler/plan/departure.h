/* A row that leaves a filter, changes its route or gets other keys has to leave where it was. */
#pragma once

#include "compiler/plan/lowering.h"

/* `step` is what becomes of a row. `former` is a removal of that row, whose `unreliable` fields an
 * earlier version may have had otherwise. */

/* Could the earlier version have gone another way? */
bool departure_is_possible(struct lowering *l, const struct step *step,
                           const struct record *former);

/* Removes the row from each place where it may be, except the one that `step` writes it to. NULL
 * when there is never such a place. */
const struct step *lower_departure(struct lowering *l, const struct step *step,
                                   struct record former);

/* `departure`, which may be NULL, and then `step`. */
const struct step *step_after_departure(struct compilation *c, const struct step *departure,
                                        const struct step *step);
