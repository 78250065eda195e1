/* Whatever waits says for what, so that the program is never stuck in silence:
 *
 *     struct ks_wait wait = {0};
 *     ks_wait_begin(&wait, KS_WAIT_SINK, "%s to commit", name);
 *     ...
 *     ks_wait_end(&wait);
 *
 * A thread of this module's logs each wait that lasts, as "waiting 5 s for NAME to commit", and
 * cancels it if the program is stopping. A short one costs a printf and two locks. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct ks_buffer;

enum ks_wait_kind {
    KS_WAIT_SINK,
    KS_WAIT_KAFKA,
    KS_WAIT_REGISTRY,
    KS_WAIT_RECORDS, /* that their producer has yet to send or commit: nothing here is amiss */
    KS_WAIT_KINDS,
};

/* In milliseconds. */
enum {
    KS_WAIT_NOTICE = 5000,   /* it is logged */
    KS_WAIT_WARNING = 15000, /* it is a warning, and the program is not ready */
    KS_WAIT_TO_STOP = 5000,  /* from ks_waits_give_up until they are cancelled */
};

/* Zeroed, it is not waiting. It must not move while it is. */
struct ks_wait {
    /* Optional, and set before it begins. `explain` appends what the server says of the wait. It
     * may block, and outlast the wait: it gets a thread and a copy of the question to itself. */
    void (*explain)(const void *question, struct ks_buffer *answer);
    const void *question;
    size_t question_size;

    /* Optional too. Asks, from another thread, for the call to fail. The wait outlasts this. */
    void (*cancel)(void *context);
    void *context;

    /* The rest is the module's. */
    struct ks_wait *next;
    enum ks_wait_kind kind;
    char what[512];
    bool is_waiting, blocks, is_in_use, is_abandoned;
    pthread_t thread;
    int64_t since, report_at;
};

/* For a call that blocks this thread. Such waits may nest, and the innermost that lasts is told. */
void ks_wait_begin(struct ks_wait *wait, enum ks_wait_kind kind, const char *what, ...)
    __attribute__((format(printf, 3, 4)));

/* For a state that lasts while the thread goes on with other work. Calling it again changes only
 * the words. */
void ks_wait_note(struct ks_wait *wait, enum ks_wait_kind kind, const char *what, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends either. Does nothing to one that is not waiting. */
void ks_wait_end(struct ks_wait *wait);

/* How many milliseconds the longest of that kind has lasted by now, or 0. */
int64_t ks_waits_longest(enum ks_wait_kind kind);

/* The program is stopping: calls that still block after KS_WAIT_TO_STOP are cancelled. Safe in a
 * signal handler. */
void ks_waits_give_up(void);

/* Takes that back, for a process that goes on to other work. */
void ks_waits_carry_on(void);
