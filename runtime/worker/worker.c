/* A worker takes records from its feed, decodes them into a batch, and hands the batch to its
 * writer thread. It has two batches, so that one is filled while the other is written. At any time
 * it is doing one of these:
 *
 * - Filling: taking and decoding records, until the batch is full or due (see pace.c).
 * - Waiting, for the writer or for records. It answers the consumer group meanwhile.
 * - Providing: a record needs code or a table. All before it is written, and then that is got.
 * - Resuming: the feed wants to rebalance, seek or check its offsets. All is written first.
 * - Recovering: after KS_STALE both batches are decoded again. After KS_OUTAGE or KS_FENCED they
 *   are dropped, and the feed goes back to the written offsets. Other failures end the worker.
 * - Draining: the feed has ended or the run is stopping, so it writes what it holds, and returns.
 *
 * A feed may say that only some entries end a whole transaction of its source. A batch is then cut
 * at the last of those. A full batch without any is written, but left open in the sink, and until
 * that is committed, any other use of the sink has the feed go back to the written offsets.
 *
 * Read from ks_worker_run, near the end, upwards. */
#include "runtime/worker/worker.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/feeds/feed.h"
#include "runtime/letters/bad_records.h"
#include "runtime/offsets/partitions.h"
#include "runtime/offsets/recall.h"
#include "runtime/replica/replica_feed.h"
#include "runtime/run/retry.h"
#include "runtime/sink/dry_run.h"
#include "runtime/topics/decoder.h"
#include "runtime/worker/load.h"
#include "runtime/worker/ordering.h"
#include "runtime/worker/pace.h"
#include "runtime/worker/stalls.h"
#include "runtime/worker/writer.h"

enum {
    TICK = 100,   /* the longest sleep, in milliseconds */
    GRACE = 5000, /* for a write to end, once the group is waiting for that */
    STRIDE = 512, /* entries taken between two looks at the writer and the group */

    /* A transaction locks each table and index, and PostgreSQL's defaults have room for some 7,000
     * locks. */
    MAX_BATCH_TABLES = 2000,
};

struct ks_worker {
    struct ks_run *run;
    struct ks_feed *feed;
    struct ks_decoder decoder;
    struct ks_ordering ordering;
    struct ks_bad_records bad_records;
    struct ks_writer writer;
    struct ks_retry retry;
    struct ks_pace pace;
    struct ks_load load;
    struct ks_stalls stalls;
    struct ks_wait wait; /* of its own thread, unless the call in hand has a more precise one */

    /* Entries are written in the order: writing, then filling. */
    struct ks_pending batches[2];
    struct ks_pending *filling, *writing;
    bool is_writing; /* otherwise `writing` is empty */

    int64_t remaining; /* of --limit, not counting those in the batches */
    bool connected, ended;
    bool is_dry;  /* the feed had no record at hand when it was last asked */
    bool rereads; /* the feed goes back only because an open transaction had to be undone */
};

static bool attend(struct ks_worker *w, bool idle)
{
    if (w->feed->kafka)
        ks_stalls_watch(&w->stalls, w->run, w->feed, w->is_dry);
    return w->feed->positions && w->feed->positions->attend(w->feed, idle);
}

/* Runs a call that uses the sink on this thread, as a wait that a stop can cancel. */
#define WAITING(w, kind, what, call) (begin_wait((w), (kind), (what)), end_wait((w), (call)))

static void begin_wait(struct ks_worker *w, enum ks_wait_kind kind, const char *what)
{
    w->wait = ks_writer_cancellable(&w->writer);
    ks_wait_begin(&w->wait, kind, "%s", what);
}

static enum ks_status end_wait(struct ks_worker *w, enum ks_status status)
{
    ks_wait_end(&w->wait);
    return status;
}

/* There is nothing to cancel until it has returned. */
static enum ks_status connect_sink(struct ks_worker *w, struct ks_error *error)
{
    struct ks_wait wait = {0};
    ks_wait_begin(&wait, KS_WAIT_SINK, "the %s sink to connect", w->writer.kind->name);
    enum ks_status status = w->writer.kind->connect(w->writer.sink, error);
    ks_wait_end(&wait);
    w->connected = status == KS_OK;
    return status;
}

