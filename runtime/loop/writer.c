#include "runtime/loop/writer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"

void ks_thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    int code = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code) {
        ks_log(KS_ERROR, "cannot start a thread: %s", strerror(code));
        abort();
    }
    pthread_setname_np(*thread, name);
}

static void *write_batches(void *argument)
{
    struct ks_writer *writer = argument;
    while (TEMP_FAILURE_RETRY(sem_wait(&writer->work)) == 0 && writer->batch) {
        int64_t start = ks_now_millis();
        writer->status = writer->kind->write(writer->sink, writer->batch, &writer->error);
        writer->millis = ks_now_millis() - start;
        writer->busy = false;
        eventfd_write(writer->wake, 1);
    }
    return NULL;
}

void ks_writer_start(struct ks_writer *writer)
{
    sem_init(&writer->work, 0, 0);
    ks_thread_start(&writer->thread, "kspec-writer", write_batches, writer);
}

void ks_writer_submit(struct ks_writer *writer, struct ks_batch *batch)
{
    writer->batch = batch;
    writer->busy = true;
    sem_post(&writer->work);
}

void ks_writer_stop(struct ks_writer *writer)
{
    ks_writer_submit(writer, NULL);
    pthread_join(writer->thread, NULL);
    sem_destroy(&writer->work);
}
