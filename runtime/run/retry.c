#include "runtime/run/retry.h"

#include <inttypes.h>

#include "runtime/base/clock.h"
#include "runtime/base/jitter.h"
#include "runtime/base/log.h"

enum {
    FIRST_WAIT = 100,
    LONGEST_WAIT = 5000,
    /* A copy that the group has given up on should hear so before it claims anything back. */
    FENCED_WAIT = 2000,
    /* Long enough for the records of a failed batch to have been fetched again. */
    CALM = 2000,
    REMINDER = 5 * 60 * 1000,
};

static void report(struct ks_retry *retry, enum ks_status status, const struct ks_error *error,
                   int64_t now)
{
    if (retry->failures && retry->status == status && now - retry->reported < REMINDER) {
        ks_log(KS_DEBUG, "%s", error->text);
        return;
    }
    retry->reported = now;
    if (status == KS_STALE)
        ks_log(KS_INFO, "%s; decoding the batch again", error->text);
    else if (status == KS_FENCED)
        ks_log(KS_WARN, "%s; going back to the stored offsets", error->text);
    else
        ks_log(KS_WARN, "%s; retrying until it works", error->text);
}

int64_t ks_retry_failed(struct ks_retry *retry, enum ks_status status, const struct ks_error *error)
{
    int64_t now = ks_now_millis();
    if (!retry->failures)
        retry->since = now;
    report(retry, status, error, now);
    retry->status = status;
    retry->idle_since = 0;
    ks_metrics_count_failure(retry->metrics, status);
    if (status == KS_OUTAGE && !retry->in_outage) {
        retry->in_outage = true;
        retry->metrics->in_outage++;
    }
    if (!retry->failures++ && status == KS_STALE)
        return 0;

    int64_t wait = status == KS_FENCED ? FENCED_WAIT : FIRST_WAIT;
    for (int i = 1; i < retry->failures && wait < LONGEST_WAIT; i++)
        wait *= 2;
    return ks_jittered(wait < LONGEST_WAIT ? wait : LONGEST_WAIT);
}

void ks_retry_succeeded(struct ks_retry *retry)
{
    if (retry->in_outage) {
        ks_log(KS_INFO, "writing again after %" PRId64 " s",
               (ks_now_millis() - retry->since) / 1000);
        retry->metrics->in_outage--;
    }
    *retry = (struct ks_retry){.metrics = retry->metrics};
}

void ks_retry_idle(struct ks_retry *retry)
{
    if (!retry->failures)
        return;
    if (!retry->idle_since)
        retry->idle_since = ks_now_millis();
    else if (ks_now_millis() - retry->idle_since >= CALM)
        ks_retry_succeeded(retry);
}
