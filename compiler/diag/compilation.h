/* What one run of the compiler owns. Zeroed, it is ready; freeing its arena releases it all. */
#pragma once

#include "compiler/diag/diag.h"
#include "runtime/base/arena.h"

/* A file that the spec extends; see compiler/spec/bases.h. */
struct base {
    const char *name; /* its path from the spec's folder */
    const struct source *file;
    const struct node *root; /* once it is merged */
};

struct compilation {
    struct ks_arena arena;
    KS_LIST(struct diagnostic *) diagnostics;
    const struct source *spec_file;   /* to name beside a mistake in a base; may be NULL */
    KS_LIST(struct base) bases;       /* each overrides those before it */
    KS_LIST(struct lookup *) lookups; /* see compiler/expr/lookup.h */

    /* The texts with variables that expressions hold; see compiler/expr/variable.h. */
    KS_LIST(struct written_variable {
        const char *text;
        struct span span;
    })
    variables;
    bool for_a_binary; /* which holds the spec's text, and so must be given no secret */

    const struct zone *time_zone; /* the spec's, or NULL; see compiler/expr/zoning.h */

    /* All that the spec names, and what reads another, if anything may; see compiler/zone/zones.h.
     */
    KS_LIST(const struct zone *) zones;
    const struct zone *(*load_zone)(struct compilation *c, const char *name, struct span span);

    /* The schema being worked on, such as "version 3 of orders-value", for diagnostics to name. */
    const char *at_version;

    bool discreet; /* what is wrong with a sample is said without its value */
};
