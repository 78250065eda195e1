#include "runtime/targets/postgres/forecast.h"

#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/results.h"
#include "runtime/targets/postgres/sql.h"
#include "runtime/targets/postgres/step.h"

/* A CHECK's expression, and the cells that it reads. */
struct check {
    const char *expression;
    KS_LIST(int) cells;
};

struct row_numbers {
    size_t *items;
    size_t count, capacity;
};

const char *ks_pg_failed_check(struct ks_pg_link *link)
{
    if (PQresultStatus(link->result) != PGRES_FATAL_ERROR || !ks_pg_state_is(link->result, "23514"))
        return NULL;
    return ks_strdup(&link->arena, ks_pg_field(link->result, PG_DIAG_CONSTRAINT_NAME));
}

/* Has no cells unless the rows bring every column that it reads, in binary. */
static struct check read_check(struct ks_pg_link *link, const struct ks_pg_rows *rows,
                               const char *name)
{
    const PGresult *result = ks_pg_query(
        link,
        "SELECT pg_get_expr(conbin, conrelid), attname FROM pg_constraint JOIN pg_attribute"
        " ON attrelid = conrelid AND attnum = ANY (conkey) WHERE conrelid = %" PRId64
        " AND conname = %s",
        ks_pg_traits(rows->live)->oid, ks_pg_literal(&link->arena, name));
    struct check check = {0};
    for (int row = 0; row < PQntuples(result); row++) {
        struct ks_pg_fields fields = {.result = result, .row = row};
        check.expression = ks_pg_next_text(&fields, &link->arena);
        int cell = ks_pg_cell_of(rows->write, ks_pg_next(&fields));
        if (cell < 0 || ks_pg_travels_as_text(ks_pg_column(rows->write, cell)->wire))
            return (struct check){0};
        ks_push(&link->arena, &check.cells, cell);
    }
    return check;
}

static const char *question(struct ks_arena *arena, const struct ks_pg_rows *rows,
                            const struct check *check, size_t start, size_t end)
{
    struct ks_strings columns = {0};
    ks_each(cell, &check->cells)
        ks_push(arena, &columns,
                ks_format(arena, "unnest($%d::%s[]) AS %s", (int)columns.count + 1,
                          ks_pg_cell_traits(rows, *cell)->bare,
                          ks_sql_name(arena, ks_pg_column(rows->write, *cell)->name)));
    return ks_format(arena,
                     "SELECT kspec_row FROM (SELECT generate_series(%" PRId64 ", %" PRId64
                     ") AS kspec_row, %s) AS u"
                     " WHERE NOT (%s) ORDER BY 1",
                     (int64_t)start, (int64_t)end - 1, ks_join(arena, &columns, ", "),
                     check->expression);
}

static struct row_numbers ask(struct ks_pg_link *link, const struct ks_pg_schedule *schedule,
                              const struct check *check, size_t start, size_t end)
{
    const struct ks_pg_shape *shape = schedule->shapes.items[0];
    struct ks_pg_row **rows = ks_new_array(&link->arena, struct ks_pg_row *, end - start);
    for (size_t row = start; row < end; row++)
        rows[row - start] = &schedule->rows[row];
    int width = (int)check->cells.count;
    struct ks_pg_argument arguments[width];
    ks_pg_gather(arguments, check->cells.items, width, rows, end - start);
    struct ks_pg_command command = {.sql = question(&link->arena, &shape->rows, check, start, end)};
    ks_pg_send_arguments(link, command, arguments, width, false);

    struct row_numbers doubtful = {0};
    int count = ks_pg_wait(link) ? PQntuples(link->result) : 0;
    for (int row = 0; row < count; row++)
        ks_push(
            &link->arena, &doubtful,
            (size_t)ks_pg_next_number(&(struct ks_pg_fields){.result = link->result, .row = row}));
    return doubtful;
}

/* Whatever else has gone wrong, the rows will meet again in their turn. */
static void undo(struct ks_pg_link *link)
{
    if (link->status == KS_REFUSED || link->status == KS_FAULT)
        link->status = KS_OK;
    ks_pg_do(link, "ROLLBACK TO rows");
}

/* Why the CHECK refuses the row, or NULL. */
static const char *try_alone(struct ks_pg_link *link, struct ks_pg_schedule *schedule, size_t row,
                             const char *check_name)
{
    ks_pg_send_rows(link, schedule, row, row + 1);
    ks_pg_wait(link);
    const char *failed = link->status == KS_REFUSED ? ks_pg_failed_check(link) : NULL;
    const char *refusal = failed && strcmp(failed, check_name) == 0 ? ks_pg_refusal(link) : NULL;
    undo(link);
    return refusal;
}

/* Does a CHECK see each row as it is sent, whatever the table holds by then? */
static bool verdicts_are_timeless(const struct ks_pg_schedule *schedule)
{
    const struct ks_pg_shape *shape = schedule->shapes.items[0];
    const struct ks_pg_traits *table = ks_pg_traits(shape->rows.live);
    return schedule->shapes.count == 1 && !ks_pg_joins(shape) && !table->row_triggers &&
           !table->rewritten && !table->peeks;
}

static bool is_whole_record(const struct ks_batch *batch, size_t row)
{
    return ks_batch_record_end(batch, row) == row + 1 &&
           (!row || ks_batch_record_end(batch, row - 1) == row);
}

bool ks_pg_forecast(struct ks_pg_link *link, struct ks_pg_schedule *schedule,
                    const struct ks_batch *batch, size_t start, const char *check_name)
{
    if (!verdicts_are_timeless(schedule) || batch->rows.count - start < 2)
        return false;
    struct check check = read_check(link, &schedule->shapes.items[0]->rows, check_name);
    if (!check.cells.count)
        return false;
    struct row_numbers doubtful = ask(link, schedule, &check, start, batch->rows.count);
    undo(link);

    bool found = false;
    ks_each(row, &doubtful) {
        if (link->status || !is_whole_record(batch, *row))
            continue;
        schedule->rows[*row].refusal = try_alone(link, schedule, *row, check_name);
        found |= schedule->rows[*row].refusal != NULL;
    }
    return found;
}
