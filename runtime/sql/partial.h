/* The rows of a partial write, each of which leaves some columns alone. */
#pragma once

#include "runtime/sql/session.h"

/* Sends a step of such rows, for a dialect whose statements name a fixed set of columns, and waits
 * for the answers. A failure refers to what is in `scratch`, until the next call. */
void ks_sql_send_by_columns(struct ks_sink *sink, const struct ks_sql_step *step,
                            struct ks_arena *scratch);
