/* A thread that writes one batch at a time, so that the worker can decode the next. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "runtime/base/wait.h"
#include "runtime/sink/sink.h"
#include "runtime/worker/shares.h"

struct ks_writer {
    const struct ks_sink_kind *kind;
    struct ks_sink *sink;
    int wake; /* an eventfd, signalled when a write ends */

    struct ks_shares *shares; /* may be NULL; the worker closes it, after the sink */
    pthread_t thread;
    sem_t work;
    struct ks_batch *batch;

    /* While it is set, the sink and the batch are the thread's. Then the result can be read. */
    atomic_bool busy;
    enum ks_status status;
    struct ks_error error;
    int64_t millis; /* that it took */
};

/* The first three members are set. */
void ks_writer_start(struct ks_writer *writer, const struct ks_run *run);

/* From any thread, if its kind can: asks for the call in hand to fail, on all its connections. */
void ks_writer_cancel(struct ks_writer *writer);

/* For a call of its sink, on any thread: a wait that has yet to begin, and can cancel the call. */
struct ks_wait ks_writer_cancellable(struct ks_writer *writer);

/* Neither may be called while it is busy. */
void ks_writer_submit(struct ks_writer *writer, struct ks_batch *batch);
void ks_writer_stop(struct ks_writer *writer);
