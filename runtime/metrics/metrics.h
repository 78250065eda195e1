/* What a run counts. Any thread may count, and does so for a batch at a time, never for a record.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/status.h"

enum {
    KS_BUCKETS = 13
};

/* In milliseconds. The last bucket has no bound. */
extern const int ks_bucket_bounds[KS_BUCKETS - 1];

/* Of durations. A bucket counts those that no earlier one does. */
struct ks_histogram {
    _Atomic int64_t buckets[KS_BUCKETS], millis;
};

struct ks_metrics {
    _Atomic int64_t bytes; /* of the committed batches, as encoded for the sink */
    _Atomic int64_t rows;  /* of their good records */
    _Atomic int64_t outages, fencings, table_changes;
    _Atomic int64_t compilations, failed_compilations;
    struct ks_histogram batch_time, commit_time;

    _Atomic int64_t oldest_change; /* the source's time of the first that is not committed; or 0 */

    atomic_bool started;
    atomic_int in_outage; /* workers */

    /* NULL unless the pages are being served. */
    struct ks_server *server;
    struct ks_lag *lag;
};

void ks_histogram_add(struct ks_histogram *histogram, int64_t millis);

/* Counts a failure that is going to be retried. */
void ks_metrics_count_failure(struct ks_metrics *metrics, enum ks_status status);

void ks_metrics_close(struct ks_metrics *metrics);