static void submit(struct ks_worker *w, bool followed)
{
    struct ks_pending *pending = w->writing;
    if (w->feed->positions)
        w->feed->positions->writing(w->feed, pending);
    pending->batch.bytes = pending->bytes.start;
    pending->batch.followed = followed && !pending->batch.defers;
    pending->batch.discreet = w->decoder.rec.discreet;
    pending->batch.may_be_outdated = w->run->revisits && !w->run->options.force;
    w->is_writing = true;
    w->pace.submitted = ks_now_millis();
    ks_writer_submit(&w->writer, &pending->batch);
}

/* A write may be waiting for the locks of a frozen copy, which only the next owner of that
 * one's partitions can end. So it is not allowed to keep the group waiting for long. */
static void cancel_for_rebalance(struct ks_worker *w, int64_t *deadline)
{
    if (!w->writer.kind->cancel || !w->feed->positions)
        return;
    if (w->feed->positions->rebalancing(w->feed)) {
        if (ks_now_millis() < *deadline)
            return;
        ks_log(KS_WARN, "cancelling a write that holds up a rebalance");
        ks_writer_cancel(&w->writer);
    }
    *deadline = ks_now_millis() + GRACE;
}

static enum ks_status await_writer(struct ks_worker *w, struct ks_error *error)
{
    int64_t deadline = ks_now_millis() + GRACE;
    while (w->writer.busy) {
        ks_run_sleep(w->run, w->writer.wake, TICK);
        attend(w, false);
        cancel_for_rebalance(w, &deadline);
    }
    w->is_writing = false;
    if (w->writer.status != KS_OK)
        *error = w->writer.error;
    return w->writer.status;
}

static void measure(const struct ks_worker *w, const struct ks_pending *pending)
{
    struct ks_metrics *metrics = w->run->metrics;
    metrics->bytes += (int64_t)ks_buffer_size(&pending->bytes);
    int64_t rows = 0;
    if (metrics->server)
        ks_each(row, &pending->batch.rows)
            rows += !pending->entries.items[row->record].rejection;
    metrics->rows += rows;
    ks_histogram_add(&metrics->batch_time, ks_now_millis() - pending->started);
    ks_histogram_add(&metrics->commit_time, w->writer.millis);
}

static size_t whole(const struct ks_worker *w, size_t count)
{
    return w->feed->whole ? w->feed->whole(w->feed, count) : count;
}

/* Waits until the submitted batch is written. If a record in it stops the program, only what came
 * before that record is. */
static enum ks_status finish_write(struct ks_worker *w, struct ks_error *error)
{
    if (!w->is_writing)
        return KS_OK;
    struct ks_pending *pending = w->writing;
    const struct ks_entry *fatal = NULL;
    enum ks_status status;
    while ((status = await_writer(w, error)) == KS_REFUSED) {
        fatal = &pending->entries.items[w->bad_records.refused];
        if (w->feed->is_open)
            return ks_bad_record_stop(fatal, error);
        ks_pending_undo(pending, whole(w, w->bad_records.refused));
        submit(w, false);
    }
    KS_TRY(status);
    if (pending->batch.is_loaded) {
        ks_load_add(&w->load, pending, w->pace.submitted);
        ks_pending_clear(pending);
        return KS_OK;
    }

    if (pending->has_rejections) /* a load would not end their series, as other good records do */
        ks_load_pause(&w->load);
    else if (pending->batch.followed && !w->feed->whole && w->pace.records == w->run->batch.records)
        ks_load_consider(&w->load, w->run, w->writer.sink, pending, w->writer.millis);
    if (w->feed->positions)
        w->feed->positions->written(w->feed, pending);
    measure(w, pending);
    ks_pace_written(&w->pace, pending, w->writer.millis);
    ks_bad_records_committed(&w->bad_records, pending);
    ks_retry_succeeded(&w->retry);
    if (!w->feed->is_open)
        ks_decoder_committed(&w->decoder);
    if (fatal)
        return ks_bad_record_stop(fatal, error);
    ks_pending_clear(pending);
    return KS_OK;
}

/* Whether the submitted batch was committed is known only to the stored offsets. */
static void rewind_feed(struct ks_worker *w)
{
    for (struct ks_pending *pending = w->batches; pending < w->batches + 2; pending++) {
        w->remaining += (int64_t)pending->records;
        ks_pending_clear(pending);
    }
    w->remaining += (int64_t)w->load.records;
    ks_load_end(&w->load, w->run, false);
    w->feed->positions->rewind(w->feed);
    w->ended = w->rereads = false;
}

