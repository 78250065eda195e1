/* A worker takes records from its feed, decodes them into one batch while its writer writes the
 * other, and recovers from whatever can be recovered from. */
#pragma once

#include "runtime/run/run.h"

struct ks_worker;

/* Reaches every service once, without patience. Sets *worker, to be closed even after a failure. */
enum ks_status ks_worker_open(struct ks_run *run, int index, struct ks_worker **worker,
                              struct ks_error *error);

/* Returns when the run stops or the feed ends, with all that it had decoded written. */
enum ks_status ks_worker_run(struct ks_worker *worker, struct ks_error *error);

void ks_worker_close(struct ks_worker *worker);
