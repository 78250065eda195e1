/* Once a CHECK has refused one row, asks which others of the batch it will refuse, so that they
 * need not be searched for. The answer only chooses windows: each row is still tried. */
#pragma once

#include "runtime/sinks/postgres/schedule.h"

struct ks_pg_forecast {
    bool asked;
    KS_LIST(size_t) rows; /* ascending */
    size_t next;
};

/* After KS_REFUSED: the name of the CHECK that failed, or NULL. */
const char *ks_pg_failed_check(struct ks_pg_link *link);

/* For the rows from `start` up to `end`. It may leave the transaction failed, so roll back to a
 * savepoint after it. */
void ks_pg_forecast(struct ks_pg_link *link, const struct ks_pg_schedule *schedule, size_t start,
                    size_t end, const char *check_name, struct ks_pg_forecast *out);

/* The first doubtful row from `start` on; SIZE_MAX when there is none. */
size_t ks_pg_next_doubtful(struct ks_pg_forecast *forecast, size_t start);
