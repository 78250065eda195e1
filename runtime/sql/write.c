/* One batch, one transaction: offsets first, then the rows, then the dead letters.
 *
 * Rows are tried a window at a time, under a savepoint. While nothing is refused the window is the
 * whole batch. A window that fails is narrowed until one record fails by itself, so the verdict on
 * a record never depends on its company. Without savepoints each failure takes the transaction with
 * it, and what had been written is written again.
 *
 * Three things shorten the search, where the driver can do them. It may name the row that the
 * server blames. Once a CHECK has refused one row, a precheck may ask which others break it, so
 * that all the rest can be written together. And a window may be screened for the records that a
 * key would refuse (see screen.h), which are then never sent.
 *
 * A refused record with items is halved in the same way, so that its message can name the item. */
#include <string.h>

#include "runtime/sql/key_change.h"
#include "runtime/sql/partial.h"
#include "runtime/sql/transaction.h"

/* Each window costs round trips, and one that fails wastes its rows. */
enum {
    WINDOWS_PER_GAP = 4,
    LONGEST_GAP = 4096,
    FEWEST_SCREENED = 16
};

/* Numbers are those of the batch's rows. */
struct writer {
    struct ks_sink *sink;
    struct ks_batch *batch;
    struct ks_sql_schedule schedule;
    struct ks_arena narrowed; /* for partial.c */
    struct ks_sql_cascades cascades;
    bool changes_keys;
    struct ks_sql_refusal held; /* of such a change, in the last window */

    size_t done;    /* rows that are written or refused */
    size_t failing; /* the end of the last window that failed */
    size_t retried; /* the end of the last record that got a second try */

    const struct ks_sql_row *suspect; /* the row of that window that the server blamed, or NULL */
    const char *verdict;              /* on the suspect, when it need not be tried alone */

    bool can_screen;
    bool has_screened; /* some window */

    bool prechecked; /* there has been a precheck, */
    bool predicted;  /* and nothing has failed that it did not predict */
    bool has_begun;  /* a transaction */
    bool stopped;    /* the batch has chosen not to go on */
};

static void execute(struct writer *w, const char *sql)
{
    w->sink->driver->execute(w->sink, sql);
}

static void guard_tables(struct writer *w)
{
    ks_each(table, &w->schedule.tables)
        w->sink->driver->guard(w->sink, *table);
}

static void begin(struct writer *w)
{
    struct ks_sink *sink = w->sink;
    ks_sql_begin_batch(sink, w->batch, w->has_begun);
    w->has_begun = true;
    ks_sql_check_cascades(sink, &w->cascades, &w->schedule);
    if (w->batch->advances.count)
        sink->dialect->store->advance(sink, w->batch);
    if (!w->batch->rows.count)
        return;
    if (!w->batch->is_share) /* another share may have the turn, and be waiting for this one */
        ks_sql_take_turn(sink, &w->schedule);
    guard_tables(w);
    /* A constraint that waited for the commit could not say which record broke it. */
    if (sink->dialect->deferrable && !w->batch->defers)
        execute(w, "SET CONSTRAINTS ALL IMMEDIATE");
    if (sink->dialect->savepoints)
        execute(w, "SAVEPOINT kspec");
}

static void send_step(struct writer *w, const struct ks_sql_step *step)
{
    const struct ks_sql_kind *kind = step->kind;
    if (kind->write->partial && !kind->takes_any_cells && !step->only_validates)
        ks_sql_send_by_columns(w->sink, step, &w->narrowed);
    else
        w->sink->driver->send(w->sink, step);
}

static bool send_steps(struct writer *w, size_t start, size_t end)
{
    if (start < end && !w->sink->status) {
        const struct ks_sql_steps *steps = ks_sql_steps(&w->schedule, start, end);
        ks_each(step, steps)
            if (!w->sink->status)
                send_step(w, step);
    }
    return ks_sql_wait(w->sink);
}

/* Returns whether the row has still to be sent, as a delete. */
static bool change_key(struct writer *w, size_t index)
{
    const struct ks_sql_row *row = &w->schedule.rows[index];
    if (ks_sql_change_key(w->sink, &w->schedule, index))
        return false;
    const char *why = ks_sql_key_is_held(w->sink, &w->cascades, row);
    if (why)
        ks_sql_fail(w->sink, KS_REFUSED, "%s", why);
    if (w->sink->status == KS_REFUSED)
        w->held = (struct ks_sql_refusal){ks_strdup(&w->sink->arena, w->sink->error->text), row,
                                          .by_foreign_key = why != NULL};
    return true;
}

/* Returns whether the server has taken them all. No row passes a change of a parent's key, which
 * may cascade to any. */
