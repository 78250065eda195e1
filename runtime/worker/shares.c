/* A database gives a connection one core, so a backlog goes faster over several. More workers would
 * take a rebalance, and could not keep order across partitions. Instead one batch is dealt out by
 * partition, if the sink finds that no row of one share can meet a row of another. Each share is a
 * transaction with its own partitions' offsets. The writer takes the first, and helpers the rest.
 *
 * The shares meet in `settle`, with their rows written and nothing committed. The last to come
 * settles the whole batch, and then all commit. Until then any failure calls the attempt off: all
 * roll back, and the batch is written whole, as if there had been none. So does waiting too long,
 * since the others may be waiting for this share's locks, and the server cannot see that deadlock.
 *
 * A helper is a thread with a connection. It starts when a batch could use it, and leaves when none
 * has for a while. Workers come first: it leaves room on the server for another copy's, and makes
 * way when one of this copy's is in an outage. */
#include "runtime/worker/shares.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/thread.h"
#include "runtime/worker/deal.h"

/* In milliseconds. */
enum {
    HELPER_INTERVAL = 1000, /* between starts: a short backlog would not repay many logins */
    LONGEST_IDLE = 10000,
    PATIENCE = 1000,       /* of a share for the others, */
    PATIENCE_FACTOR = 10,  /* plus this many times what it took itself */
    CANCEL_INTERVAL = 200, /* a cancellation is lost if it arrives between two statements */
    FIRST_PAUSE = 2000,
    LONGEST_PAUSE = 300000,
};

enum {
    ROWS_PER_MILLI = 200 /* a batch waits for a login about as long as sharing would save */
};

enum helper_state {
    ABSENT,
    CONNECTING,
    IDLE,
    WRITING,
    LEAVING,
    GONE, /* but not yet joined */
};

struct refusal {
    uint32_t record;
    const char *cause;
};

struct share {
    struct ks_batch batch; /* first, for its callbacks */
    struct ks_shares *all;
    struct ks_sink *sink;

    /* Of the last write. */
    enum ks_status status;
    struct ks_error error;
    bool gave_up; /* so its status says nothing of the batch */
    struct ks_arena arena;
    KS_LIST(struct refusal) refusals;

    /* Not of the writer's own. */
    enum helper_state state;
    pthread_t thread;
};

struct ks_shares {
    const struct ks_run *run;
    const struct ks_sink_kind *kind;
    int capacity;
    atomic_bool is_cancelled; /* not under the lock, which is held while a batch is settled */

    pthread_mutex_t lock; /* of all that follows, and of the helpers' states */
    pthread_cond_t changed;
    int64_t next_start, paused_until, pause;

    /* The attempt that is under way. */
    enum {
        UNDER_WAY,
        CALLED_OFF,
        SETTLED
    } stage;
    struct ks_batch *whole;
    struct ks_deal deal;
    struct share *taking_part[KS_MOST_SHARES];
    int arrived;
    int64_t started;
    enum ks_status verdict; /* of settling */
    struct ks_error error;

    struct share shares[];
};

/* With the lock. Returns false once the deadline has passed. */
static bool await_change(struct ks_shares *all, int64_t deadline)
{
    struct timespec until = {deadline / 1000, deadline % 1000 * 1000000};
    return pthread_cond_timedwait(&all->changed, &all->lock, &until) != ETIMEDOUT;
}

static void set_state(struct share *helper, enum helper_state state)
{
    helper->state = state;
    pthread_cond_broadcast(&helper->all->changed);
}

static void back_off(struct ks_shares *all, const char *why)
{
    all->pause = all->pause * 2 < LONGEST_PAUSE ? all->pause * 2 : LONGEST_PAUSE;
    all->pause = all->pause > FIRST_PAUSE ? all->pause : FIRST_PAUSE;
    ks_log(KS_DEBUG, "no more connections for %d s: %s", (int)(all->pause / 1000), why);
}

/* Once the batch is settled it is too late, but for the next ones. */
static void call_off(struct ks_shares *all, const char *why)
{
    if (all->stage == CALLED_OFF)
        return;
    back_off(all, why);
    if (all->stage == UNDER_WAY)
        all->stage = CALLED_OFF;
    pthread_cond_broadcast(&all->changed);
}

/* The whole batch hears of it only once the attempt is sure to stand. */
static bool note_refusal(struct ks_batch *batch, uint32_t record, const char *cause)
{
    struct share *share = (struct share *)batch;
    share->gave_up = share->all->run->errors.action == KS_ACTION_STOP;
    ks_push(&share->arena, &share->refusals, {record, ks_strdup(&share->arena, cause)});
    return !share->gave_up;
}

static void settle_whole(struct ks_shares *all)
{
    struct ks_batch *whole = all->whole;
    whole->unmatched = 0;
    whole->breaks_reference = false; /* no share has a foreign key */
    for (int i = 0; i < all->deal.count; i++) {
        whole->unmatched += all->taking_part[i]->batch.unmatched;
        ks_each(refusal, &all->taking_part[i]->refusals)
            whole->refused(whole, refusal->record, refusal->cause);
    }
    all->verdict = whole->settle(whole, &all->error);
    for (int i = 0; i < all->deal.count; i++)
        ks_deal_letters(&all->deal, i, &all->taking_part[i]->batch);
    all->stage = SETTLED;
    pthread_cond_broadcast(&all->changed);
}

