/* Columns that a change event left out, because the source stores them out of line (TOAST). */
#pragma once

#include "compiler/expr/record.h"
#include "compiler/plan/plan.h"

/* Marks the cells that keep their stored value when a field of the record is unavailable. Where
 * that would be wrong, the record is refused before `step`. */
const struct step *keep_unchanged(struct compilation *c, const struct record *record,
                                  struct write *write, bool has_stored_value,
                                  const struct step *step);

/* Refuses the record before `step` when the condition would be judging a placeholder. */
const struct step *refuse_unchanged(struct compilation *c, const struct record *record,
                                    const struct expr *condition, const struct step *step);

/* Warns of the fields whose ambiguous NULL `step` passes on, with no stored value to check
 * it by. */
void unchanged_check_unguarded(struct compilation *c, const struct record *record,
                               const struct step *step, struct span span);

/* A guard has nothing to compare with where the row is new to its table, so there an ambiguous NULL
 * is bad. That may be so for any row if it `moves`, and is so for one that `has_new_key`. */
const struct step *unchanged_require_rows(struct compilation *c, const struct record *record,
                                          const struct step *step, bool moves,
                                          const struct expr *has_new_key);