/* No write is under way. */
static enum ks_status commit_load(struct ks_worker *w, struct ks_error *error)
{
    struct ks_pending *steps = &w->load.steps;
    if (!ks_load_is_open(&w->load))
        return KS_OK;
    w->feed->positions->writing(w->feed, steps);
    steps->batch.is_loaded = true;
    ks_writer_submit(&w->writer, &steps->batch);
    enum ks_status status = await_writer(w, error);
    if (status != KS_OK) {
        rewind_feed(w);
        return status;
    }
    w->feed->positions->written(w->feed, steps);
    measure(w, steps);
    ks_load_end(&w->load, w->run, true);
    return KS_OK;
}

static void swap_batches(struct ks_worker *w)
{
    struct ks_pending *filled = w->filling;
    w->filling = w->writing;
    w->writing = filled;
}

static bool has_undecoded(const struct ks_worker *w)
{
    return w->filling->decoded < w->filling->entries.count;
}

static size_t batch_room(const struct ks_worker *w)
{
    size_t room = ks_budget_for_batch(&w->run->budget, ks_recent_size(&w->ordering.recent));
    return w->feed->batch_room ? MIN(room, w->feed->batch_room) : room;
}

/* The decoded entries, up to a change of key whose second half may yet come. */
static size_t complete(struct ks_worker *w)
{
    bool is_held = ks_key_change_is_awaited(&w->decoder.key_change, w->filling) && !w->ended &&
                   (w->feed->positions || !w->run->stopping);
    return is_held ? w->filling->key_change : w->filling->decoded;
}

/* Entries that have been taken are in memory already, so only their rows count against them. */
static bool is_full(struct ks_worker *w)
{
    const struct ks_pending *pending = w->filling;
    size_t size = has_undecoded(w) ? ks_buffer_size(&pending->bytes) : ks_pending_size(pending);
    return (pending->decoded >= w->pace.records || size >= batch_room(w) ||
            pending->tables >= MAX_BATCH_TABLES) &&
           (!pending->has_key_change || complete(w));
}

/* How many of the decoded entries can be written now. No write is under way. */
static size_t writable(struct ks_worker *w)
{
    size_t most = complete(w), count = whole(w, most);
    return count || !is_full(w) ? count : most;
}

/* A record may seem bad only because its table has changed. */
static enum ks_status check_tables(struct ks_worker *w, struct ks_error *error)
{
    struct ks_tables *tables = &w->decoder.cache.tables;
    if (w->feed->is_open && !ks_tables_need_first_check(tables))
        return KS_OK;
    KS_TRY(WAITING(w, KS_WAIT_SINK, "the sink to describe its tables",
                   ks_tables_check(tables, w->writer.sink, error)));
    if (w->feed->is_open) {
        rewind_feed(w);
        w->rereads = true;
    }
    return KS_OK;
}

/* Starts writing the entries that can be. The others begin the next batch. */
static enum ks_status start_write(struct ks_worker *w, struct ks_error *error)
{
    KS_TRY(finish_write(w, error));
    w->filling->batch.is_loaded =
        !w->decoder.cache.tables.needs_check.count && ks_load_takes(&w->load, w->filling);
    if (!w->filling->batch.is_loaded)
        KS_TRY(commit_load(w, error));
    KS_TRY(check_tables(w, error));
    size_t count = writable(w);
    if (count) {
        ks_pending_undo(w->filling, count);
        swap_batches(w);
        ks_pending_move(w->writing, w->writing->decoded, w->filling);
        submit(w, w->filling->entries.count > 0);
    }
    return KS_OK;
}

static enum ks_status flush(struct ks_worker *w, struct ks_error *error)
{
    KS_TRY(start_write(w, error));
    KS_TRY(finish_write(w, error));
    w->load.target = NULL; /* what comes next may free it */
    return commit_load(w, error);
}

/* What came before a failure is written all the same, unless that meets one of its own. */
static enum ks_status flush_and_fail(struct ks_worker *w, enum ks_status status,
                                     struct ks_error *error)
{
    struct ks_error cause = *error;
    KS_TRY(flush(w, error));
    *error = cause;
    return status;
}

