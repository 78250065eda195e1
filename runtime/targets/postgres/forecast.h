/* Once a CHECK has refused one row, finds the others of the batch that it refuses, so that the rest
 * can be written together. One query names them, and each is then tried alone, out of turn. */
#pragma once

#include "runtime/targets/postgres/schedule.h"

/* After KS_REFUSED: the name of the CHECK that failed, or NULL. */
const char *ks_pg_failed_check(struct ks_pg_link *link);

/* Sets the `refusal` of such rows from `start` on, and returns whether there were any. It needs the
 * savepoint `rows`, and leaves nothing written. */
bool ks_pg_forecast(struct ks_pg_link *link, struct ks_pg_schedule *schedule,
                    const struct ks_batch *batch, size_t start, const char *check_name);
