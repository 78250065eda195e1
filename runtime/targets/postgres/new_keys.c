/* COPY stores a row in about half the time that ON CONFLICT takes, and looking a key up costs far
 * less than the difference. So a large step of upserts first asks which of its keys are stored. Its
 * long runs of new keys then go by COPY, and the rest as upserts, all in the step's own order, so
 * that sequences, constraints and other sessions' locks see no difference.
 *
 * The answer is only a guess: another session may store a key just after it. If the server refuses
 * anything, the attempt is undone and the step is sent as it is, so no verdict on a record ever
 * comes from here.
 *
 * Asking is a loss where keys are mostly stored, or the server is far away. A sample comes first,
 * and a table that disappoints is left alone for a while. */
#include "runtime/targets/postgres/new_keys.h"

#include <stdlib.h>
#include <time.h>

#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/dml.h"

enum {
    SHORTEST_RUN = 500, /* of rows for a COPY; or as many as repay its round trips: */
    ROWS_PER_MICROSECOND = 1,
    SAMPLE = 64,
    STEPS_AFTER_STORED = 8, /* that are skipped */
    STEPS_AFTER_REFUSAL = 256,
    STEPS_BETWEEN_TIMINGS = 32,
    MOST_PARTITIONS = 64,
};

static int64_t now_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A busy moment makes the server seem far away, so it is timed again now and then. */
static size_t shortest_run(struct ks_sink *sink)
{
    struct ks_pg_new_keys *known = &sink->link->new_keys;
    int64_t *best = &known->round_trip;
    int tries = !*best ? 3 : ++known->steps % STEPS_BETWEEN_TIMINGS == 0;
    for (; tries && (!*best || *best * ROWS_PER_MICROSECOND > SHORTEST_RUN); tries--) {
        ks_pg_wait(sink);
        int64_t start = now_micros();
        ks_pg_query(sink, "SELECT");
        int64_t taken = now_micros() - start + 1;
        *best = *best && *best < taken ? *best : taken;
    }
    size_t repaying = (size_t)*best * ROWS_PER_MICROSECOND;
    return repaying > SHORTEST_RUN ? repaying : SHORTEST_RUN;
}

/* Triggers and rules can tell a COPY from an upsert. A foreign key would refuse one only at its
 * end, and so waste all of its rows. */
static bool may_copy(const struct ks_sql_kind *kind)
{
    const struct ks_pg_table *table = ks_pg_table(kind->live);
    if (kind->method != KS_SQL_UPSERT || kind->singly || kind->guarded || table->rewritten ||
        table->traits.watched || table->traits.row_triggers || table->traits.refers)
        return false;
    for (int cell = 0; cell < kind->write->column_count; cell++) {
        int wire = ks_cell_column(kind->write, cell)->wire;
        bool is_key = cell < kind->write->key_count;
        if (wire & KS_PG_BY_TEXT || ks_cell_column(kind->write, cell)->flags & KS_COLUMN_NULL_KEY ||
            (is_key && (ks_pg_travels_as_text(wire) || !kind->comparisons[cell].has_equality)))
            return false;
    }
    return true;
}

/* An index with its own collation or operators may be of no use to `=`. And a lookup locks every
 * partition, which only hashing is sure to write to anyway. */
static bool is_unfit_for_lookups(struct ks_sink *sink, int64_t oid)
{
    ks_pg_query(sink,
                "SELECT FROM pg_index, unnest(indkey::int2[], indcollation::oid[], indclass::oid[])"
                " AS k (number, collated, class), pg_attribute, pg_opclass AS c"
                " WHERE indrelid = %" PRId64 " AND indisunique AND c.oid = k.class"
                " AND (attrelid, attnum) = (indrelid, k.number)"
                " AND (k.collated <> attcollation OR NOT opcdefault)"
                " UNION ALL SELECT FROM pg_partitioned_table WHERE partrelid = %" PRId64
                " AND (partstrat <> 'h' OR (SELECT count(*) > %d OR bool_or(relkind <> 'r')"
                " FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = partrelid))",
                oid, oid, MOST_PARTITIONS);
    return ks_sql_fetch(sink) || sink->status;
}

static struct ks_pg_key_habit *habit_of(struct ks_sink *sink, const struct ks_sql_kind *kind)
{
    const struct ks_pg_table *table = ks_pg_table(kind->live);
    struct ks_pg_new_keys *known = &sink->link->new_keys;
    uint64_t hash = ks_hash(table->signature, strlen(table->signature)) + (uint64_t)table->oid;
    struct ks_pg_key_habit *habit = &known->habits[hash % KS_COUNT(known->habits)];
    if (habit->table != hash) {
        *habit = (struct ks_pg_key_habit){.is_unfit = is_unfit_for_lookups(sink, table->oid)};
        habit->table = sink->status ? 0 : hash;
    }
    return habit;
}