static enum ks_status take(struct ks_worker *w, enum ks_supply *supply, struct ks_error *error)
{
    struct ks_arrival arrival;
    *supply = KS_SUPPLY_END;
    if (w->remaining && !w->ended)
        KS_TRY(w->feed->next(w->feed, &arrival, supply, error));
    w->ended = *supply == KS_SUPPLY_END;
    if (*supply == KS_SUPPLY_ENTRY) {
        ks_pending_add(w->filling, &arrival);
        w->remaining -= arrival.message != NULL;
    }
    return KS_OK;
}

/* A restart has to stop at the same record, and needs its partition's note for that. A note is
 * stored only with a batch, so one more is written that moves nothing. */
static enum ks_status stop_out_of_order(struct ks_worker *w, struct ks_error *error)
{
    struct ks_partition *partition = w->filling->entries.items[w->filling->decoded].partition;
    struct ks_error cause = *error;
    KS_TRY(flush(w, error));
    if (partition && partition->note.scattered_until) {
        const struct ks_position *at = &partition->position;
        ks_pending_clear(w->filling);
        ks_pending_add(w->filling, &(struct ks_arrival){NULL, partition, at->offset,
                                                        .leader_epoch = at->leader_epoch});
        w->filling->decoded = 1;
        if (flush(w, error) != KS_OK)
            ks_log(KS_WARN, "%s", error->text);
    }
    *error = cause;
    return KS_FAULT;
}

static enum ks_status meet_need(struct ks_worker *w, struct ks_error *error)
{
    return WAITING(w, KS_WAIT_SINK, "a record's schema, code or table",
                   ks_decoder_provide(&w->decoder, w->writer.sink, error));
}

/* What came before the record in its transaction has to be decoded again, or even read again. So
 * the record is first tried by itself, until it needs nothing more. */
static enum ks_status provide(struct ks_worker *w, struct ks_error *error)
{
    size_t from_end = w->filling->entries.count - w->filling->decoded;
    KS_TRY(flush(w, error));
    if (w->filling->entries.count < from_end) /* the feed has gone back */
        return KS_OK;
    size_t record = w->filling->entries.count - from_end;
    if (!record && !w->feed->is_open)
        return meet_need(w, error);
    do {
        ks_pending_undo(w->filling, 0);
        KS_TRY(meet_need(w, error));
        w->filling->decoded = record;
    } while (ks_decode(&w->decoder, w->filling, error) == KS_OK && w->decoder.need);
    ks_pending_undo(w->filling, 0);
    if (w->feed->is_open) {
        rewind_feed(w);
        w->rereads = true;
    }
    return KS_OK;
}

static enum ks_status decode(struct ks_worker *w, struct ks_error *error)
{
    size_t rows = w->filling->batch.rows.count;
    enum ks_status status = ks_decode(&w->decoder, w->filling, error);
    if (w->decoder.cache.tables.changes_rows && w->ordering.is_needed &&
        w->filling->batch.rows.count > rows) {
        status = ks_ordering_apply(&w->ordering, w->filling, rows, error);
        if (status == KS_FAULT)
            return stop_out_of_order(w, error);
    }
    if (status != KS_OK)
        return flush_and_fail(w, status, error);
    return w->decoder.need ? provide(w, error) : KS_OK;
}

/* Writes every entry that has been taken, or else gives it back. */
static enum ks_status drain(struct ks_worker *w, struct ks_error *error)
{
    while (has_undecoded(w))
        KS_TRY(is_full(w) ? start_write(w, error) : decode(w, error));
    KS_TRY(flush(w, error));
    if (w->filling->entries.count || w->feed->is_open)
        rewind_feed(w);
    return KS_OK;
}

static enum ks_status fill(struct ks_worker *w, enum ks_supply *supply, struct ks_error *error)
{
    *supply = KS_SUPPLY_ENTRY;
    for (int i = 0; i < STRIDE && *supply == KS_SUPPLY_ENTRY && !is_full(w); i++) {
        enum ks_status status = has_undecoded(w) ? KS_OK : take(w, supply, error);
        if (status != KS_OK)
            return flush_and_fail(w, status, error);
        if (has_undecoded(w))
            KS_TRY(decode(w, error));
    }
    return KS_OK;
}

/* One entry more shows whether a full batch is the last of its backlog. It also makes the batch
 * seem not full, which one without a whole transaction has to be. */
