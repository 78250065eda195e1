/* Shows how far verifying has come, on a terminal and now and then in the log. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/clock.h"
#include "runtime/verify/verification.h"

/* In milliseconds. */
enum {
    SHOWN_EVERY = 200,
    LOGGED_EVERY = 10000,
};

void ks_report_stage(struct ks_verification *v, const char *what, int64_t total)
{
    v->progress.what = what;
    v->progress.done = 0;
    v->progress.total = total;
    if (!v->progress.logged_at)
        v->progress.logged_at = ks_now_millis();
    ks_log(KS_DEBUG, "%s", what);
}

void ks_report_progress(struct ks_verification *v)
{
    int64_t now = ks_now_millis(), done = v->progress.done, total = v->progress.total;
    if (now - v->progress.shown_at < SHOWN_EVERY)
        return;
    char line[128];
    snprintf(line, sizeof line, "%s: %" PRId64 "%s", v->progress.what,
             total ? done * 100 / total : done, total ? "%" : "");
    ks_progress("%s", line);
    v->progress.shown_at = now;
    if (now - v->progress.logged_at >= LOGGED_EVERY) {
        ks_log(KS_INFO, "%s", line);
        v->progress.logged_at = now;
    }
}
