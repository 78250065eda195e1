/* Finds the records that a foreign key or a unique constraint will refuse, by asking. */
#pragma once

#include "runtime/sql/schedule.h"

struct ks_sink;

/* Asking costs a fraction of writing, and failing costs all of it. So these many rows are screened:
 * at the start, and after each that a key has refused. */
enum {
    KS_SQL_FIRST_SCREENED = 2000,
    KS_SQL_SCREENED_AFTER_REFUSAL = 100000
};

/* Each asks which rows are so, were each the only one written to the tables as they are now. */
enum ks_sql_subject {
    KS_SQL_ORPHANS, /* its parent is not stored, and the row that it replaces names another */
    KS_SQL_CLASHES, /* a stored row has its values in `columns`; not the one that it replaces */
    KS_SQL_IDLE,    /* it changes nothing: it is ignored, outdated, or an update of no row */
};

struct ks_sql_row_question {
    enum ks_sql_subject subject;
    const struct ks_sql_kind *kind;
    struct ks_sql_row **rows;
    size_t count;

    /* Of the constraint, unless the subject is KS_SQL_IDLE. Rows with a NULL there are
     * not found. */
    const struct ks_foreign_key *foreign_key;
    const struct ks_strings *columns;
    const int *cells;

    /* For a clash, the stored row's values in these cells' columns are wanted too. */
    const int *holder_cells;
    size_t holder_width;

    /* The driver sets these. It answers only where it knows that the server enforces the
     * constraint, and that the query sees every row which the constraint would. */
    bool is_answered;
    const char *constraint;       /* its name */
    bool *found;                  /* for each row; it comes zeroed, */
    struct ks_sql_cell **holders; /* and so does this, if there are `holder_cells` */
};

/* Could any question be asked about the batch? Not if a trigger may change the answers. */
bool ks_sql_can_screen(const struct ks_sink *sink, const struct ks_sql_schedule *schedule);

/* Sets `refusal` and `is_screened` in all rows of the records that are certain to be refused,
 * provided that the window's other rows are accepted. It may miss some.
 * Returns false if the questions themselves have failed, which says nothing of the rows. */
bool ks_sql_screen(struct ks_sink *sink, struct ks_sql_schedule *schedule,
                   const struct ks_batch *batch, size_t start, size_t end);
