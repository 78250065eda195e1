#include "runtime/loop/retry.h"

#include <inttypes.h>
#include <sys/random.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"

enum {
    FIRST_WAIT = 100,
    LONGEST_WAIT = 5000,
    /* A copy that the group has given up on should hear so before it claims anything back. */
    FENCED_WAIT = 2000,
    /* An idle pipeline has no success to show that a series has ended. */
    SERIES_GAP = 60 * 1000,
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
    if (!retry->failures || now - retry->last > SERIES_GAP)
        *retry = (struct ks_retry){.since = now};
    report(retry, status, error, now);
    retry->status = status;
    retry->last = now;
    if (!retry->failures++ && status == KS_STALE)
        return 0;

    int64_t wait = status == KS_FENCED ? FENCED_WAIT : FIRST_WAIT;
    for (int i = 1; i < retry->failures && wait < LONGEST_WAIT; i++)
        wait *= 2;
    wait = wait < LONGEST_WAIT ? wait : LONGEST_WAIT;
    uint32_t jitter = 0;
    (void)!getrandom(&jitter, sizeof jitter, GRND_NONBLOCK);
    return wait / 2 + jitter % (wait / 2);
}

void ks_retry_succeeded(struct ks_retry *retry)
{
    if (retry->failures && retry->status == KS_OUTAGE)
        ks_log(KS_INFO, "writing again after %" PRId64 " s",
               (ks_now_millis() - retry->since) / 1000);
    retry->failures = 0;
}
