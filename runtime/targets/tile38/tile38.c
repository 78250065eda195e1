/* The Tile38 sink: a batch is one pipeline of commands, in order. There is no transaction, so it is
 * at least once. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/buffer.h"
#include "runtime/base/libraries.h"
#include "runtime/base/try.h"
#include "runtime/sink/sink.h"
#include "runtime/targets/tile38/link.h"
#include "runtime/targets/tile38/resp.h"

/* Two windows are in flight, so the server is never idle. Were all of a batch sent at once, the
 * unread replies could fill the socket, and each side would wait for the other. */
enum {
    WINDOW = 4096
};

struct ks_sink {
    const struct ks_setting *settings;
    struct ks_tile38_link link;
    struct ks_buffer window;
    bool in_step; /* no reply is outstanding */
};

static struct ks_sink *open_sink(const struct ks_setting *settings, const char *group)
{
    (void)group;
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){.settings = settings};
    return sink;
}

static void close_sink(struct ks_sink *sink)
{
    ks_tile38_disconnect(&sink->link);
    ks_buffer_free(&sink->window);
    free(sink);
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    KS_TRY(ks_tile38_connect(&sink->link, sink->settings, error));
    sink->in_step = true;
    return KS_OK;
}

/* Returns the row after the window. */
static size_t send_window(struct ks_sink *sink, const struct ks_batch *batch, size_t first)
{
    size_t end = first + WINDOW < batch->rows.count ? first + WINDOW : batch->rows.count;
    struct ks_buffer *window = &sink->window;
    window->at = window->start;
    for (const struct ks_batch_row *row = batch->rows.items + first; row < batch->rows.items + end;
         row++)
        ks_resp_put_command(window, batch->bytes + row->start, row->size);
    redisContext *context = sink->link.context;
    redisAppendFormattedCommand(context, (const char *)window->start, ks_buffer_size(window));
    for (int done = 0; !done && redisBufferWrite(context, &done) == REDIS_OK;)
        continue; /* a failure stays in the context, where the next reply meets it */
    return end;
}

static enum ks_status write_batch(struct ks_sink *sink, struct ks_batch *batch,
                                  struct ks_error *error)
{
    if (!sink->in_step)
        KS_TRY(connect_sink(sink, error));
    sink->in_step = false;
    for (size_t answered = 0, sent = 0; answered < batch->rows.count; answered++) {
        while (sent < batch->rows.count && sent - answered <= WINDOW)
            sent = send_window(sink, batch, sent);
        enum ks_status status = ks_tile38_receive(&sink->link, error);
        if (status != KS_REFUSED ||
            !batch->refused(batch, batch->rows.items[answered].record, error->text))
            KS_TRY(status);
    }
    sink->in_step = true;
    return batch->settle(batch, error);
}

static void print_libraries(void)
{
    char version[24];
    snprintf(version, sizeof version, "%d.%d.%d", HIREDIS_MAJOR, HIREDIS_MINOR, HIREDIS_PATCH);
    ks_print_library("hiredis", version);
}

const struct ks_sink_kind ks_tile38_sink = {
    .name = "tile38",
    .print_libraries = print_libraries,
    .capabilities = {.noun = "key", .replaces_rows = true},
    .open = open_sink,
    .close = close_sink,
    .connect = connect_sink,
    .write = write_batch,
    .print_row = ks_resp_print_row,
    .row_key = ks_resp_row_key,
};
