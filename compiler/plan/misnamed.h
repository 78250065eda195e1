/* Where records bring their schemas, `check` may have seen none, and so cannot tell a name that is
 * wrong from one that other records have. A schema that lacks a field which is to be hidden, but
 * has one that was probably meant, is therefore refused. */
#pragma once

#include "compiler/plan/lowering.h"

/* `before` is the record that the transform was given, and `rewrite` what it made of that. */
void misnamed_check(struct lowering *l, const struct transform *transform,
                    const struct record *before, const struct rewrite *rewrite);
