/* What Debezium's change events do to the target. */
#pragma once

#include "compiler/plan/outline.h"
#include "compiler/transforms/debezium.h"

/* changes.c. The steps of a value under `debezium`; NULL for one that is no event and no row. */
const struct step *lower_changes(struct lowering *l, const struct record *record);

/* Warns if `step`, made without that transform, stores change events as they are. */
void changes_check_unwrapped(struct lowering *l, const struct expr *value, const struct step *step);

/* What a delete finds its row by, from the best case to the worst. */
enum lookup_basis {
    BY_PRIMARY_KEY,
    BY_GUESS,       /* fields that are taken for the primary key, which nothing tells */
    BY_OTHER_FIELD, /* which only a whole old row has */
    BY_EVENT,       /* something that the row's earlier events had otherwise, such as their time */
};

/* How one version's deletes go. */
struct deletion {
    struct event event;
    struct record record;
    const struct step *step; /* NULL where deletes are only logged, as marked rows */

    enum lookup_basis basis;
    const char *culprit;                /* the field that makes it no better */
    KS_LIST(const struct slot *) keys;  /* the row's fields that name what it removes */
    KS_LIST(const struct slot *) tests; /* those of the primary key that choose its way */

    bool rows_differ_in_way; /* their fields decide whether they are written, or where */

    /* Of all the stream's versions so far. */
    bool has_events;      /* not only tombstones */
    const char *obstacle; /* why a tombstone cannot stand in for its event */
};

/* deletion.c. `rows` is what becomes of the version's rows. */
struct deletion lower_deletion(struct lowering *l, const struct event *event,
                               const struct step *rows);

/* `step`, unless the delete's keys look like the zeros that stand in for values not logged. */
const struct step *deletion_refuse_blanks(struct lowering *l, const struct deletion *deletion,
                                          const struct step *step);

/* `step`, unless its keys are only guessed to be the primary key and the record's key is wider: a
 * row that a filter or route keeps out could then remove another that has the same keys. */
const struct step *deletion_refuse_wider_key(struct lowering *l, const struct deletion *deletion,
                                             const struct step *step);

/* The write that a mark ends in. */
const struct step *lower_mark(struct lowering *l, struct record record);

/* truncate.c. Reports each table of `rows` that a truncate must not empty. */
void truncate_check_tables(struct lowering *l, const struct event *event, const struct step *rows);

/* change_tombstone.c. Keeps what the stream's tombstones need to know of a version's deletes. */
void tombstones_learn(struct lowering *l, struct deletion deletion);

/* The steps of a delete event that has no old row, only the record's key. */
const struct step *lower_delete_by_key(struct lowering *l, const struct deletion *deletion);

/* NULL if the stream's values are no events and no rows. */
const struct step *lower_change_tombstone(struct lowering *l, const struct record *tombstone);
