/* One batch, one transaction: offsets first, then the rows, then the dead letters.
 *
 * Rows are tried a window at a time, under a savepoint. While nothing is refused the window is the
 * whole batch. A window that fails is narrowed until one record fails by itself, so the verdict on
 * a record never depends on its company. */
#include "runtime/targets/postgres/describe.h"
#include "runtime/targets/postgres/forecast.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/step.h"

/* Each window costs round trips, and one that fails wastes its rows. */
enum {
    WINDOWS_PER_GAP = 4,
    LONGEST_GAP = 4096
};

struct writer {
    struct ks_pg_link *link;
    struct ks_pg_pace *pace;
    struct ks_batch *batch;
    struct ks_pg_schedule schedule;

    size_t done;         /* rows that are written or refused */
    size_t failing;      /* the end of the last window that failed */
    bool hinted;         /* the server pointed at one of its rows, */
    size_t suspect;      /* this one */
    const char *verdict; /* on the suspect, when it need not be tried alone */

    bool forecast; /* there has been one, */
    bool foreseen; /* and nothing has failed that it did not foresee */
};

static size_t record_start(const struct writer *w, size_t row)
{
    const struct ks_batch_row *rows = w->batch->rows.items;
    while (row > w->done && row < w->batch->rows.count && rows[row - 1].record == rows[row].record)
        row--;
    return row;
}

/* Whole records, and at least one. */
static size_t window_end(struct writer *w)
{
    const struct ks_pg_pace *pace = w->pace;
    size_t size = pace->clean > pace->gap ? pace->clean : pace->gap;
    size /= WINDOWS_PER_GAP;
    if (w->foreseen)
        size = SIZE_MAX;
    else if (w->hinted && w->suspect >= w->done)
        size = w->suspect - w->done;
    else if (w->failing > w->done)
        size = (w->failing - w->done) / 2;
    size_t left = w->batch->rows.count - w->done;
    size_t end = record_start(w, w->done + (size < left ? size : left));
    return end > w->done ? end : ks_batch_record_end(w->batch, w->done);
}

static void note_failure(struct ks_pg_pace *pace)
{
    pace->gap = (pace->gap + (pace->clean < LONGEST_GAP ? pace->clean : LONGEST_GAP)) / 2;
    pace->clean = 0;
}

/* Returns whether the batch may go on without that record. */
static bool report(struct writer *w, size_t row, const char *cause)
{
    bool tolerated = w->batch->refused(w->batch, w->batch->rows.items[row].record, cause);
    w->link->status = tolerated ? KS_OK : KS_REFUSED;
    note_failure(w->pace);
    return tolerated;
}

/* `cause` is NULL when the record is not to blame. */
static void refuse_record(struct writer *w, size_t end, const char *cause)
{
    if (!cause || !report(w, w->done, cause))
        return;
    w->done = w->failing = end;
    w->hinted = false;
    w->verdict = NULL;
}

static void narrow_window(struct writer *w, size_t end)
{
    const struct ks_pg_row *suspect = ks_pg_suspect(w->link);
    w->hinted = suspect;
    w->suspect = suspect ? (size_t)(suspect - w->schedule.rows) : 0;
    w->failing = end;
    w->verdict = suspect && ks_pg_suspect_is_certain(w->link) ? ks_pg_refusal(w->link) : NULL;
    if (w->link->status == KS_REFUSED)
        w->link->status = KS_OK;
}

static void accept_window(struct writer *w, size_t end)
{
    w->batch->unmatched += ks_pg_unmatched(&w->schedule);
    if (!w->forecast) { /* then no row has a refusal */
        w->pace->clean += end - w->done;
        w->done = end;
    }
    for (; w->done < end; w->done++) {
        const char *refusal = w->schedule.rows[w->done].refusal;
        if (!refusal)
            w->pace->clean++;
        else if (!report(w, w->done, refusal))
            return;
    }
    /* Rows that failed together have all passed apart, and the next may be no different. */
    if (end == w->failing)
        note_failure(w->pace);
    if (end < w->batch->rows.count) {
        ks_pg_do(w->link, "RELEASE rows");
        ks_pg_do(w->link, "SAVEPOINT rows");
    }
}

static void forecast(struct writer *w, const char *check)
{
    w->forecast = true;
    w->foreseen = ks_pg_forecast(w->link, &w->schedule, w->batch, w->done, check);
    if (w->foreseen) {
        w->failing = w->done;
        w->hinted = false;
        w->verdict = NULL;
    }
}

static void reject_window(struct writer *w, size_t end)
{
    struct ks_pg_link *link = w->link;
    const char *check = w->forecast ? NULL : ks_pg_failed_check(link);
    w->foreseen = false;
    if (end == ks_batch_record_end(w->batch, w->done))
        refuse_record(w, end, ks_pg_refusal(link));
    else
        narrow_window(w, end);
    ks_pg_do(link, "ROLLBACK TO rows");
    if (check && !link->status)
        forecast(w, check);
}

static void write_rows(struct writer *w)
{
    struct ks_pg_link *link = w->link;
    ks_pg_do(link, "SAVEPOINT rows");
    while (w->done < w->batch->rows.count && !link->status) {
        if (w->verdict && record_start(w, w->suspect) == w->done) {
            refuse_record(w, ks_batch_record_end(w->batch, w->done), w->verdict);
            continue;
        }
        size_t end = window_end(w);
        ks_pg_send_rows(link, &w->schedule, w->done, end);
        if (ks_pg_wait(link))
            accept_window(w, end);
        else if (link->status == KS_REFUSED)
            reject_window(w, end);
    }
}

enum ks_status ks_pg_write(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    struct ks_pg_link *link = &sink->link;
    ks_pg_start(link, error);
    link->discreet = batch->discreet;
    ks_pg_prepare_letters(sink);
    batch->unmatched = 0;
    struct writer w = {
        .link = link,
        .pace = &sink->pace,
        .batch = batch,
        .schedule = ks_pg_schedule(&link->arena, batch),
    };

    ks_pg_begin(link);
    ks_pg_advance(sink, batch);
    if (batch->followed && batch->advances.count)
        ks_pg_do(link, "SET LOCAL synchronous_commit = off");
    if (batch->rows.count) {
        ks_each(table, &w.schedule.tables)
            ks_pg_guard(link, *table);
        /* A constraint that waited for the commit could not say which record broke it. */
        ks_pg_do(link, "SET CONSTRAINTS ALL IMMEDIATE");
        /* Long arrays make a statement look worth compiling, which it never is. */
        ks_pg_do(link, "SET LOCAL jit = off");
        write_rows(&w);
    }
    if (ks_pg_wait(link))
        link->status = batch->settle(batch, error);
    ks_pg_delete_replayed(sink, batch);
    ks_pg_write_letters(sink, batch);
    ks_pg_commit(link);
    return ks_pg_end(link);
}