static bool send_rows(struct writer *w, size_t start, size_t end)
{
    w->held.why = NULL;
    for (size_t row = start; w->changes_keys; row++) {
        row = ks_sql_next_key_change(&w->schedule, row, end);
        if (row == end)
            break;
        if (!send_steps(w, start, row))
            return false;
        start = change_key(w, row) ? row : row + 1;
    }
    return send_steps(w, start, end);
}

static struct ks_sql_refusal blame(const struct writer *w)
{
    return w->held.why ? w->held : w->sink->driver->blame(w->sink);
}

/* Later failures go back only this far. */
static void save_progress(struct writer *w)
{
    if (!w->sink->dialect->savepoints)
        return;
    if (w->sink->dialect->stacks_savepoints)
        execute(w, "RELEASE SAVEPOINT kspec");
    execute(w, "SAVEPOINT kspec");
}

/* A new transaction, with the rows that are done. */
static void begin_again(struct writer *w)
{
    struct ks_sink *sink = w->sink;
    sink->driver->roll_back(sink);
    begin(w);
    sink->is_undone = false;
    if (w->done && send_rows(w, 0, w->done))
        save_progress(w);
    if (sink->status == KS_REFUSED) /* someone else has changed the table's rows meanwhile */
        sink->status = KS_OUTAGE;
}

/* Leaves the transaction with the rows that are done, and no others. */
static void undo_window(struct writer *w)
{
    if (w->sink->dialect->savepoints && !w->sink->is_undone)
        execute(w, "ROLLBACK TO SAVEPOINT kspec");
    else if (!w->sink->status)
        begin_again(w);
}

static size_t record_start(const struct writer *w, size_t row)
{
    const struct ks_batch_row *rows = w->batch->rows.items;
    while (row > w->done && row < w->batch->rows.count && rows[row - 1].record == rows[row].record)
        row--;
    return row;
}

static size_t suspect_number(const struct writer *w)
{
    return (size_t)(w->suspect - w->schedule.rows);
}

/* Whole records, and at least one. */
static size_t window_end(const struct writer *w)
{
    size_t clean = w->sink->clean_rows, gap = w->sink->refusal_gap;
    size_t size = (clean > gap ? clean : gap) / WINDOWS_PER_GAP;
    if (w->predicted)
        size = SIZE_MAX;
    else if (w->suspect && suspect_number(w) >= w->done)
        size = suspect_number(w) - w->done;
    else if (w->failing > w->done)
        size = (w->failing - w->done) / 2;
    size_t left = w->batch->rows.count - w->done;
    size_t end = record_start(w, w->done + (size < left ? size : left));
    return end > w->done ? end : ks_batch_record_end(w->batch, w->done);
}

static void note_failure(struct ks_sink *sink)
{
    size_t gap = sink->clean_rows < LONGEST_GAP ? sink->clean_rows : LONGEST_GAP;
    sink->refusal_gap = (sink->refusal_gap + gap) / 2;
    sink->clean_rows = 0;
}

/* Returns whether the batch may go on without the next record. */
static bool tell_batch(const struct writer *w, const char *why)
{
    for (size_t row = w->done, end = ks_batch_record_end(w->batch, row); row < end; row++)
        if (w->schedule.rows[row].is_culprit || end == w->done + 1)
            return ks_batch_refuse_row(w->batch, row, why);
    return w->batch->refused(w->batch, w->batch->rows.items[w->done].record, why);
}

/* Goes past the next record, whose first row has its refusal, if the batch may go on without it. */
static void report(struct writer *w)
{
    const struct ks_sql_row *first = &w->schedule.rows[w->done];
    w->batch->breaks_reference = first->by_foreign_key;
    w->stopped = !tell_batch(w, first->refusal);
    w->sink->status = w->stopped ? KS_REFUSED : KS_OK;
    if (first->is_screened)
        w->sink->rows_to_screen = KS_SQL_SCREENED_AFTER_REFUSAL;
    else
        note_failure(w->sink);
    for (size_t end = ks_batch_record_end(w->batch, w->done); w->done < end; w->done++)
        w->schedule.rows[w->done].refusal = first->refusal;
}

static void end_search(struct writer *w)
{
    w->failing = w->done;
    w->suspect = NULL;
    w->verdict = NULL;
}

static void refuse_record(struct writer *w, const char *why, bool by_foreign_key)
{
    w->schedule.rows[w->done].refusal = why;
    w->schedule.rows[w->done].by_foreign_key = by_foreign_key;
    report(w);
    end_search(w);
}

