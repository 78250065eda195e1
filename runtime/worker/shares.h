/* Writes a backlog's batches over several connections at once. */
#pragma once

#include "runtime/run/pending.h"
#include "runtime/sink/sink.h"

struct ks_shares;

/* `sink` is the worker's own, and stays so. NULL if this run has no use for more connections. */
struct ks_shares *ks_shares_open(const struct ks_run *run, const struct ks_sink_kind *kind,
                                 struct ks_sink *sink);
void ks_shares_close(struct ks_shares *all); /* takes NULL */

/* As the sink's `write`, for the batch of a struct ks_pending. After KS_OUTAGE some partitions may
 * have been written and others not, each with its offset. */
enum ks_status ks_shares_write(struct ks_shares *all, struct ks_batch *batch,
                               struct ks_error *error);

/* From any thread, along with the sink's own `cancel`: ends the other connections' part in the
 * write that is under way. Takes NULL. */
void ks_shares_cancel(struct ks_shares *all);
