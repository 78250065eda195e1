/* Verifying is a join of what the records make with what the tables hold, by sorting both on disk.
 *
 * 1. Generated code turns the records up to the stored offsets into rows, on a tape (records.c).
 * 2. A snapshot gives the offsets as they are by now, and the tape catches up with those. So the
 *    snapshot lasts little longer than a scan of the tables.
 * 3. The writes on the tape show which columns name a row (tables.c). The tables' rows and the
 *    tape's become images (runtime/sink/image.h), and are filed by a hash of those (filing.c).
 * 4. For each hash in turn, the writes are carried out in memory (outcome.c), and the result is
 *    compared with the stored rows (judge.c).
 *
 * Values are compared whole, so a hash never decides that two rows are equal. */
#include "runtime/verify/command.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/verify/verification.h"

enum {
    MOST_SNAPSHOTS = 10,
    MOST_SORTED = 1 << 30, /* bytes at a time */
};

static enum ks_status check_applies(const struct ks_run *run, struct ks_error *error)
{
    if (!ks_fills_tables(run))
        return ks_fail(error, KS_FAULT,
                       "verify compares the tables of a SQL database, and the %s sink has none",
                       run->host->sink->name);
    if (!run->stores_offsets)
        return ks_fail(error, KS_FAULT,
                       "under `delivery: at_least_once` no offsets are stored with the rows, so "
                       "nothing tells which records the tables should hold; verify needs "
                       "exactly_once");
    return KS_OK;
}

static enum ks_status take_snapshot(struct ks_verification *v, struct ks_error *error)
{
    struct ks_table_request *requests =
        ks_new_array(&v->arena, struct ks_table_request, v->tables.count);
    size_t count = 0;
    ks_each(table, &v->tables)
        if ((*table)->live)
            requests[count++] = (struct ks_table_request){(*table)->live->schema,
                                                          (*table)->live->name, .arena = &v->arena};
    KS_TRY(v->ops->begin(v->snapshot, requests, count, &v->arena, &v->offsets, error));
    ks_each(table, &v->tables)
        if ((*table)->live)
            (*table)->live = requests++->live;
    return KS_OK;
}

static enum ks_status catch_up(struct ks_verification *v, struct ks_record_reader *records,
                               struct ks_error *error)
{
    KS_TRY(ks_history_end(v, error));
    KS_TRY(ks_records_read(records, error));
    return ks_history_add_tables(v, error);
}

/* A table that the snapshot has not locked may have been emptied for it. */
static enum ks_status reach_snapshot(struct ks_verification *v, struct ks_record_reader *records,
                                     struct ks_error *error)
{
    KS_TRY(v->run->host->sink->offsets->read_all(v->sink, &v->arena, &v->offsets, error));
    KS_TRY(catch_up(v, records, error));
    for (int tries = 0; tries < MOST_SNAPSHOTS; tries++) {
        size_t known = v->tables.count;
        KS_TRY(take_snapshot(v, error));
        KS_TRY(catch_up(v, records, error));
        if (v->tables.count == known)
            return KS_OK;
    }
    return ks_fail(error, KS_FAULT,
                   "the pipeline keeps making new tables; verify it once it has caught up");
}

static enum ks_status gather(struct ks_verification *v, struct ks_record_reader *records,
                             struct ks_error *error)
{
    KS_TRY(reach_snapshot(v, records, error));
    KS_TRY(ks_tables_settle(v, error));
    ks_cascades_settle(v);
    KS_TRY(ks_file_stored_rows(v, error));
    KS_TRY(ks_letters_gather(v, error));
    KS_TRY(ks_history_find_holes(v, error));
    return ks_records_read(records, error);
}

static enum ks_status verify(struct ks_verification *v, struct ks_error *error)
{
    KS_TRY(v->ops->connect(v->sink, error));
    KS_TRY(v->ops->connect(v->snapshot, error));
    KS_TRY(ks_range_reader_open(&v->reader, v->run, error));
    struct ks_record_reader *records = ks_record_reader_open(v);
    enum ks_status status = gather(v, records, error);
    ks_record_reader_close(records);
    KS_TRY(status);

    KS_TRY(ks_file_taped_rows(v, error));
    ks_spread_wide_writes(v);
    ks_judge_rows(v);
    KS_TRY(ks_spill_status(&v->spill, error));
    return ks_report_print(v, error);
}

enum ks_status ks_verify_command(struct ks_run *run, struct ks_error *error)
{
    KS_TRY(check_applies(run, error));
    const struct ks_sink_kind *kind = run->host->sink;
    struct ks_verification v = {
        .run = run,
        .ops = kind->snapshots,
        .snapshot = kind->open(run->settings, run->group),
        .sink = kind->open(run->settings, run->group),
        .skips = run->errors.action == KS_ACTION_SKIP,
        .spill = ks_spill_open(),
        .tape.spill = &v.spill,
    };
    v.rows = v.wide = (struct ks_sorter){&v.spill, .memory = MIN(run->budget.batch, MOST_SORTED)};
    run->only_reads = true;
    run->errors.action = KS_ACTION_SKIP; /* the pipeline has passed these records somehow */
    ks_budget_tune_malloc(&run->budget);

    enum ks_status status = verify(&v, error);
    ks_progress_end();
    ks_range_reader_close(&v.reader);
    kind->close(v.snapshot);
    kind->close(v.sink);
    ks_tape_close(&v.tape);
    ks_sorter_close(&v.rows);
    ks_sorter_close(&v.wide);
    ks_buffer_free(&v.folded);
    ks_ranges_free(&v.ranges);
    ks_arena_free(&v.arena);
    return status;
}
