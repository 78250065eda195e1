/* A route that makes a row of each item of an array or map. */
#pragma once

#include "compiler/plan/lowering.h"

/* Where a route has `for_each: $value`, makes the stream's schemaless JSON an array of what its
 * `fields` or schema file describe. */
void for_each_expect_batches(struct lowering *l);

struct taking lower_for_each(struct lowering *l, struct record record);

/* `step`, unless the value that is to be the item's row is null. */
const struct step *refuse_null_item(struct compilation *c, const struct loop *loop,
                                    const struct expr *value, const struct step *step);
