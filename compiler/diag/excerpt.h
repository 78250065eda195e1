/* The source line of a diagnostic, as a terminal shows it. */
#pragma once

#include "compiler/diag/diag.h"

struct excerpt {
    const char *text;     /* without tabs, control characters or passwords; cut when it is long */
    size_t indent, width; /* of the span's part of it, in terminal cells */
};

struct excerpt excerpt_of(struct ks_arena *arena, struct span span);