static enum ks_status look_ahead_and_write(struct ks_worker *w, struct ks_error *error)
{
    enum ks_supply supply;
    bool worth_knowing =
        w->run->stores_offsets && is_full(w) && !has_undecoded(w) && whole(w, complete(w));
    enum ks_status status = worth_knowing ? take(w, &supply, error) : KS_OK;
    return status == KS_OK ? start_write(w, error) : flush_and_fail(w, status, error);
}

static enum ks_status resume(struct ks_worker *w, struct ks_error *error)
{
    KS_TRY(drain(w, error));
    if (!w->rereads)
        ks_decoder_committed(&w->decoder);
    w->rereads = false;
    KS_TRY(WAITING(w, KS_WAIT_KAFKA, "Kafka to tell where the partitions stand",
                   w->feed->positions->resume(w->feed, w->writer.sink, error)));
    ks_decoder_assigned(&w->decoder, w->feed->partitions);
    ks_ordering_assigned(&w->ordering);
    return KS_OK;
}

static void give_memory_back(struct ks_worker *w)
{
    bool has_shed = ks_pending_shed(w->writing, batch_room(w));
    has_shed |= ks_pending_shed(w->filling, batch_room(w));
    if (has_shed) {
        ks_arena_free(&w->decoder.scratch);
        ks_budget_give_back();
    }
}

/* An idle writer gets a batch as soon as it is due, so batches are small and prompt under light
 * load, and grow by themselves while the writer is busy. */
static enum ks_status step(struct ks_worker *w, struct ks_error *error)
{
    if (!w->connected)
        KS_TRY(connect_sink(w, error));
    if (attend(w, false))
        return resume(w, error);

    enum ks_supply supply;
    KS_TRY(fill(w, &supply, error));
    if (supply == KS_SUPPLY_SLOW)
        return flush(w, error);
    w->is_dry = supply != KS_SUPPLY_ENTRY;
    int64_t hold = TICK;
    if (!w->writer.busy) {
        KS_TRY(finish_write(w, error));
        give_memory_back(w);
        if (ks_load_is_open(&w->load) && (hold = ks_load_hold(&w->load)) <= 0)
            return commit_load(w, error);
        if (writable(w))
            hold = is_full(w) ? 0 : ks_pace_hold(&w->pace, w->filling, w->is_dry);
        if (hold <= 0)
            return look_ahead_and_write(w, error);
        if (!w->filling->entries.count)
            ks_retry_idle(&w->retry);
    }
    if ((w->is_dry || is_full(w)) && !w->ended && !w->run->stopping)
        ks_run_sleep(w->run, w->writer.wake, MIN(hold, TICK));
    return KS_OK;
}

static void mark_stale(struct ks_worker *w)
{
    ks_tables_mark_stale(&w->decoder.cache.tables, &w->writing->batch);
    if (w->writing->batch.rows.count) /* its tables may well have changed at the same time */
        ks_tables_mark_stale(&w->decoder.cache.tables, &w->filling->batch);
}

/* Nothing of the submitted batch was committed, so it goes back in front of the other. */
static void decode_again(struct ks_worker *w)
{
    ks_pending_undo(w->writing, 0);
    ks_pending_move(w->filling, 0, w->writing);
    ks_pending_clear(w->filling);
    swap_batches(w);
}

static bool can_rewind(const struct ks_worker *w, enum ks_status status)
{
    return (status == KS_OUTAGE || status == KS_FENCED) && w->feed->positions;
}

static void back_off(struct ks_worker *w, int64_t millis, bool idle)
{
    int64_t deadline = ks_now_millis() + millis, left;
    while ((left = deadline - ks_now_millis()) > 0 && !w->run->stopping) {
        ks_run_sleep(w->run, w->writer.wake, MIN(left, TICK));
        attend(w, idle);
    }
}

/* Returns false if the failure ends the worker. The writer is idle after one, and `writing` is
 * empty unless the failure was a write's. */
static bool recover(struct ks_worker *w, enum ks_status status, const struct ks_error *error)
{
    bool was_too_large = status == KS_OUTAGE && w->writing->decoded && !w->run->stopping &&
                         ks_pace_failed(&w->pace, w->writing, w->writer.millis);
    bool rewinds = can_rewind(w, status) || (status == KS_STALE && w->feed->is_open);
    if (status == KS_STALE)
        mark_stale(w);
    if (rewinds)
        rewind_feed(w);
    else if (status == KS_STALE || (was_too_large && w->writing->batch.is_unwritten))
        decode_again(w);
    else
        return false;
    w->connected &= status != KS_OUTAGE;

    int64_t pause = ks_retry_failed(&w->retry, status, error);
    back_off(w, was_too_large ? 0 : pause, rewinds);
    return true;
}

