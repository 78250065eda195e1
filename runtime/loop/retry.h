/* How long to wait after a failure that passes, and how little to say about it. */
#pragma once

#include <stdint.h>

#include "runtime/base/status.h"

/* Zeroed, nothing has failed. */
struct ks_retry {
    int failures; /* since the last success */
    enum ks_status status;
    int64_t since, last, reported;
};

/* Logs the first of a series, and a reminder now and then. Returns milliseconds to wait. */
int64_t ks_retry_failed(struct ks_retry *retry, enum ks_status status,
                        const struct ks_error *error);

void ks_retry_succeeded(struct ks_retry *retry);
