/* A row that `leaves_key` is a delete only in form. Sent as one, it would set off ON DELETE, and
 * lose rows that the source still has. */
#pragma once

#include "runtime/sql/cascades.h"

/* The first such row from `start` on that a foreign key may refer to; or `end`. */
size_t ks_sql_next_key_change(const struct ks_sql_schedule *schedule, size_t start, size_t end);

/* Updates the key, if the batch has the new one and the server allows it. Returns whether
 * it has. */
bool ks_sql_change_key(struct ks_sink *sink, const struct ks_sql_schedule *schedule, size_t row);

/* Why the row cannot be sent as a delete yet; or NULL. */
const char *ks_sql_key_is_held(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                               const struct ks_sql_row *row);
