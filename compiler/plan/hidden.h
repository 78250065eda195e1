/* What hiding.c, which finds the hidden fields, shares with leaks.c, which looks for them. */
#pragma once

#include "compiler/expr/provenance.h"
#include "compiler/plan/hiding.h"

enum concealment {
    MASKED,
    EXCLUDED,
    CUT,
    HASHED,
};

/* One place of the input that the spec has hidden on a record's way. */
struct hidden {
    const struct hidden *earlier;

    const char *place;
    const struct type *type;
    struct ks_strings namesakes; /* the places in the key, value or other image that are the same */
    struct ks_strings copies;    /* those places that the spec had put in other fields by then */

    enum concealment how;
    const struct expr *call; /* that cuts or hashes it */
    const char *name;        /* of the field that was hidden, or that holds the result */
    struct span span;
    const struct transform *transform; /* NULL for a route's `extract` */
    const struct expr *when;           /* its condition, if it has one */
    bool in_key;
    bool is_copied; /* all of it is in another field too, so it is no secret */
};

struct hiding {
    struct provenance provenance;
    struct ks_strings secrets; /* the places that are hidden from any write, and their namesakes */

    struct ks_map conditional; /* the places that some records are meant to show */

    /* A tombstone passes the value's transforms, but its key is that of the records before it. */
    KS_LIST(struct precedent {
        const struct stream *stream;
        const struct route *route;
        const struct hidden *hidden;
    })
    precedents;
};

/* As in "it is masked". */
const char *hidden_how(const struct hidden *hidden);

/* The last name in the hidden place. */
const char *hidden_own_name(struct compilation *c, const struct hidden *hidden);

/* Is it the field itself that has been replaced, under its own name? */
bool hidden_is_replaced(struct compilation *c, const struct hidden *hidden);

/* Is the place the hidden one, or a namesake of it? */
bool hidden_is(const struct hidden *hidden, const char *place);
