/* The keys of the rows that a record's items make, and how those replace the stored ones. */
#pragma once

#include "compiler/plan/lowering.h"

/* `item` is what the current route does with one. Returns whether there was no error. */
bool children_check(struct lowering *l, const struct step *item);

/* The delete of the parent's stored rows, and `item` as it is to be after that. */
struct taking children_replace(struct lowering *l, const struct loop *loop,
                               const struct step *item);
