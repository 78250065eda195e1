/* The change events of a source table that has no key. */
#pragma once

#include "compiler/plan/changes.h"

/* Are the events such? */
bool keyless_applies(struct lowering *l, const struct event *event);

/* The steps for an insert or update, and for a delete. */
const struct step *keyless_lower_row(struct lowering *l, const struct event *event);
const struct step *keyless_lower_delete(struct lowering *l, const struct event *event);