static void accept_window(struct writer *w, size_t end)
{
    struct ks_sink *sink = w->sink;
    size_t count = end - w->done;
    w->batch->unmatched += ks_sql_unmatched(&w->schedule, w->done, end);
    sink->rows_to_screen -= count < sink->rows_to_screen ? count : sink->rows_to_screen;
    if (!w->prechecked && !w->has_screened) { /* then no row of the window has a refusal */
        sink->clean_rows += count;
        w->done = end;
    }
    while (w->done < end && !w->stopped) {
        if (w->schedule.rows[w->done].refusal) {
            report(w);
        } else {
            sink->clean_rows++;
            w->done++;
        }
    }
    /* Rows that failed together have all passed apart, and the next may be no different. */
    if (end == w->failing)
        note_failure(sink);
    if (end < w->batch->rows.count)
        save_progress(w);
}

/* Whatever has gone wrong out of order, the rows will meet again when their time comes. */
static void undo_trial(struct writer *w)
{
    if (w->sink->status == KS_REFUSED || w->sink->status == KS_FAULT)
        w->sink->status = KS_OK;
    undo_window(w);
}

/* Why that check refuses the row, or NULL. */
static const char *try_alone(struct writer *w, size_t row, const char *check)
{
    struct ks_sql_refusal refusal = {0};
    if (!send_rows(w, row, row + 1) && w->sink->status == KS_REFUSED)
        refusal = blame(w);
    undo_trial(w);
    return refusal.check && strcmp(refusal.check, check) == 0 ? refusal.why : NULL;
}

/* Sets the `refusal` of the rows that break the check. Each is still tried alone, so that the
 * verdict is the server's. */
static void precheck(struct writer *w, const char *check)
{
    struct ks_sink *sink = w->sink;
    struct ks_sql_step rest = {w->schedule.rows->kind, .count = w->batch->rows.count - w->done};
    w->prechecked = true;
    if (w->schedule.kinds.count > 1 || rest.count < 2)
        return;
    rest.rows = ks_new_array(&sink->arena, struct ks_sql_row *, rest.count);
    for (size_t i = 0; i < rest.count; i++)
        rest.rows[i] = &w->schedule.rows[w->done + i];
    if (!sink->driver->precheck(sink, check, &rest))
        return;
    KS_LIST(size_t) doubtful = {0};
    while (ks_sql_fetch(sink))
        ks_push(&sink->arena, &doubtful, w->done + (size_t)ks_sql_next_number(sink).i);
    undo_trial(w);

    ks_each(row, &doubtful) {
        if (sink->status || record_start(w, *row) < *row ||
            ks_batch_record_end(w->batch, *row) > *row + 1)
            continue;
        w->schedule.rows[*row].refusal = try_alone(w, *row, check);
        w->predicted |= w->schedule.rows[*row].refusal != NULL;
    }
    if (w->predicted)
        end_search(w);
}

/* Two sessions can both look a new key up, and both insert it. The second waits for the first to
 * commit and is then refused, through no fault of its record: on another try it finds the key.
 * The same goes for two that delete a parent's children, and insert others. */
static bool may_have_lost_race(const struct writer *w, size_t end)
{
    for (size_t row = w->done; row < end && w->retried != end; row++) {
        const struct ks_sql_kind *kind = w->schedule.rows[row].kind;
        if (kind->method == KS_SQL_INSERT_ABSENT || kind->method == KS_SQL_UPDATE_OR_INSERT ||
            kind->write->clears)
            return true;
    }
    return false;
}

static bool is_screened(const struct writer *w, size_t end)
{
    return w->can_screen && w->sink->rows_to_screen && end - w->done >= FEWEST_SCREENED;
}

/* Returns whether the server has taken all the rows that were not screened out. */
static bool try_window(struct writer *w, size_t end)
{
    if (is_screened(w, end)) {
        w->has_screened = true;
        w->can_screen = ks_sql_screen(w->sink, &w->schedule, w->batch, w->done, end);
        if (!w->can_screen)
            undo_trial(w);
    }
    if (send_rows(w, w->done, end))
        return true;
    for (size_t i = w->done; i < end && w->has_screened; i++) {
        struct ks_sql_row *row = &w->schedule.rows[i];
        if (row->is_screened)
            *row = (struct ks_sql_row){row->kind, row->bytes, .size = row->size};
    }
    return false;
}

/* Returns whether the same window is worth another try, now that it will be screened. */
static bool start_screening(struct writer *w, size_t end)
{
    bool was_screened = is_screened(w, end);
    w->sink->rows_to_screen = KS_SQL_SCREENED_AFTER_REFUSAL;
    return !was_screened && is_screened(w, end);
}

static bool has_items(const struct writer *w, size_t end)
{
    for (size_t row = w->done; row < end; row++)
        if (w->batch->rows.items[row].item)
            return true;
    return false;
}

/* The next record has been refused, and undone. Finds the first of its rows that the server will
 * not take after those before it, and returns why. */
