/* `route_by`: a value of the record takes the place of its topic, and so names its table. */
#pragma once

#include "compiler/plan/lowering.h"

/* The steps of lower_transforms for `row`, under the name that `arrived` gives. */
const struct step *lower_route_by(struct lowering *l, const struct record *arrived,
                                  struct record row);
