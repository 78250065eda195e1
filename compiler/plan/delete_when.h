/* `delete_when`: a record that has a value, and yet says that its row is gone. */
#pragma once

#include "compiler/plan/lowering.h"

/* Does the current route take the record, or its item, for a delete? */
const struct expr *delete_when_holds(struct lowering *l, const struct record *record);

/* The record as such a delete. */
struct record delete_when_removal(struct record record);

/* Refuses, before `step`, a delete that lacks what the routes would choose its table by. */
const struct step *delete_when_refuse_unrouted(struct lowering *l, const struct record *record,
                                               const struct step *step);
