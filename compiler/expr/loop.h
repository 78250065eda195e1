/* One level of a route's `for_each`, as expressions. */
#pragma once

#include "compiler/expr/expr.h"

struct loop {
    const struct loop *outer;
    int level; /* 1 for the outermost */
    struct span span;

    const struct expr *collection;
    struct slot *layout; /* NULL if no record has items here */

    /* These mean something only within the loop. A map's item is a struct of key and value. */
    const struct expr *item, *index;
};

/* The loop over an array, a map, or JSON that has to be an array and is read by that decoder.
 * Anything else, NULL included, gives one without a layout, whose item is a constant null. */
const struct loop *loop_over(struct compilation *c, const struct loop *outer,
                             const struct expr *collection, const struct decoder *json,
                             struct span span);

/* Can the value differ from one item to the next? */
bool loop_varies(struct compilation *c, const struct expr *value);

/* Is it computed from the `$index` of some level? */
bool loop_counts(struct compilation *c, const struct expr *value);
