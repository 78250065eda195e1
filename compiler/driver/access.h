/* What the sink's role must be allowed to do. The database is asked what the role lacks, whatever
 * the plan, so that the answer can be locked and judged against a later spec or schema. */
#pragma once

#include "compiler/driver/job.h"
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

/* A dialect's optional part. */
struct access {
    const char *offsets_table;

    enum ks_status (*find_lacks)(struct ks_sink *sink, const struct use *use,
                                 struct ks_arena *arena, struct lacks *out, struct ks_error *error);

    /* Reports those of them that would stop this plan. */
    void (*judge)(struct compilation *c, const struct plan *plan, const struct use *use,
                  const struct lacks *lacks);

    /* What to grant on the table, in one line. */
    const char *(*explain)(struct compilation *c, const struct plan *plan, const struct use *use);
};

extern const struct access postgres_access;

/* Each does nothing for a dialect without that part. The first puts its answers in the job's lock,
 * and the others need a bound plan. */
bool access_ask(struct job *job, struct ks_sink *sink);
void access_check(struct job *job);
void access_print(struct job *job);
