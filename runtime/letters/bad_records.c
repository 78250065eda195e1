#include "runtime/letters/bad_records.h"

#include <inttypes.h>

#define PLACE "topic %s, partition %d, offset %" PRId64
#define PLACE_OF(record) (record)->rest->topic, (record)->rest->partition, (record)->offset

static const char *const stage_names[] = {
    [KS_IN_KEY] = "key",
    [KS_IN_VALUE] = "value",
    [KS_IN_TRANSFORM] = "transform",
    [KS_IN_WRITE] = "write",
};

enum ks_status ks_bad_records_open(struct ks_bad_records *bad, struct ks_run *run, int worker,
                                   struct ks_error *error)
{
    *bad = (struct ks_bad_records){.run = run};
    if (run->errors.topic && !run->options.dry_run)
        return ks_letter_topic_open(&bad->topic, run, worker, error);
    return KS_OK;
}

void ks_bad_records_close(struct ks_bad_records *bad)
{
    ks_kafka_close(&bad->topic.kafka);
}

enum ks_status ks_bad_record_stop(const struct ks_entry *entry, struct ks_error *error)
{
    return ks_fail(error, KS_FAULT, "bad record at " PLACE ": %s", PLACE_OF(entry->record),
                   entry->rejection->text);
}

static bool refused(struct ks_batch *batch, uint32_t record, const char *cause)
{
    struct ks_pending *pending = (struct ks_pending *)batch;
    ks_pending_reject(pending, &pending->entries.items[record], KS_IN_WRITE, NULL, cause);
    pending->bad_records->refused = record;
    return pending->bad_records->run->errors.action != KS_ACTION_STOP;
}

/* A skipped tombstone shows nothing about the records around it, so it does not end a series. */
static enum ks_status count_consecutive(struct ks_bad_records *bad,
                                        const struct ks_pending *pending, struct ks_error *error)
{
    int64_t count = bad->consecutive;
    ks_each_decoded(entry, pending) {
        if (!entry->record || entry->outcome == KS_OUTCOME_TOMBSTONE)
            continue;
        count = entry->rejection ? count + 1 : 0;
        if (count && count == bad->run->errors.max_consecutive)
            return ks_fail(error, KS_FAULT,
                           "%" PRId64 " bad records in a row reach errors.max_consecutive; the "
                           "last is at " PLACE ": %s",
                           count, PLACE_OF(entry->record), entry->rejection->text);
    }
    bad->consecutive_settled = count;
    return KS_OK;
}

static bool replays_table(const struct ks_run *run)
{
    return run->options.command == KS_COMMAND_REPLAY && run->errors.table;
}

static void list_letters(const struct ks_run *run, struct ks_pending *pending)
{
    struct ks_batch *batch = &pending->batch;
    bool replay = replays_table(run);
    ks_each_decoded(entry, pending) {
        if (replay && entry->record && !entry->rejection)
            ks_push(KS_HEAP, &batch->replayed, ks_unpacked(&pending->arena, entry->record));
        if (!replay && entry->rejection)
            ks_push(KS_HEAP, &batch->dead_letters,
                    {ks_letter_of(run, entry, &pending->arena),
                     stage_names[entry->rejection->stage], entry->rejection->text});
    }
}

static enum ks_status settle(struct ks_batch *batch, struct ks_error *error)
{
    struct ks_pending *pending = (struct ks_pending *)batch;
    struct ks_bad_records *bad = pending->bad_records;
    batch->dead_letters.count = batch->replayed.count = 0;
    bad->consecutive_settled = 0;
    bool all_well = !pending->has_rejections && !bad->consecutive && !replays_table(bad->run);
    if (bad->run->errors.action == KS_ACTION_STOP || all_well)
        return KS_OK;
    KS_TRY(count_consecutive(bad, pending, error));
    if (bad->run->errors.table)
        list_letters(bad->run, pending);
    return bad->topic.kafka.rk ? ks_letter_topic_send(&bad->topic, pending, error) : KS_OK;
}

void ks_bad_records_watch(struct ks_bad_records *bad, struct ks_pending *pending)
{
    pending->bad_records = bad;
    pending->batch.refused = refused;
    pending->batch.settle = settle;
}

static const char *verdict(const struct ks_run *run)
{
    if (run->options.command == KS_COMMAND_REPLAY)
        return "still a bad record";
    return run->errors.action == KS_ACTION_SKIP ? "skipped a bad record"
                                                : "dead letter for a bad record";
}

void ks_bad_records_committed(struct ks_bad_records *bad, const struct ks_pending *pending)
{
    int64_t outcomes[KS_OUTCOMES] = {0};
    ks_each_decoded(entry, pending) {
        if (!entry->record)
            continue;
        outcomes[entry->outcome]++;
        if (entry->rejection)
            ks_log(KS_WARN, "%s at " PLACE ": %s", verdict(bad->run), PLACE_OF(entry->record),
                   entry->rejection->text);
    }
    outcomes[KS_OUTCOME_UNMATCHED] = (int64_t)pending->batch.unmatched;
    outcomes[KS_OUTCOME_WRITTEN] -= outcomes[KS_OUTCOME_UNMATCHED];
    for (int i = 0; i < KS_OUTCOMES; i++) {
        bad->uncommitted[i] = outcomes[i] + (pending->batch.continues ? bad->uncommitted[i] : 0);
        if (!pending->batch.stays_open)
            bad->run->outcomes[i] += bad->uncommitted[i];
    }
    bad->consecutive = bad->consecutive_settled;
}
