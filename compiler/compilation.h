/* What one run of the compiler owns. Zeroed, it is ready; freeing its arena releases it all. */
#pragma once

#include "compiler/diag/diag.h"
#include "runtime/base/arena.h"

struct compilation {
    struct ks_arena arena;
    KS_LIST(struct diagnostic *) diagnostics;
    KS_LIST(struct lookup *) lookups; /* see compiler/expr/lookup.h */

    /* The schema being worked on, such as "version 3 of orders-value", for diagnostics to name. */
    const char *at_version;
};