enum ks_status ks_worker_run(struct ks_worker *w, struct ks_error *error)
{
    for (;;) {
        bool last = w->ended || w->run->stopping;
        enum ks_status status = last ? drain(w, error) : step(w, error);
        if (status == KS_OK && last)
            return KS_OK;
        if (w->run->stopping && can_rewind(w, status)) {
            ks_log(KS_WARN, "%s; the next start goes on from the last commit", error->text);
            return KS_OK;
        }
        if (status != KS_OK && !recover(w, status, error)) {
            ks_waits_give_up(); /* the other workers must not keep its failure from being told */
            return status;
        }
    }
}

static enum ks_status open_feed(struct ks_worker *w, struct ks_error *error)
{
    if (w->run->replica.may_merge)
        return ks_replica_feed_open(w->run, w->writer.wake, &w->feed, error);
    if (w->run->from_kafka)
        return ks_kafka_feed_open(w->run, w->writer.wake, &w->feed, error);
    if (!w->run->host->input)
        return ks_letter_feed_open(w->run, &w->feed, error);
    w->feed = ks_input_feed_open(w->run->host->input);
    return KS_OK;
}

static enum ks_status start(struct ks_worker *w, int index, struct ks_error *error)
{
    KS_TRY(ks_decoder_start(&w->decoder, w->writer.sink, error));
    KS_TRY(ks_bad_records_open(&w->bad_records, w->run, index, error));
    return ks_recall_first_ids(w->run, w->writer.sink, error);
}

enum ks_status ks_worker_open(struct ks_run *run, int index, struct ks_worker **worker,
                              struct ks_error *error)
{
    const struct ks_sink_kind *kind = run->host->sink;
    bool dry = run->options.dry_run;
    struct ks_worker *w = *worker = ks_resize(NULL, sizeof *w);
    *w = (struct ks_worker){
        .run = run,
        .writer = {.kind = dry ? &ks_dry_run_sink : kind,
                   .sink = dry ? ks_dry_run_open(kind) : kind->open(run->settings, run->group),
                   .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
        .retry.metrics = run->metrics,
        .filling = &w->batches[0],
        .writing = &w->batches[1],
        .remaining = run->options.limit,
    };
    ks_pace_open(&w->pace, run);
    if (w->writer.kind->capabilities.calls_handler)
        w->writer.kind->adopt(w->writer.sink, run->host->handler);
    ks_decoder_open(&w->decoder, run);
    ks_bad_records_watch(&w->bad_records, w->filling);
    ks_bad_records_watch(&w->bad_records, w->writing);
    ks_writer_start(&w->writer, run);

    KS_TRY(connect_sink(w, error));
    KS_TRY(WAITING(w, KS_WAIT_KAFKA, "its services, at the start", start(w, index, error)));
    KS_TRY(open_feed(w, error));
    w->decoder.cache.tables.kafka = w->feed->kafka;
    w->decoder.cache.tables.partitions = w->feed->partitions;
    ks_ordering_open(&w->ordering, run, w->feed);
    return KS_OK;
}

void ks_worker_close(struct ks_worker *w)
{
    struct ks_wait wait = {0};
    ks_writer_stop(&w->writer);
    ks_wait_begin(&wait, KS_WAIT_KAFKA, "Kafka to let a worker leave");
    ks_stalls_close(&w->stalls);
    if (w->feed)
        w->feed->close(w->feed);
    ks_wait_begin(&wait, KS_WAIT_SINK, "the %s sink to close", w->writer.kind->name);
    w->writer.kind->close(w->writer.sink);
    ks_shares_close(w->writer.shares); /* a helper may be waiting for that very connection */
    ks_wait_end(&wait);
    close(w->writer.wake);
    ks_bad_records_close(&w->bad_records);
    ks_decoder_close(&w->decoder);
    ks_ordering_close(&w->ordering);
    ks_pending_free(&w->batches[0]);
    ks_pending_free(&w->batches[1]);
    ks_pending_free(&w->load.steps);
    free(w);
}
