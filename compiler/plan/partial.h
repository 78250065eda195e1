/* `sink.partial`: a record says nothing of the columns whose members it lacks. */
#pragma once

#include "compiler/plan/lowering.h"

/* The condition that the record lacks all that the value comes from. */
const struct expr *partial_lacks(struct compilation *c, const struct expr *value);

/* Refuses the record before `step` if a filter or route would turn it away for what it lacks. */
const struct step *partial_refuse_undecided(struct compilation *c, const struct expr *condition,
                                            const struct step *step);

/* Gives each cell of an upsert or update the condition under which its column is left alone. Where
 * that cannot be decided, the record is refused before `step`. */
const struct step *partial_keep_columns(struct lowering *l, struct write *write,
                                        const struct step *step);