static enum ks_status meet_the_others(struct ks_batch *batch, struct ks_error *error)
{
    struct share *share = (struct share *)batch;
    struct ks_shares *all = share->all;
    pthread_mutex_lock(&all->lock);
    int64_t now = ks_now_millis();
    int64_t deadline = now + PATIENCE + PATIENCE_FACTOR * (now - all->started);
    if (++all->arrived == all->deal.count && all->stage == UNDER_WAY)
        settle_whole(all);
    while (all->stage == UNDER_WAY)
        if (all->is_cancelled || ks_now_millis() >= deadline)
            call_off(all, "one of them kept the others waiting");
        else
            await_change(all, ks_now_millis() + CANCEL_INTERVAL);

    share->gave_up = all->stage == CALLED_OFF;
    enum ks_status status =
        share->gave_up ? ks_fail(error, KS_OUTAGE, "the batch is written again") : all->verdict;
    if (!share->gave_up && status != KS_OK)
        *error = all->error;
    pthread_mutex_unlock(&all->lock);
    return status;
}

/* With the lock, which it lets go meanwhile. */
static void write_share(struct share *share)
{
    struct ks_shares *all = share->all;
    pthread_mutex_unlock(&all->lock);
    share->status = all->kind->write(share->sink, &share->batch, &share->error);
    pthread_mutex_lock(&all->lock);
    if (share->status != KS_OK)
        call_off(all, share->status == KS_REFUSED ? "a record was refused" : share->error.text);
}

/* Would the server let that many more in? Only trying tells, since there are several limits. */
static enum ks_status find_room(const struct ks_shares *all, int count, struct ks_error *error)
{
    struct ks_sink *spare = all->kind->open(all->run->settings, all->run->group);
    enum ks_status status = all->kind->connect(spare, error);
    if (status == KS_OK && count > 1)
        status = find_room(all, count - 1, error);
    all->kind->close(spare);
    return status;
}