static const char *find_culprit(struct writer *w, size_t end, const char *why)
{
    struct ks_sink *sink = w->sink;
    for (size_t taken = w->done; end - taken > 1 && !sink->status; undo_trial(w)) {
        size_t middle = taken + (end - taken) / 2;
        if (send_rows(w, w->done, middle)) {
            taken = middle;
            continue;
        }
        const char *reason = sink->status == KS_REFUSED ? sink->driver->blame(sink).why : NULL;
        if (!reason) {
            undo_trial(w);
            return why;
        }
        end = middle;
        why = reason;
    }
    w->schedule.rows[end - 1].is_culprit = !sink->status;
    return why;
}

/* The window is one record. Without savepoints, each trial would write the whole batch again. */
static void refuse_alone(struct writer *w, size_t end, struct ks_sql_refusal refusal)
{
    if (refusal.row && refusal.is_certain) {
        w->schedule.rows[suspect_number(w)].is_culprit = true;
    } else if (end - w->done > 1 && has_items(w, end) && w->sink->dialect->savepoints) {
        undo_window(w);
        refusal.why = find_culprit(w, end, refusal.why);
    }
    if (!w->sink->status)
        refuse_record(w, refusal.why, refusal.by_foreign_key);
}

static void refuse_suspect(struct writer *w)
{
    w->schedule.rows[suspect_number(w)].is_culprit = true;
    refuse_record(w, w->verdict, false);
}

static void reject_window(struct writer *w, size_t end)
{
    struct ks_sink *sink = w->sink;
    struct ks_sql_refusal refusal = blame(w);
    sink->turns.are_needed = true; /* windows lock their rows in no common order */
    if ((refusal.by_foreign_key || refusal.is_duplicate) && start_screening(w, end)) {
        undo_trial(w);
        return;
    }
    bool is_alone = end == ks_batch_record_end(w->batch, w->done);
    bool has_verdict = is_alone || (refusal.row && refusal.is_certain);
    sink->status = has_verdict && !refusal.why ? KS_FAULT : KS_OK;
    w->predicted = false;
    w->failing = end;
    w->suspect = refusal.row;
    w->verdict = has_verdict && !is_alone ? refusal.why : NULL;
    if (is_alone && refusal.is_duplicate && may_have_lost_race(w, end))
        w->retried = end;
    else if (is_alone && refusal.why)
        refuse_alone(w, end, refusal);
    undo_window(w);
    if (refusal.check && !w->prechecked && !sink->status)
        precheck(w, refusal.check);
}

static void write_rows(struct writer *w)
{
    while (w->done < w->batch->rows.count && !w->sink->status) {
        size_t end = window_end(w);
        if (w->verdict && record_start(w, suspect_number(w)) == w->done)
            refuse_suspect(w);
        else if (try_window(w, end))
            accept_window(w, end);
        else if (w->sink->status == KS_REFUSED)
            reject_window(w, end);
        if (ks_sql_gave_way(w->sink)) {
            w->sink->status = KS_OK;
            begin_again(w);
        }
    }
    ks_sql_end_impatience(w->sink);
}

enum ks_status ks_sql_write(struct ks_sink *sink, struct ks_batch *batch, struct ks_error *error)
{
    const struct ks_sql_dialect *dialect = sink->dialect;
    ks_sql_start_batch(sink, batch, error);
    sink->discreet = batch->discreet;
    batch->unmatched = 0;
    /* The table is made ready outside the transaction that writes to it. */
    if (sink->letters_table && !sink->has_letters)
        sink->has_letters =
            ks_sql_own_table(sink, sink->letters_table,
                             dialect->store->create_letters(&sink->arena, dialect, sink->own_schema,
                                                            sink->letters_table));

    struct writer w = {sink, batch, .schedule = ks_sql_schedule(&sink->arena, dialect, batch)};
    w.changes_keys = ks_sql_next_key_change(&w.schedule, 0, batch->rows.count) < batch->rows.count;
    w.can_screen = !w.changes_keys && ks_sql_can_screen(sink, &w.schedule);
    begin(&w);
    write_rows(&w);
    /* Only a write keeps DDL away, and a column retyped just before it would round in silence. */
    if (!sink->driver->guard_locks)
        guard_tables(&w);
    if (ks_sql_wait(sink)) {
        sink->status = batch->settle(batch, error);
        w.stopped = sink->status != KS_OK;
    }
    if (batch->replayed.count && !sink->status)
        dialect->store->delete_replayed(sink, batch);
    if (batch->dead_letters.count && !sink->status)
        dialect->store->write_letters(sink, batch);
    ks_sql_close_batch(sink, batch);
    batch->is_unwritten = sink->status != KS_OK;
    /* What the offsets' table or the commit refuses is no one record's fault. */
    enum ks_status status = ks_sql_end(sink);
    ks_arena_free(&w.narrowed);
    ks_arena_free(&sink->arena); /* it is of the batch's size, and the next may be long in coming */
    return status == KS_REFUSED && !w.stopped ? KS_FAULT : status;
}
