/* The transaction around a batch. Most batches have one to themselves, but a batch may leave it
 * open for the next. Any other operation rolls that back. */
#pragma once

#include "runtime/sql/session.h"

/* Takes the place of ks_sql_start. */
void ks_sql_start_batch(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error);

/* Begins the batch's transaction: at first, or `again` after rolling it back. */
void ks_sql_begin_batch(struct ks_sink *sink, const struct ks_batch *batch, bool again);

/* Before ks_sql_end. Tries the deferred checks, and keeps the transaction open if need be. */
void ks_sql_close_batch(struct ks_sink *sink, struct ks_batch *batch);
