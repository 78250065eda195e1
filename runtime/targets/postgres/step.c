/* Sends a step's rows: by COPY where it can, and otherwise as arrays of parameters. */
#include <stdlib.h>

#include "runtime/catalogue/obstacle.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/dml.h"

enum {
    FEWEST_COPIED = 16, /* COPY takes a round trip of its own, where an INSERT joins the pipeline */
    MOST_INSERTED = 1000,
    GATHERED_BYTES = 64 * 1024,
};

/* Sorted rows lie all over the batch, so their memory is asked for early. */
enum {
    LOOK_AHEAD = 12, /* rows */
    CACHE_LINE = 64,
    MOST_PREFETCHED = 8 * CACHE_LINE,
};

/* Rows that lie back to back go straight from the batch; short runs are gathered first. */
static void copy_rows(struct ks_sink *sink, const struct ks_sql_step *step, const char *sql)
{
    if (!ks_pg_copy_start(sink, (struct ks_pg_command){.sql = sql, .step = step}))
        return;
    struct ks_buffer gathered = {0};
    ks_put(&gathered, ks_pg_copy_header, sizeof ks_pg_copy_header);
    for (size_t i = 0; i < step->count;) {
        const ks_u8 *run = step->rows[i]->bytes;
        size_t size = 0;
        while (i < step->count && step->rows[i]->bytes == run + size)
            size += step->rows[i++]->size;
        if (ks_buffer_size(&gathered) + size < GATHERED_BYTES) {
            ks_put(&gathered, run, size);
            continue;
        }
        ks_pg_copy_data(sink, gathered.start, ks_buffer_size(&gathered));
        ks_buffer_truncate(&gathered, 0);
        ks_pg_copy_data(sink, run, size);
    }
    ks_put(&gathered, ks_pg_copy_trailer, sizeof ks_pg_copy_trailer);
    ks_pg_copy_data(sink, gathered.start, ks_buffer_size(&gathered));
    ks_buffer_free(&gathered);
    ks_pg_copy_end(sink);
}

void ks_pg_gather(struct ks_pg_argument *arguments, const int *cells, int width,
                  struct ks_sql_row *const *rows, size_t count)
{
    const struct ks_sql_kind *kind = rows[0]->kind;
    const struct ks_write *write = kind->write;
    for (int i = 0; i < width; i++)
        ks_pg_argument_start(&arguments[i], ks_cell_column(write, cells[i])->wire, count);
    for (size_t row = 0; row < count; row++) {
        if (row + 2 * LOOK_AHEAD < count) {
            __builtin_prefetch(rows[row + 2 * LOOK_AHEAD]);
            const struct ks_sql_row *ahead = rows[row + LOOK_AHEAD];
            for (uint32_t at = 0; at < ahead->size + CACHE_LINE && at < MOST_PREFETCHED;
                 at += CACHE_LINE)
                __builtin_prefetch(ahead->bytes + at);
        }
        ks_pg_split(rows[row]->bytes, write->column_count, kind->cells);
        for (int i = 0; i < width; i++)
            ks_pg_argument_add(&arguments[i], kind->cells[cells[i]]);
    }
}

static void gather_masks(struct ks_pg_argument *argument, struct ks_sql_row *const *rows,
                         size_t count)
{
    const struct ks_sql_kind *kind = rows[0]->kind;
    int width = kind->write->column_count;
    ks_u8 mask[(width + 7) / 8];
    ks_pg_argument_start(argument, KS_PG_BYTEA, count);
    for (size_t row = 0; row < count; row++) {
        ks_pg_split(rows[row]->bytes, width, kind->cells);
        memset(mask, 0, sizeof mask);
        for (int cell = 0; cell < width; cell++)
            if (kind->cells[cell].size == KS_SQL_UNCHANGED_CELL)
                mask[cell / 8] |= (ks_u8)(1U << cell % 8);
        ks_pg_argument_add(argument, (struct ks_sql_cell){mask, (int32_t)sizeof mask});
    }
}

static void note_unmatched(const PGresult *answer, void *context)
{
    struct ks_sql_row **rows = (struct ks_sql_row **)context;
    for (int i = 0; i < PQntuples(answer); i++)
        rows[strtoul(PQgetvalue(answer, i, 0), NULL, 10) - 1]->unmatched = true;
}

static void send_statement(struct ks_sink *sink, const struct ks_sql_step *step,
                           const struct ks_pg_statement *statement, struct ks_sql_row **rows,
                           size_t count)
{
    int width = (int)statement->cells.count;
    struct ks_pg_argument arguments[width + 1];
    ks_pg_gather(arguments, statement->cells.items, width, rows, count);
    if (statement->has_mask)
        gather_masks(&arguments[width++], rows, count);
    bool refuses = statement->finds == KS_PG_MISSING || statement->finds == KS_PG_OVERWRITTEN;
    struct ks_pg_command command = {
        .sql = count > 1 ? statement->many : statement->one,
        .tag = refuses ? "SELECT 0" : NULL,
        .otherwise = KS_REFUSED,
        .complaint = "a record does not suit the stored rows",
        .step = step,
        .statement = statement,
        .row = count == 1 ? rows[0] : NULL,
        .read = statement->finds == KS_PG_UNMATCHED ? note_unmatched : NULL,
        .context = (void *)rows,
    };
    /* The right plan for a join depends on how many rows there are, and its partitions on which. */
    bool reuse = !ks_pg_joins(step->kind) || (count == 1 && !ks_pg_prunes(step->kind));
    ks_pg_send_arguments(sink, command, arguments, width, reuse);
}

/* To a reader that began earlier, TRUNCATE shows an empty table. It also fails while a deferred
 * check is pending. */
static void delete_all(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_live_table *live = step->kind->live;
    struct ks_pg_statement *statement = ks_new(&sink->arena, struct ks_pg_statement);
    statement->one = ks_format(&sink->arena, "DELETE FROM %s",
                               ks_sql_table(&sink->arena, live->schema, live->name));
    send_statement(sink, step, statement, step->rows, 1);
}

void ks_pg_send(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_sql_kind *kind = step->kind;
    const struct ks_pg_dml *dml = kind->statements;
    if (step->only_validates) {
        send_statement(sink, step, dml->validation, step->rows, step->count);
    } else if (kind->method == KS_SQL_TRUNCATE && sink->defers) {
        delete_all(sink, step);
    } else if (dml->copy && !kind->singly && !step->is_minor && step->count >= FEWEST_COPIED) {
        copy_rows(sink, step, dml->copy);
    } else if (!ks_pg_send_new_keys(sink, step)) {
        /* An INSERT goes in parts, so that the server works on one while the next is put together.
         * A join does not: without an index, each part would scan the table. With one, it goes in
         * parts that are small enough to rule partitions out. */
        size_t most = kind->singly ? 1 : ks_pg_joins(kind) ? step->count : MOST_INSERTED;
        if (!kind->singly && ks_pg_prunes(kind) && ks_keys_are_unique(kind->write, kind->live))
            most = KS_PG_MOST_PRUNING;
        for (size_t done = 0; done < step->count && !sink->status; done += most) {
            size_t count = step->count - done < most ? step->count - done : most;
            ks_each(statement, &dml->statements)
                send_statement(sink, step, statement, step->rows + done, count);
        }
    }
}
