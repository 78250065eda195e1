/* In a compacted topic a record is all that there is to know of its key. So when a filter turns it
 * away, or a route sends it elsewhere, the row that an earlier record wrote has to go. In another
 * topic the two may be events of different kinds, and the row has to stay. */
#pragma once

#include "compiler/plan/lowering.h"

/* `step`, which is what becomes of a record that is no change event, and those deletes. */
const struct step *lower_compacted(struct lowering *l, const struct record *record,
                                   const struct step *step);
