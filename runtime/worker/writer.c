#include "runtime/worker/writer.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/thread.h"

void ks_writer_cancel(struct ks_writer *writer)
{
    ks_shares_cancel(writer->shares);
    writer->kind->cancel(writer->sink);
}

static void cancel(void *writer)
{
    ks_writer_cancel(writer);
}

struct ks_wait ks_writer_cancellable(struct ks_writer *writer)
{
    return (struct ks_wait){.cancel = writer->kind->cancel ? cancel : NULL, .context = writer};
}

static void *write_batches(void *argument)
{
    struct ks_writer *writer = argument;
    while (TEMP_FAILURE_RETRY(sem_wait(&writer->work)) == 0 && writer->batch) {
        int64_t start = ks_now_millis();
        struct ks_wait wait = ks_writer_cancellable(writer);
        ks_wait_begin(&wait, KS_WAIT_SINK, "the %s sink to write a batch", writer->kind->name);
        if (writer->batch->is_loaded)
            writer->status = writer->kind->load(writer->sink, writer->batch, &writer->error);
        else if (writer->shares)
            writer->status = ks_shares_write(writer->shares, writer->batch, &writer->error);
        else
            writer->status = writer->kind->write(writer->sink, writer->batch, &writer->error);
        ks_wait_end(&wait);
        writer->millis = ks_now_millis() - start;
        writer->busy = false;
        eventfd_write(writer->wake, 1);
    }
    return NULL;
}

void ks_writer_start(struct ks_writer *writer, const struct ks_run *run)
{
    writer->shares = ks_shares_open(run, writer->kind, writer->sink);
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
