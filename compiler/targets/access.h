/* How a target tells what the sink's role must be allowed to do, and what it may not. */
#pragma once

#include "compiler/lock/lock.h"
#include "compiler/plan/plan.h"
#include "runtime/sink/sink.h"

enum use_kind {
    USE_ROWS,
    USE_OFFSETS,
    USE_LETTERS,
};

/* A table that the program touches. */
struct use {
    enum use_kind kind;
    const struct table *table; /* for USE_ROWS */
    const char *schema, *name; /* as written, where a variable is not set */
    const char *key;           /* in the lock; NULL when only a record can tell the name */
    struct span span;
    const struct ks_live_table *live;
};

struct access {
    enum ks_status (*find_lacks)(struct ks_sink *sink, const struct use *use,
                                 struct ks_arena *arena, struct lacks *out, struct ks_error *error);

    /* Reports those of them that would stop this plan. */
    void (*judge)(struct compilation *c, const struct plan *plan, const struct use *use,
                  const struct lacks *lacks);

    /* What to grant on the table, in one line. */
    const char *(*explain)(struct compilation *c, const struct plan *plan, const struct use *use);
};
