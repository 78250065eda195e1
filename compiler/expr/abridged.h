/* JSON can have members that no one declared. A struct that is rebuilt from its fields has lost
 * them, which is harmless until something takes it whole, or asks for one of them. */
#pragma once

#include "compiler/expr/expr.h"

/* Has it undeclared members, perhaps, or has it lost them? */
bool abridged_may_have_more(const struct expr *value);

/* The struct `made`, which stands for all of `from`, marked if that may have had more members.
 * `span` is what rebuilt it. */
const struct expr *abridged_from(struct compilation *c, const struct expr *made,
                                 const struct expr *from, struct span span);

/* Warns if the value is such a struct, or holds one. */
void abridged_check_whole(struct compilation *c, const struct expr *value);