static void *help(void *argument)
{
    struct share *helper = argument;
    struct ks_shares *all = helper->all;
    struct ks_error error;
    struct ks_sink *sink = all->kind->open(all->run->settings, all->run->group);
    enum ks_status status = all->kind->connect(sink, &error);
    /* A pooler that has no server to spare lets it in, and a share could not be called back. */
    if (status == KS_OK)
        status = all->kind->ping(sink, &error);
    if (status == KS_OK)
        status = find_room(all, all->run->workers, &error);

    pthread_mutex_lock(&all->lock);
    helper->sink = sink;
    if (status != KS_OK) {
        back_off(all, error.text);
        all->next_start = ks_now_millis() + all->pause;
    }
    set_state(helper, status == KS_OK && helper->state == CONNECTING ? IDLE : LEAVING);
    for (int64_t deadline = ks_now_millis() + LONGEST_IDLE; helper->state != LEAVING;) {
        if (helper->state == WRITING) {
            write_share(helper);
            set_state(helper, IDLE);
            deadline = ks_now_millis() + LONGEST_IDLE;
        } else if (!await_change(all, deadline) && helper->state == IDLE) {
            helper->state = LEAVING;
        }
    }
    pthread_mutex_unlock(&all->lock);

    all->kind->close(sink);
    ks_arena_free(&helper->arena);
    pthread_mutex_lock(&all->lock);
    set_state(helper, GONE);
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

#define each_helper(helper, all)                                                             \
    for (struct share *helper = (all)->shares + 1; helper < (all)->shares + (all)->capacity; \
         helper++)

static void start_helper(struct ks_shares *all)
{
    int64_t now = ks_now_millis();
    each_helper(helper, all)
    {
        if (now < all->next_start || (helper->state != ABSENT && helper->state != GONE))
            continue;
        if (helper->state == GONE)
            pthread_join(helper->thread, NULL);
        *helper = (struct share){.all = all, .state = CONNECTING};
        all->next_start = now + HELPER_INTERVAL;
        ks_thread_start(&helper->thread, "kspec-helper", help, helper);
        int64_t deadline = now + (int64_t)(all->whole->rows.count / ROWS_PER_MILLI);
        while (helper->state == CONNECTING && await_change(all, deadline))
            continue;
    }
}

/* A cancellation may still be on its way to any of their connections, so none is used again. */
static void dismiss_helpers(struct ks_shares *all)
{
    each_helper(helper, all) if (helper->state == CONNECTING || helper->state == IDLE)
        set_state(helper, LEAVING);
}

/* Returns how many can take part, the writer included. */
static int gather(struct ks_shares *all)
{
    int count = 0;
    all->taking_part[count++] = all->shares;
    each_helper(helper, all) if (helper->state == IDLE) all->taking_part[count++] = helper;
    return count;
}

/* Deals the batch out, and returns whether that has made several shares that can be written. */
static bool prepare(struct ks_shares *all)
{
    const struct ks_pending *pending = (struct ks_pending *)all->whole;
    if (ks_now_millis() < all->paused_until || all->whole->defers || all->whole->continues)
        return false;
    if (all->run->metrics->in_outage) {
        dismiss_helpers(all);
        return false;
    }
    int ready = gather(all);
    bool may_grow = ready < all->capacity && ks_now_millis() >= all->next_start;
    ks_deal(&all->deal, pending, ready + may_grow);
    if (all->deal.count < 2 ||
        !all->kind->can_share(all->shares->sink, all->whole, all->deal.share_of_row))
        return false;
    if (all->deal.count <= ready)
        return true;
    start_helper(all);
    if ((ready = gather(all)) >= all->deal.count)
        return true;
    ks_deal(&all->deal, pending, ready);
    return all->deal.count > 1 &&
           all->kind->can_share(all->shares->sink, all->whole, all->deal.share_of_row);
}

static void write_shares(struct ks_shares *all)
{
    all->stage = UNDER_WAY;
    all->arrived = 0;
    all->started = ks_now_millis();
    for (int i = 0; i < all->deal.count; i++) {
        struct share *share = all->taking_part[i];
        share->batch = ks_deal_batch(&all->deal, i);
        share->batch.refused = note_refusal;
        share->batch.settle = meet_the_others;
        share->gave_up = false;
        ks_arena_reset(&share->arena);
        share->refusals = (__typeof__(share->refusals)){0};
        if (i)
            set_state(share, WRITING);
    }
    write_share(all->shares);
    each_helper(helper, all) while (helper->state == WRITING)
    {
        if (all->stage == CALLED_OFF || all->is_cancelled)
            all->kind->cancel(helper->sink);
        await_change(all, ks_now_millis() + CANCEL_INTERVAL);
    }
}

/* The share whose result is the batch's, or NULL if the batch has yet to be written. */
static const struct share *outcome(struct ks_shares *all)
{
    const struct share *own = all->shares;
    if (all->stage == CALLED_OFF)
        return own->gave_up ? NULL : own;
    for (int i = 0; i < all->deal.count; i++)
        if (all->taking_part[i]->status != KS_OK)
            return all->taking_part[i];
    return own;
}

enum ks_status ks_shares_write(struct ks_shares *all, struct ks_batch *batch,
                               struct ks_error *error)
{
    const struct share *result = NULL;
    pthread_mutex_lock(&all->lock);
    all->whole = batch;
    all->is_cancelled = false;
    if (prepare(all)) {
        write_shares(all);
        result = outcome(all);
        if (result && result->status == KS_OK && !all->is_cancelled) {
            all->pause /= 2;
        } else {
            all->paused_until = ks_now_millis() + all->pause;
            dismiss_helpers(all);
        }
    }
    pthread_mutex_unlock(&all->lock);
    if (!result && all->is_cancelled)
        return ks_fail(error, KS_OUTAGE, "the write was cancelled");
    if (!result)
        return all->kind->write(all->shares->sink, batch, error);
    if (result->status != KS_OK)
        *error = result->error;
    /* Other shares have been committed, so only the stored offsets can say how to go on. */
    bool is_partial = all->stage == SETTLED && result->status == KS_STALE;
    return is_partial ? KS_OUTAGE : result->status;
}

void ks_shares_cancel(struct ks_shares *all)
{
    if (all)
        all->is_cancelled = true;
}

struct ks_shares *ks_shares_open(const struct ks_run *run, const struct ks_sink_kind *kind,
                                 struct ks_sink *sink)
{
    int capacity = run->connections / run->workers;
    if (capacity < 2 || !kind->can_share || !run->from_kafka || run->revisits ||
        run->replica.transactions)
        return NULL;
    capacity = capacity < KS_MOST_SHARES ? capacity : KS_MOST_SHARES;
    size_t size = sizeof(struct ks_shares) + (size_t)capacity * sizeof(struct share);
    struct ks_shares *all = memset(ks_resize(NULL, size), 0, size);
    all->run = run;
    all->kind = kind;
    all->capacity = capacity;
    all->shares[0] = (struct share){.all = all, .sink = sink};

    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&all->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&all->lock, NULL);
    return all;
}

void ks_shares_close(struct ks_shares *all)
{
    if (!all)
        return;
    pthread_mutex_lock(&all->lock);
    dismiss_helpers(all);
    each_helper(helper, all)
    {
        while (helper->state == LEAVING)
            pthread_cond_wait(&all->changed, &all->lock);
        if (helper->state == GONE)
            pthread_join(helper->thread, NULL);
    }
    pthread_mutex_unlock(&all->lock);
    pthread_cond_destroy(&all->changed);
    pthread_mutex_destroy(&all->lock);
    ks_arena_free(&all->shares->arena);
    ks_arena_free(&all->deal.arena);
    free(all);
}
