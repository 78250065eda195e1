/* All waits are in one list, the newest first, which a thread looks at a few times a second. It
 * starts with the first wait and ends with the process, so every command has it. */
#include "runtime/base/wait.h"

#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/thread.h"

enum {
    TICK = 250,
    SETTLED = 1000, /* an inner wait that has lasted this long speaks for those around it */
    REMINDER = 5 * 60 * 1000,
    CANCEL_INTERVAL = 500, /* a cancellation is lost if it arrives between two statements */
    ANSWER_SECONDS = 2,
};

/* A call of `explain`. */
struct inquiry {
    pthread_t thread;
    void (*explain)(const void *question, struct ks_buffer *answer);
    void *question;
    struct ks_buffer answer;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t released; /* a wait is no longer in use */
    struct ks_wait *newest;
    bool is_watched;
    _Atomic int64_t give_up_at; /* 0 until the program is stopping */

    struct inquiry inquiry; /* the watching thread's own; under way while it has a question */
} waits = {.lock = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};

static bool is_covered(const struct ks_wait *wait, int64_t now)
{
    for (const struct ks_wait *inner = waits.newest; inner != wait; inner = inner->next)
        if (wait->blocks && inner->blocks && pthread_equal(inner->thread, wait->thread) &&
            now - inner->since >= SETTLED)
            return true;
    return false;
}

static void *inquire(void *argument)
{
    struct inquiry *inquiry = argument;
    inquiry->explain(inquiry->question, &inquiry->answer);
    return NULL;
}

/* Returns whether it has ended within that time. */
static bool finish_inquiry(struct inquiry *inquiry, int seconds)
{
    struct timespec deadline = ks_wall_deadline(seconds * INT64_C(1000));
    if (inquiry->question && pthread_timedjoin_np(inquiry->thread, NULL, &deadline) != 0)
        return false;
    free(inquiry->question);
    inquiry->question = NULL;
    return true;
}

/* A server that has left one question unanswered is not asked another. */
static bool start_inquiry(struct inquiry *inquiry, const struct ks_wait *wait)
{
    if (!wait->explain || waits.give_up_at || !finish_inquiry(inquiry, 0))
        return false;
    inquiry->explain = wait->explain;
    inquiry->question =
        memcpy(ks_resize(NULL, wait->question_size), wait->question, wait->question_size);
    ks_buffer_truncate(&inquiry->answer, 0);
    ks_thread_start(&inquiry->thread, "kspec-inquiry", inquire, inquiry);
    return true;
}

/* This and `abandon` let go of the lock meanwhile. */
static void report(struct ks_wait *wait, int64_t now)
{
    int64_t age = now - wait->since;
    bool warns = age >= KS_WAIT_WARNING;
    wait->report_at = warns ? now + REMINDER : wait->since + KS_WAIT_WARNING;
    char what[sizeof wait->what];
    memcpy(what, wait->what, sizeof what);
    struct inquiry *inquiry = &waits.inquiry;
    bool has_asked = start_inquiry(inquiry, wait);

    pthread_mutex_unlock(&waits.lock);
    bool has_answer = has_asked && finish_inquiry(inquiry, ANSWER_SECONDS);
    const char *answer = has_answer ? ks_buffer_text(&inquiry->answer) : "";
    ks_log(warns ? KS_WARN : KS_INFO, "waiting %" PRId64 " s for %s%s%s", age / 1000, what,
           *answer ? ": " : "", answer);
    pthread_mutex_lock(&waits.lock);
}

static void abandon(struct ks_wait *wait, int64_t now)
{
    bool speaks = !wait->is_abandoned && !is_covered(wait, now);
    wait->is_abandoned = wait->is_in_use = true;
    pthread_mutex_unlock(&waits.lock);
    if (speaks)
        ks_log(KS_WARN, "stopping without waiting any longer for %s", wait->what);
    if (wait->cancel)
        wait->cancel(wait->context);
    pthread_mutex_lock(&waits.lock);
    wait->report_at = ks_now_millis() + CANCEL_INTERVAL; /* it has no more to report */
    wait->is_in_use = false;
    pthread_cond_broadcast(&waits.released);
}

