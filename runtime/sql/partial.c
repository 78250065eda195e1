/* To the scheduler, all rows of a partial write are of one kind. Here a step of them is cut into
 * runs of rows that have the same cells, and each run goes to the driver as a step of a narrower
 * write, which has only those. So a driver need know nothing of partial rows, and a new row gets
 * the defaults of the columns that it lacks.
 *
 * Drivers answer in the row itself, so each is narrowed in place, and put back afterwards. */
#include "runtime/sql/partial.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SCRATCH = 1 << 20 /* bytes: every row may need statements of its own */
};

/* Says for each cell whether the row has it. */
static void find_given(const struct ks_sql_row *row, bool *given)
{
    const struct ks_sql_kind *kind = row->kind;
    kind->dialect->split(row->bytes, kind->write->column_count, kind->cells);
    for (int cell = 0; cell < kind->write->column_count; cell++)
        given[cell] = kind->cells[cell].size != KS_SQL_UNCHANGED_CELL;
}

/* The step's rows, with like ones together if their order cannot matter. */
static struct ks_ranked *arrange(const struct ks_sql_step *step)
{
    const struct ks_sql_kind *kind = step->kind;
    struct ks_ranked *entries = ks_resize(NULL, step->count * sizeof *entries);
    bool given[kind->write->column_count];
    for (size_t i = 0; i < step->count; i++) {
        find_given(step->rows[i], given);
        entries[i] = (struct ks_ranked){ks_hash(given, sizeof given), .index = (uint32_t)i};
    }
    if (!kind->singly && !kind->keeps_order && !ks_sql_draws_from_sequence(kind))
        ks_sort_by_rank(entries, step->count);
    return entries;
}

static struct ks_sql_kind *narrow_kind(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                       const bool *given)
{
    struct ks_write *write = ks_copy(arena, kind->write, sizeof *write);
    short *columns = ks_new_array(arena, short, write->column_count + 1);
    int count = 0;
    for (int cell = 0; cell < write->column_count; cell++) {
        if (cell == kind->write->newer_by)
            write->newer_by = count;
        if (given[cell])
            columns[count++] = write->columns[cell];
    }
    columns[count] = -1;
    write->columns = columns;
    write->column_count = count;
    write->partial = KS_NARROWED;

    struct ks_sql_kind *narrow = ks_sql_kind(arena, kind->dialect, write, kind->live, NULL, NULL);
    if (kind->singly && !narrow->one_by_one)
        narrow->singly = kind->singly;
    return narrow;
}

/* The row is in its kind's `cells`. Of a cell that it lacks there is only the size. */
static void narrow_row(struct ks_arena *arena, struct ks_sql_row *row, struct ks_sql_kind *narrow)
{
    const struct ks_sql_cell *cells = row->kind->cells;
    const ks_u8 *from = row->bytes;
    ks_u8 *bytes = ks_take(arena, row->size), *at = bytes;
    for (int cell = 0; cell < row->kind->write->column_count; cell++) {
        if (cells[cell].size != KS_SQL_UNCHANGED_CELL)
            continue;
        at = mempcpy(at, from, (size_t)(cells[cell].bytes - from) - sizeof cells->size);
        from = cells[cell].bytes;
    }
    at = mempcpy(at, from, (size_t)(row->bytes + row->size - from));
    row->kind = narrow;
    row->bytes = bytes;
    row->size = (uint32_t)(at - bytes);
}

/* Sends the run that these entries start with, and returns its length. */
static size_t send_run(struct ks_sink *sink, const struct ks_sql_step *step,
                       const struct ks_ranked *entries, size_t count, struct ks_arena *scratch)
{
    bool given[step->kind->write->column_count], own[sizeof given];
    memset(given, 0, sizeof given);
    find_given(step->rows[entries->index], given);
    struct ks_sql_kind *narrow = narrow_kind(scratch, step->kind, given);
    KS_LIST(struct ks_sql_row *) rows = {0};
    while (rows.count < count && (!rows.count || ks_arena_size(scratch) < MOST_SCRATCH)) {
        struct ks_sql_row *row = step->rows[entries[rows.count].index];
        find_given(row, own);
        if (memcmp(own, given, sizeof given) != 0)
            break;
        narrow_row(scratch, row, narrow);
        ks_push(scratch, &rows, row);
    }
    struct ks_sql_step run = {narrow, rows.items, .count = rows.count};
    sink->driver->send(sink, ks_copy(scratch, &run, sizeof run));
    return run.count;
}

void ks_sql_send_by_columns(struct ks_sink *sink, const struct ks_sql_step *step,
                            struct ks_arena *scratch)
{
    struct ks_ranked *entries = arrange(step);
    struct ks_sql_row *whole = ks_resize(NULL, step->count * sizeof *whole);
    for (size_t i = 0; i < step->count; i++)
        whole[i] = *step->rows[i];

    for (size_t done = 0; done < step->count && !sink->status; ks_sql_wait(sink)) {
        ks_arena_reset(scratch);
        do
            done += send_run(sink, step, entries + done, step->count - done, scratch);
        while (done < step->count && !sink->status && ks_arena_size(scratch) < MOST_SCRATCH);
    }

    for (size_t i = 0; i < step->count; i++) {
        whole[i].unmatched = step->rows[i]->unmatched;
        *step->rows[i] = whole[i];
    }
    free(whole);
    free(entries);
}
