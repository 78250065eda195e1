#include "runtime/metrics/metrics.h"

#include "runtime/base/arena.h"
#include "runtime/metrics/server.h"
#include "runtime/source/lag.h"

const int ks_bucket_bounds[KS_BUCKETS - 1] = {5,   10,   25,   50,   100,   250,
                                              500, 1000, 2500, 5000, 10000, 60000};

void ks_histogram_add(struct ks_histogram *histogram, int64_t millis)
{
    size_t bucket = 0;
    while (bucket < KS_COUNT(ks_bucket_bounds) && millis > ks_bucket_bounds[bucket])
        bucket++;
    histogram->buckets[bucket]++;
    histogram->millis += millis;
}

void ks_metrics_count_failure(struct ks_metrics *metrics, enum ks_status status)
{
    metrics->outages += status == KS_OUTAGE;
    metrics->fencings += status == KS_FENCED;
    metrics->table_changes += status == KS_STALE;
}

void ks_metrics_close(struct ks_metrics *metrics)
{
    if (metrics->server)
        ks_server_stop(metrics->server);
    if (metrics->lag)
        ks_lag_close(metrics->lag);
}
