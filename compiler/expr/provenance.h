/* Which places of the input record a value is made of, and how much of each it shows. What a value
 * only tests, as the condition of a CASE does, is no part of it. */
#pragma once

#include "compiler/expr/expr.h"
#include "runtime/base/map.h"

enum exposure {
    EXPOSED_WHOLE,   /* as it is, converted, or within a longer text */
    EXPOSED_SUMMARY, /* as a length, a comparison, a sum or a part of a date */
    EXPOSED_CUT,
    EXPOSED_HASHED,
};

/* A place is a path from its root: "$value.items[].sku", "$value.tags[colour]", "$key.id" or
 * "$headers.user". Empty brackets stand for every item. */
struct ingredient {
    const char *place;
    const struct type *type; /* of what is at that place */
    enum exposure exposure;
    const struct expr *call; /* the one that has cut or hashed it */
    bool nested;             /* it is one member of a struct that the value holds */
    struct exprs unless;     /* it is not there when one of these marked conditions holds */

    /* Set if it is only the undeclared members of a JSON object: all but these. */
    const struct ks_strings *left_out;
};

struct ingredients {
    struct ingredient *items;
    size_t count, capacity;
};

/* Remembers its answers, since nodes are shared. Zeroed but for `c`, it is ready. */
struct provenance {
    struct compilation *c;
    struct ks_map known, marked;
};

const struct ingredients *provenance_of(struct provenance *p, const struct expr *value);

/* A marked copy of the condition. When an IF tests it, the ingredients of the else branch name it
 * in `unless`. */
const struct expr *provenance_mark(struct provenance *p, const struct expr *condition);

/* `condition` may be NULL, or any that is computed in the same way as a marked one. */
bool ingredient_is_absent_when(const struct ingredient *ingredient, const struct expr *condition);

/* Has it all or a part of what is at the place? */
bool ingredient_overlaps(const struct ingredient *ingredient, const char *place);

/* Of a node that has an `origin`. */
const char *place_of_leaf(struct compilation *c, const struct expr *leaf);

/* Is `inner` that place, or within it? */
bool place_holds(const char *outer, const char *inner);
bool place_is(const char *a, const char *b);

/* The rest of `inner`, or NULL unless `outer` holds it. */
const char *place_beyond(const char *outer, const char *inner);

/* As a spec writes it. */
const char *place_name(const char *place);
