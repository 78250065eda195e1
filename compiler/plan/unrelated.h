/* Every member of a JSON object may be optional, so an object of quite another kind reads as a row
 * of NULLs. These tell the two apart: such an object has members, but none that the spec knows. */
#pragma once

#include "compiler/plan/lowering.h"

/* Is the struct `value` made from such an object? Constant false for other formats. */
const struct expr *json_is_unrelated(struct compilation *c, const struct expr *value);

/* `write`, unless it would store the record's fields and has found none of them. */
const struct step *refuse_unrelated(struct lowering *l, const struct record *record,
                                    const struct step *write);
