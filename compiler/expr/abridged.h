/* JSON can have members that no one declared. A struct that is rebuilt from its fields is abridged:
 * it has no field for them. So it remembers the object that they are in, and when it is written as
 * JSON they follow its fields. A name that the struct has, or ever had, is left out of that rest,
 * so a field that a transform has changed or dropped never comes back as it was. */
#pragma once

#include "compiler/expr/expr.h"

/* May it have undeclared members? */
bool abridged_may_have_more(const struct expr *value);

/* Where those are, whether the struct is rebuilt or as it came. */
struct rests abridged_rests(struct compilation *c, const struct expr *value, struct span span);

/* The struct `made`, which stands for all of `from`, with the undeclared members of that.
 * `span` is what rebuilt it. */
const struct expr *abridged_from(struct compilation *c, const struct expr *made,
                                 const struct expr *from, struct span span);

/* The same where `made` has the fields of `from` under names that start with `prefix`. */
const struct expr *abridged_under(struct compilation *c, const struct expr *made,
                                  const struct expr *from, const char *prefix, struct span span);

/* The rebuilt struct without its undeclared member of that name. Any other value is as it was. */
const struct expr *abridged_without(struct compilation *c, const struct expr *value,
                                    const char *name);

/* The struct `made`, which stands for a choice between two rebuilt ones, with the undeclared
 * members of the chosen. NULL when the two do not leave out the same. */
const struct expr *abridged_choice(struct compilation *c, const struct expr *made,
                                   const struct expr *choice);

/* Reports a value that cannot be written as JSON, since undeclared members could collide in it. */
void abridged_check_whole(struct compilation *c, const struct expr *value);
