/* A base's transforms and routes decide which fields and records may be written, so a spec loses
 * none of them by merely having its own. It keeps them with the item `inherited`, or gives them up
 * with `replaces`. */
#pragma once

#include "compiler/spec/node.h"

#define INHERITED "inherited"

/* Is this key of a spec one of those lists? */
bool inherited_applies(const char *key);

bool inherited_is_named(const struct node *item);

/* The document `over`, with the items of `under` where its lists name them. `under` may be NULL. */
const struct node *inherited_fill_in(struct compilation *c, const struct node *under,
                                     const struct node *over);

/* Reports what bases_merge has lost on its way to `merged`. Not for the files in a binary, whose
 * overridden values are blank. */
void inherited_check(struct compilation *c, const struct source *file, const struct node *merged);