/* The LIMIT keeps it a lookup for each row. A join might scan the table, and would cost more. */
static const char *lookup(struct ks_arena *arena, const struct ks_sql_kind *kind)
{
    struct ks_strings keys = {0}, terms = {0};
    for (int cell = 0; cell < kind->write->key_count; cell++) {
        const char *type = ks_pg_column(kind, cell)->bare;
        ks_push(arena, &keys, ks_format(arena, "unnest($%d::%s[]) AS c%d", cell + 1, type, cell));
        ks_push(
            arena, &terms,
            ks_format(arena, "t.%s = u.c%d", ks_sql_name(arena, kind->columns[cell]->name), cell));
    }
    return ks_format(arena,
                     "SELECT u.n FROM (SELECT %s, generate_series(0, cardinality($1) - 1) AS n)"
                     " AS u, LATERAL (SELECT FROM %s AS t WHERE %s LIMIT 1) AS found",
                     ks_join(arena, &keys, ", "),
                     ks_sql_table(arena, kind->live->schema, kind->live->name),
                     ks_join(arena, &terms, " AND "));
}

static void note_stored(const PGresult *answer, void *stored)
{
    for (int i = 0; i < PQntuples(answer); i++)
        ((bool *)stored)[strtoul(PQgetvalue(answer, i, 0), NULL, 10)] = true;
}

/* Says for each row whether it should go as an upsert: it is stored, or in too short a run of new
 * keys. Returns NULL unless most rows can be copied. */
static const bool *find_upserts(struct ks_sink *sink, const struct ks_sql_step *step,
                                size_t shortest)
{
    int width = step->kind->write->key_count, cells[width];
    for (int cell = 0; cell < width; cell++)
        cells[cell] = cell;
    struct ks_pg_argument arguments[width];
    ks_pg_gather(arguments, cells, width, step->rows, step->count);
    bool *upserts = ks_new_array(&sink->arena, bool, step->count);
    struct ks_pg_command command = {.sql = lookup(&sink->arena, step->kind),
                                    .step = step,
                                    .read = note_stored,
                                    .context = upserts};
    ks_pg_send_arguments(sink, command, arguments, width, false);

    size_t copied = 0;
    ks_pg_wait(sink);
    for (size_t start = 0, end; start < step->count; start = end + 1) {
        for (end = start; end < step->count && !upserts[end];)
            end++;
        if (end - start >= shortest)
            copied += end - start;
        else
            memset(upserts + start, true, end - start);
    }
    return !sink->status && copied >= step->count / 2 ? upserts : NULL;
}

static bool sample_is_new(struct ks_sink *sink, const struct ks_sql_step *step)
{
    struct ks_sql_row *rows[SAMPLE];
    for (size_t i = 0; i < SAMPLE; i++)
        rows[i] = step->rows[(2 * i + 1) * step->count / (2 * SAMPLE)];
    struct ks_sql_step sample = {.kind = step->kind, .rows = rows, .count = SAMPLE};
    return find_upserts(sink, &sample, SAMPLE / 2);
}

static const struct ks_sql_kind *as_insert(struct ks_arena *arena, const struct ks_sql_kind *kind)
{
    struct ks_write *write = ks_copy(arena, kind->write, sizeof *write);
    write->op = KS_INSERT;
    write->key_count = 0;
    write->newer_by = -1;
    return ks_sql_kind(arena, kind->dialect, write, kind->live, NULL, NULL);
}

static void send_runs(struct ks_sink *sink, const struct ks_sql_step *step, const bool *upserts)
{
    const struct ks_sql_kind *insert = as_insert(&sink->arena, step->kind);
    sink->link->new_keys.is_sending = true;
    for (size_t start = 0, end; start < step->count && !sink->status; start = end) {
        for (end = start; end < step->count && upserts[end] == upserts[start];)
            end++;
        struct ks_sql_step *run = ks_copy(&sink->arena, step, sizeof *step);
        run->kind = upserts[start] ? step->kind : insert;
        run->rows += start;
        run->count = end - start;
        run->is_minor = false;
        ks_pg_send(sink, run);
    }
    sink->link->new_keys.is_sending = false;
}

bool ks_pg_send_new_keys(struct ks_sink *sink, const struct ks_sql_step *step)
{
    if (step->count < 2 * SHORTEST_RUN || step->only_validates || sink->link->new_keys.is_sending ||
        !may_copy(step->kind))
        return false;
    size_t shortest = shortest_run(sink);
    if (step->count < 2 * shortest)
        return false;
    struct ks_pg_key_habit *habit = habit_of(sink, step->kind);
    if (habit->is_unfit || (habit->steps_to_skip && habit->steps_to_skip--))
        return false;
    if (!ks_sql_wait(sink)) /* so that any later failure is this attempt's */
        return true;

    ks_pg_execute(sink, "SAVEPOINT kspec_new_keys");
    bool promising = habit->had_new_keys || sample_is_new(sink, step);
    const bool *upserts = promising ? find_upserts(sink, step, shortest) : NULL;
    if (upserts)
        send_runs(sink, step, upserts);
    habit->had_new_keys = ks_sql_wait(sink) && upserts;
    habit->steps_to_skip = sink->status ? STEPS_AFTER_REFUSAL : upserts ? 0 : STEPS_AFTER_STORED;
    if (sink->status == KS_REFUSED || sink->status == KS_FAULT) {
        sink->status = KS_OK;
        ks_pg_execute(sink, "ROLLBACK TO SAVEPOINT kspec_new_keys");
    }
    ks_pg_execute(sink, "RELEASE SAVEPOINT kspec_new_keys");
    return habit->had_new_keys || sink->status;
}
