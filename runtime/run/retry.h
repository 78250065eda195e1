/* How long to wait after a failure that passes, and how little to say about it. */
#pragma once

#include <stdint.h>

#include "runtime/base/status.h"
#include "runtime/metrics/metrics.h"

/* With only `metrics` set, nothing has failed. */
struct ks_retry {
    struct ks_metrics *metrics;
    int failures; /* since the last success */
    enum ks_status status;
    bool in_outage; /* one of them was that */
    int64_t since, reported;
    int64_t idle_since; /* 0 unless it has had nothing to write since the last of them */
};

/* Logs the first of a series, and a reminder now and then. Returns milliseconds to wait. */
int64_t ks_retry_failed(struct ks_retry *retry, enum ks_status status,
                        const struct ks_error *error);

void ks_retry_succeeded(struct ks_retry *retry);

/* The worker is connected, and has nothing to write. If that lasts, it is as good as a success. */
void ks_retry_idle(struct ks_retry *retry);
