#include "runtime/sql/transaction.h"

void ks_sql_start_batch(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    bool is_undone = batch->continues && !sink->is_open;
    sink->is_open &= !batch->continues;
    sink->defers = batch->defers;
    ks_sql_start(sink, error);
    if (is_undone)
        ks_sql_fail(sink, KS_FENCED, "a transaction that was left open has been rolled back");
}

void ks_sql_begin_batch(struct ks_sink *sink, const struct ks_batch *batch, bool again)
{
    if (batch->continues && again)
        ks_sql_fail(sink, sink->dialect->savepoints && !sink->is_undone ? KS_FENCED : KS_FAULT,
                    "a refusal has undone a transaction that is larger than a batch");
    if (batch->continues)
        return;
    if (sink->driver->begin)
        sink->driver->begin(sink, batch);
    if (batch->defers && sink->dialect->deferrable)
        sink->driver->execute(sink, "SET CONSTRAINTS ALL DEFERRED");
}

/* A commit that fails would take the rows with it, though a later batch may bring what
 * they lack. */
static void check_deferred(struct ks_sink *sink, struct ks_batch *batch)
{
    if (!ks_sql_wait(sink))
        return;
    sink->driver->execute(sink, "SAVEPOINT kspec_deferred");
    if (sink->driver->check_deferred)
        sink->driver->check_deferred(sink);
    else
        sink->driver->execute(sink, "SET CONSTRAINTS ALL IMMEDIATE");
    if (ks_sql_wait(sink) || (sink->status != KS_REFUSED && sink->status != KS_FAULT))
        return;
    batch->unmet = sink->error->text; /* the arena goes with the write */
    batch->stays_open = true;
    sink->status = KS_OK;
    sink->driver->execute(sink, "ROLLBACK TO SAVEPOINT kspec_deferred");
}

void ks_sql_close_batch(struct ks_sink *sink, struct ks_batch *batch)
{
    const struct ks_sql_dialect *dialect = sink->dialect;
    bool can_defer = dialect->deferrable || sink->driver->check_deferred;
    if (batch->defers && can_defer && !batch->stays_open)
        check_deferred(sink, batch);
    if (!batch->stays_open)
        return;
    if (dialect->stacks_savepoints && batch->rows.count)
        sink->driver->execute(sink, "RELEASE SAVEPOINT kspec");
    else if (dialect->stacks_savepoints && batch->unmet)
        sink->driver->execute(sink, "RELEASE SAVEPOINT kspec_deferred");
    sink->is_open = ks_sql_wait(sink);
}
