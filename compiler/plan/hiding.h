/* What a spec hides stays hidden: this follows each field that is masked, excluded, hashed or cut
 * short to every write, and reports one that would still show it. docs/guides/hiding.md has the
 * rules. */
#pragma once

#include "compiler/plan/lowering.h"

struct hiding *hiding_new(struct compilation *c);

/* Notes what the route's `extract` has hidden in the record's value. */
void hiding_note_extract(struct lowering *l, struct record *record);

/* Notes what a transform has hidden in the rewrite's record. Returns the condition to go on with,
 * which means the same as the one given. */
const struct expr *hiding_note(struct lowering *l, const struct transform *transform,
                               const struct rewrite *rewrite, const struct expr *condition);

/* For a transform whose condition is never true, perhaps as it reads what this version lacks. */
void hiding_check_idle(struct lowering *l, const struct transform *transform, struct record record,
                       const struct expr *condition);

/* Checks the writes that a record ends in. Returns `step`, behind any test that has to wait for the
 * record itself. */
const struct step *hiding_check(struct lowering *l, const struct record *record,
                                const struct step *step);

/* When every record has been lowered: settles plan->discreet, and checks the dead letters. */
void hiding_finish(struct lowering *l);
