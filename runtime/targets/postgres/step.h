/* Sends a step's rows to the server, and makes sense of its refusal. */
#pragma once

#include "runtime/targets/postgres/schedule.h"

/* Makes an argument of each of these cells, from one or more rows of one shape. */
void ks_pg_gather(struct ks_pg_argument *arguments, const int *cells, int width,
                  struct ks_pg_row *const *rows, size_t count);

/* Sends the steps for these rows. The answers may still be on their way when it returns. */
void ks_pg_send_rows(struct ks_pg_link *link, struct ks_pg_schedule *schedule, size_t start,
                     size_t end);

/* After KS_REFUSED: the row that the server seems to blame, or NULL. It is only a hint. */
const struct ks_pg_row *ks_pg_suspect(const struct ks_pg_link *link);

/* Is that row certain to fail alone as well? So it is when a COPY names its line for a CHECK or a
 * NOT NULL, which look at nothing but the row. */
bool ks_pg_suspect_is_certain(struct ks_pg_link *link);

/* After KS_REFUSED of a single record, or of a certain suspect: why. NULL when the record is not to
 * blame after all, and the link's status is then KS_FAULT. */
const char *ks_pg_refusal(struct ks_pg_link *link);
