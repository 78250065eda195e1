/* The scheduler's view of the rows that must stay in order. See series.c. */
#pragma once

#include "runtime/sinks/postgres/schedule.h"

/* What a pass over the rows has seen of one key, or of one series. */
struct ks_pg_key {
    struct ks_pg_row *row; /* the last that it kept */
    int turn;              /* the series' turn at that time */
    int pass;              /* which pass that was */
};

struct ks_pg_series {
    const struct ks_pg_shape *shape; /* of the last row kept */
    int turn;                        /* counts the changes of statement */
    int pass : 31;
    bool deleted : 1; /* that row deletes the whole series */

    struct ks_pg_key only_key; /* for shapes whose keys are the series' columns */
};

/* Sets each row's series and key. The series lie in the schedule's array, in the order of their
 * values. */
void ks_pg_find_series(struct ks_pg_schedule *schedule, size_t row_count);

/* Are the shape's keys all that its series goes by? */
bool ks_pg_keys_name_series(const struct ks_pg_shape *shape);