/* Returns whether there was one that needed it. */
static bool attend_to_one(void)
{
    int64_t now = ks_now_millis();
    bool gives_up = waits.give_up_at && now >= waits.give_up_at;
    for (struct ks_wait *wait = waits.newest; wait; wait = wait->next) {
        if (wait->is_abandoned && now < wait->report_at)
            continue;
        if (wait->is_abandoned || (gives_up && wait->blocks && now - wait->since >= SETTLED))
            abandon(wait, now);
        else if (now >= wait->report_at && !is_covered(wait, now))
            report(wait, now);
        else
            continue;
        return true;
    }
    return false;
}

static void *watch(void *unused)
{
    for (;;) {
        poll(NULL, 0, TICK);
        pthread_mutex_lock(&waits.lock);
        while (attend_to_one())
            continue;
        pthread_mutex_unlock(&waits.lock);
    }
    return unused;
}

__attribute__((format(printf, 4, 0))) static void
enter(struct ks_wait *wait, enum ks_wait_kind kind, bool blocks, const char *what, va_list words)
{
    pthread_mutex_lock(&waits.lock);
    if (!waits.is_watched) {
        pthread_t thread;
        ks_thread_start(&thread, "kspec-waits", watch, NULL);
        pthread_detach(thread);
        waits.is_watched = true;
    }
    vsnprintf(wait->what, sizeof wait->what, what, words);
    wait->kind = kind;
    if (!wait->is_waiting) {
        wait->is_waiting = true;
        wait->is_abandoned = false;
        wait->blocks = blocks;
        wait->thread = pthread_self();
        wait->since = ks_now_millis();
        wait->report_at = wait->since + KS_WAIT_NOTICE;
        wait->next = waits.newest;
        waits.newest = wait;
    }
    pthread_mutex_unlock(&waits.lock);
}

void ks_wait_begin(struct ks_wait *wait, enum ks_wait_kind kind, const char *what, ...)
{
    ks_wait_end(wait);
    va_list words;
    va_start(words, what);
    enter(wait, kind, true, what, words);
    va_end(words);
}

void ks_wait_note(struct ks_wait *wait, enum ks_wait_kind kind, const char *what, ...)
{
    va_list words;
    va_start(words, what);
    enter(wait, kind, false, what, words);
    va_end(words);
}

void ks_wait_end(struct ks_wait *wait)
{
    if (!wait->is_waiting)
        return;
    pthread_mutex_lock(&waits.lock);
    while (wait->is_in_use)
        pthread_cond_wait(&waits.released, &waits.lock);
    struct ks_wait **link = &waits.newest;
    while (*link != wait)
        link = &(*link)->next;
    *link = wait->next;
    wait->is_waiting = false;
    bool has_warned = wait->report_at > wait->since + KS_WAIT_WARNING && !wait->is_abandoned;
    pthread_mutex_unlock(&waits.lock);
    if (has_warned)
        ks_log(KS_INFO, "no longer waiting for %s, after %" PRId64 " s", wait->what,
               (ks_now_millis() - wait->since) / 1000);
}

int64_t ks_waits_longest(enum ks_wait_kind kind)
{
    pthread_mutex_lock(&waits.lock);
    int64_t now = ks_now_millis(), longest = 0;
    for (const struct ks_wait *wait = waits.newest; wait; wait = wait->next)
        if (wait->kind == kind && !is_covered(wait, now))
            longest = now - wait->since;
    pthread_mutex_unlock(&waits.lock);
    return longest;
}

void ks_waits_give_up(void)
{
    atomic_compare_exchange_strong(&waits.give_up_at, &(int64_t){0},
                                   ks_now_millis() + KS_WAIT_TO_STOP);
}

void ks_waits_carry_on(void)
{
    waits.give_up_at = 0;
}
