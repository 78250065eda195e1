/* A load: one transaction, whose single statement takes the rows of many batches. It is all one
 * operation, so what its first batch has put in the arena lasts until the commit. */
#include "runtime/sql/session.h"

enum {
    FAR = 4 /* milliseconds of a round trip */
};

/* What the server does when the statement ends would pile up until then. */
bool ks_sql_can_load(struct ks_sink *sink, const struct ks_target *target)
{
    if (!sink->driver->can_load || sink->round_trip < FAR || target->write->op != KS_INSERT)
        return false;
    const struct ks_sql_traits *traits = ks_sql_traits(target->live);
    struct ks_arena arena = {0};
    struct ks_sql_kind *kind =
        ks_sql_kind(&arena, sink->dialect, target->write, target->live, NULL, NULL);
    bool can = !traits->watched && !traits->refers && !kind->singly && sink->driver->can_load(kind);
    ks_arena_free(&arena);
    return can;
}

/* The offsets are compared and locked where they stand, so that their next owner can find this
 * transaction and end it. The commit waits for the disk, as it may be the backlog's last. */
static void begin(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    const struct ks_target *target = batch->rows.items->target;
    ks_sql_start(sink, error);
    sink->discreet = batch->discreet;
    sink->is_loading = true;
    batch->followed = false;
    ks_each(advance, &batch->advances)
        advance->to = advance->from;
    sink->driver->begin(sink, batch);
    sink->dialect->store->advance(sink, batch);
    sink->driver->guard(sink, target->live);
    sink->driver->start_load(
        sink, ks_sql_kind(&sink->arena, sink->dialect, target->write, target->live, NULL, NULL));
}

enum ks_status ks_sql_load(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    if (sink->is_loading) {
        sink->error = error;
        ks_sql_watch(sink);
    } else {
        begin(sink, batch, error);
    }

    if (batch->rows.count) {
        const struct ks_batch_row *last = &batch->rows.items[batch->rows.count - 1];
        sink->driver->load(sink, batch->bytes, last->start + last->size);
        if (!sink->status) {
            ks_wait_end(&sink->watch.wait);
            return KS_OK;
        }
    } else {
        sink->driver->end_load(sink);
        sink->dialect->store->advance(sink, batch);
    }
    sink->is_loading = false;
    enum ks_status status = ks_sql_end(sink);
    bool needs_closer_look = status == KS_REFUSED || (status == KS_FAULT && !batch->rows.count);
    return needs_closer_look ? KS_STALE : status;
}
