/* One batch, one transaction: offsets first, then the rows, then the dead letters.
 *
 * Rows are sent a window at a time. A window that fails is halved until one record fails by itself:
 * a driver's status array does not say which row was at fault. Without savepoints, each failure
 * takes the whole transaction with it, and what had been written is written again. */
#include "runtime/targets/odbc/odbc.h"
#include "runtime/targets/odbc/rows.h"

enum {
    WINDOW = 1000
};

struct range {
    size_t start, end;
};

struct writer {
    struct ks_sink *sink;
    struct ks_odbc_link *link;
    struct ks_batch *batch;
    struct ks_odbc_sender sender;

    KS_LIST(struct range) written;
    size_t done;    /* rows that are written or refused */
    size_t failing; /* something fails before this row, if it is past `done` */
    bool stopped;   /* at a bad record */
};

/* Whole records, and at least one. */
static size_t window_end(const struct writer *w)
{
    const struct ks_batch_row *rows = w->batch->rows.items;
    size_t end = w->done + (w->failing > w->done ? (w->failing - w->done) / 2 : WINDOW);
    if (end >= w->batch->rows.count)
        return w->batch->rows.count;
    while (end > w->done && rows[end - 1].record == rows[end].record)
        end--;
    return end > w->done ? end : ks_batch_record_end(w->batch, w->done);
}

static void guard_tables(const struct writer *w)
{
    struct ks_map seen = {0};
    ks_each(row, &w->batch->rows) {
        const struct ks_live_table *live = row->target->live;
        uintptr_t address = (uintptr_t)live;
        if (ks_map_get(&seen, &address, sizeof address))
            continue;
        ks_map_put(&seen, &w->link->arena, &address, sizeof address, live);
        ks_odbc_guard(w->link, live);
    }
}

static void begin(struct writer *w)
{
    ks_odbc_advance(w->sink, w->batch);
    guard_tables(w);
    /* A constraint that waited for the commit could not say which record broke it. */
    if (w->link->dialect.savepoints)
        ks_odbc_do(w->link, "SET CONSTRAINTS ALL IMMEDIATE");
}

static void undo_window(struct writer *w)
{
    struct ks_odbc_link *link = w->link;
    link->status = KS_OK;
    if (link->dialect.savepoints) {
        ks_odbc_do(link, "ROLLBACK TO SAVEPOINT kspec");
        return;
    }
    ks_odbc_roll_back(link);
    begin(w);
    ks_each(range, &w->written)
        ks_odbc_send(&w->sender, range->start, range->end);
    if (link->status == KS_REFUSED) /* someone else has changed the table's rows meanwhile */
        link->status = KS_OUTAGE;
}

static void note_written(struct writer *w, size_t end)
{
    struct range *last = w->written.count ? &w->written.items[w->written.count - 1] : NULL;
    if (last && last->end == w->done && end - last->start <= WINDOW)
        last->end = end;
    else
        ks_push(&w->link->arena, &w->written, {w->done, end});
    w->done = end;
}

static void try_window(struct writer *w)
{
    struct ks_odbc_link *link = w->link;
    size_t end = window_end(w);
    if (link->dialect.savepoints)
        ks_odbc_do(link, "SAVEPOINT kspec");
    size_t unmatched = ks_odbc_send(&w->sender, w->done, end);
    if (!link->status) {
        note_written(w, end);
        w->batch->unmatched += unmatched;
    }
    if (link->status != KS_REFUSED)
        return;

    w->failing = end;
    if (end == ks_batch_record_end(w->batch, w->done)) {
        w->stopped =
            !w->batch->refused(w->batch, w->batch->rows.items[w->done].record, link->error->text);
        if (w->stopped)
            return;
        w->done = end;
    }
    undo_window(w);
}

enum ks_status ks_odbc_write(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    struct ks_odbc_link *link = &sink->link;
    struct writer w = {
        .sink = sink, .link = link, .batch = batch, .sender = {.link = link, .batch = batch}};
    ks_odbc_start(link, error);
    ks_odbc_prepare_letters(sink);
    batch->unmatched = 0;

    begin(&w);
    while (w.done < batch->rows.count && !link->status)
        try_window(&w);
    /* Only a write keeps DDL away, and a column retyped just before it would round in silence. */
    guard_tables(&w);
    if (!link->status)
        link->status = batch->settle(batch, error);
    ks_odbc_delete_replayed(sink, batch);
    ks_odbc_write_letters(sink, batch);
    /* What the offsets' table or the commit refuses is no one record's fault. */
    enum ks_status status = ks_odbc_end(link);
    return status == KS_REFUSED && !w.stopped ? KS_FAULT : status;
}
