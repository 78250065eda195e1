/* The scheduler's view of the rows that must stay in order. See series.c. */
#pragma once

#include "runtime/targets/postgres/schedule.h"

/* What a pass over the rows has seen of one key. */
struct ks_pg_key {
    struct ks_ranked *place; /* of the last row that it kept */
    int turn;                /* the series' turn at that time */
    int pass;                /* which pass that was */
};

/* A place's note is the number of its row's shape, with this bit if the row may be left out where
 * another overrules it. So the passes seldom have to look at the row itself. */
enum {
    KS_PG_HARMLESS = 1 << 30
};

/* Sets each row's place: rows of one series have one rank, and ranks ascend with their values.
 * Sets its key too, where keys may not repeat and do not name the series. */
void ks_pg_find_series(struct ks_pg_schedule *schedule, size_t row_count);
