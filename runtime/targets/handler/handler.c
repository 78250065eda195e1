/* The C sink: hands each record to the user's functions, and moves on once they have flushed. */
#include <stdlib.h>

#include "runtime/base/try.h"
#include "runtime/run/host.h"
#include "runtime/sink/sink.h"
#include "runtime/targets/handler/shape.h"

/* These two are as templates/handler.h has them. */
enum verdict {
    ACCEPT,
    REJECT,
    RETRY
};

struct context {
    void *state;
    char message[256];
};

struct ks_sink {
    const struct ks_handler *handler;
    const struct ks_shape *shape;
    struct context context;
    struct ks_arena arena, record;
    bool is_open;
    bool is_flushed; /* the next batch is the accepted part of the last, which is flushed */
};

static struct ks_sink *open_sink(const struct ks_setting *settings, const char *group)
{
    (void)settings;
    (void)group;
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){0};
    return sink;
}

static void adopt(struct ks_sink *sink, const struct ks_handler *handler)
{
    sink->handler = handler;
    sink->shape = ks_shape_parse(&sink->arena, handler->shape);
}

static void close_handler(struct ks_sink *sink)
{
    if (sink->is_open)
        sink->handler->close(&sink->context);
    sink->is_open = sink->is_flushed = false;
}

static void close_sink(struct ks_sink *sink)
{
    close_handler(sink);
    ks_arena_free(&sink->arena);
    ks_arena_free(&sink->record);
    free(sink);
}

static enum ks_status judge(struct ks_sink *sink, const char *function, int verdict,
                            enum ks_status if_rejected, struct ks_error *error)
{
    if (verdict == ACCEPT)
        return KS_OK;
    char *message = sink->context.message;
    enum ks_status status = verdict == RETRY    ? KS_OUTAGE
                            : verdict == REJECT ? if_rejected
                                                : KS_FAULT;
    ks_fail(error, status, "the handler's %s: %.*s", function, (int)sizeof sink->context.message,
            *message           ? message
            : verdict == RETRY ? "it asks for a retry"
                               : "it refuses");
    *message = '\0';
    return status;
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    close_handler(sink);
    sink->context = (struct context){0};
    KS_TRY(judge(sink, "kspec_open", sink->handler->open(&sink->context), KS_FAULT, error));
    sink->is_open = true;
    return KS_OK;
}

static enum ks_status hand_over(struct ks_sink *sink, struct ks_batch *batch,
                                struct ks_error *error)
{
    ks_each(row, &batch->rows) {
        ks_arena_reset(&sink->record);
        const void *record = ks_shape_unpack(&sink->record, sink->shape, batch->bytes + row->start);
        enum ks_status status = judge(
            sink, "kspec_write", sink->handler->write(&sink->context, record), KS_REFUSED, error);
        if (status != KS_REFUSED || !batch->refused(batch, row->record, error->text))
            KS_TRY(status);
    }
    return KS_OK;
}

static enum ks_status write_batch(struct ks_sink *sink, struct ks_batch *batch,
                                  struct ks_error *error)
{
    if (batch->rows.count && !sink->is_flushed) {
        enum ks_status status = hand_over(sink, batch, error);
        if (status == KS_OK || status == KS_REFUSED)
            KS_TRY(
                judge(sink, "kspec_flush", sink->handler->flush(&sink->context), KS_FAULT, error));
        sink->is_flushed = status == KS_REFUSED;
        KS_TRY(status);
    }
    sink->is_flushed = false;
    return batch->settle(batch, error);
}

/* The handler is the one table there is, and its struct the type of the one column. */
static enum ks_status describe(struct ks_sink *sink, const char *schema, const char *name,
                               struct ks_arena *arena, const struct ks_live_table **out,
                               struct ks_error *error)
{
    (void)schema;
    (void)error;
    struct ks_live_table *table = ks_new(arena, struct ks_live_table);
    const char *shape = sink->handler->shape;
    table->name = ks_strdup(arena, name);
    ks_push(arena, &table->columns, {.name = "record", .type = shape, .base_type = shape});
    *out = table;
    return KS_OK;
}

const struct ks_sink_kind ks_handler_sink = {
    .name = "c",
    .capabilities = {.noun = "handler", .has_columns = true, .calls_handler = true},
    .open = open_sink,
    .adopt = adopt,
    .close = close_sink,
    .connect = connect_sink,
    .write = write_batch,
    .print_row = ks_shape_print_row,
    .tables = &(const struct ks_table_ops){.longest_name = SIZE_MAX, .describe = describe},
};
