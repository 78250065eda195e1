/* Fields that a spec names. One is an error only when no version of any schema has it, which is
 * known once all have been lowered. */
#pragma once

#include "compiler/expr/expr.h"

/* Like expr_field, and notes the outcome under `span`, which is the name's own place. A version
 * that has renamed the field gives it all the same, and one that lacks it gives NULL. */
const struct expr *lookup_field(struct compilation *c, const struct expr *parent, const char *name,
                                struct span span);

/* For a caller that searches by itself: notes that a version has the name, or that `parent` lacks
 * it. */
void lookup_found(struct compilation *c, const char *name, struct span span);
void lookup_missed(struct compilation *c, const struct type *parent, const char *name,
                   struct span span, bool may_be_undeclared);

/* The name that was looked up there is likely a slip. Any name is found in JSON, so it is an error
 * unless some version declares it. */
void lookup_suspect(struct compilation *c, const char *name, struct span span,
                    const char *suspicion, const char *remedy);

/* Reports the names that were never found. */
void lookup_report(struct compilation *c);

/* If the name was found at either place in the spec, it counts as found at both. */
void lookup_share(struct compilation *c, const char *name, struct span a, struct span b);
