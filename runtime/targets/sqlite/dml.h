/* The statements that write a kind of row. */
#pragma once

#include "runtime/targets/sqlite/dialect.h"

/* What it means whether a statement finds a row. */
enum ks_sqlite_finding {
    KS_SQLITE_NOTHING,
    KS_SQLITE_COUNTS_MISSES,
    KS_SQLITE_MUST_FIND,
    KS_SQLITE_MUST_NOT_FIND,
    KS_SQLITE_SUFFICES, /* the row then needs none of the later statements */
};

struct ks_sqlite_statement {
    const char *sql; /* ?1 is the row's first cell */
    enum ks_sqlite_finding finding;
    int cell; /* the guarded one, with KS_SQLITE_MUST_NOT_FIND */
};

/* A kind's `statements`. */
struct ks_sqlite_dml {
    KS_LIST(struct ks_sqlite_statement) statements; /* for each row, in this order */

    /* If nothing can tell one INSERT of many rows from many of one: all but its VALUES. */
    const char *head, *tail;
};

extern __typeof__(*ks_sqlite_dialect.prepare) ks_sqlite_prepare;
extern __typeof__(*ks_sqlite_dialect.explain) ks_sqlite_explain;

/* An INSERT of that many rows, whose parameters are their cells in order. */
const char *ks_sqlite_insert_of(struct ks_arena *arena, const char *head, const char *tail,
                                int column_count, int row_count);
const char *ks_sqlite_insert_head(struct ks_arena *arena, const char *verb, const char *table,
                                  const struct ks_write *write);
