/* A partition's position may be known to the sink, to this worker from before, and to the group.
 * They are believed in that order, except that a sink which commits the group's offsets makes the
 * group the first. A partition that none of them knows starts where the spec says.
 *
 * Where the sink stores offsets, a claim also raises the partition's owner epoch there. Each write
 * compares that epoch, so an earlier owner that is still running can commit nothing more. */
#include "runtime/offsets/claim.h"

#include <inttypes.h>

#include "runtime/offsets/belonging.h"
#include "runtime/offsets/recall.h"

static const struct ks_partition *held_as(const struct ks_partitions *held,
                                          const struct ks_partition *partition)
{
    const struct ks_partition *found =
        ks_partitions_find(held, partition->position.topic, partition->position.partition);
    return found && found->owned ? found : NULL;
}

/* Whoever owns the partition: deleting a topic makes the group rebalance. */
static enum ks_status check(const struct ks_run *run, const struct ks_partition *partition,
                            const struct ks_partitions *before, struct ks_error *error)
{
    KS_TRY(ks_partition_check(partition, run, error));
    const struct ks_partition *known =
        ks_partitions_find(before, partition->position.topic, partition->position.partition);
    if (!known || partition->stored)
        return KS_OK;
    if (run->stores_offsets && known->owned)
        return ks_partition_fail(partition, error, "its offset has vanished from the database");
    return ks_partition_check_identity(partition, &known->position, error);
}

/* A bounded run may never fetch from a partition, so it cannot leave this to the consumer. */
static enum ks_status check_within_log(const struct ks_partition *partition, int64_t offset,
                                       struct ks_error *error)
{
    if (offset <= partition->log_end)
        return KS_OK;
    return ks_partition_fail(partition, error,
                             "offset %" PRId64 " is outside the log, which ends at %" PRId64,
                             offset, partition->log_end);
}

static void take_offset(struct ks_partition *partition, const struct ks_position *from)
{
    partition->position.offset = from->offset;
    partition->position.leader_epoch = from->leader_epoch;
    partition->position.owner_epoch = from->owner_epoch;
}

/* Leaves the offset negative if the partition has never been read. */
static void recall(const struct ks_run *run, struct ks_partition *partition,
                   const struct ks_partition *held, struct ks_arena *arena)
{
    bool previews_backfill = run->options.dry_run && run->options.from != KS_NO_TIME;
    bool sink_knows_better = run->sink_commits && partition->group.offset >= 0;
    if (partition->stored) {
        take_offset(partition, partition->stored);
        if (!partition->position.topic_id)
            partition->position.topic_id = partition->stored->topic_id;
    } else if (held && !sink_knows_better) {
        take_offset(partition, &held->position);
        partition->is_ours = true;
        partition->note = ks_note_parse(arena, ks_note_print(arena, &held->note));
    } else if (partition->group.offset >= 0 && !previews_backfill) {
        take_offset(partition,
                    &(struct ks_position){.offset = partition->group.offset,
                                          .leader_epoch = partition->group.leader_epoch});
    }
}

/* All that such a partition holds is later than the pipeline's first start. */
static bool was_added_later(const struct ks_partitions *now, const struct ks_partition *partition)
{
    const struct ks_position *position = &partition->position;
    int32_t at_first = ks_partitions_find(now, position->topic, 0)->note.partitions;
    return !partition->end || (at_first && position->partition >= at_first);
}

static enum ks_status choose_starts(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_partitions *now, struct ks_error *error)
{
    const int64_t *at_time = NULL;
    KS_TRY(ks_partitions_measure(now, kafka, error));
    if (run->options.from != KS_NO_TIME)
        KS_TRY(ks_partitions_at_time(now, kafka, run->options.from, &at_time, error));

    for (size_t i = 0; i < now->count; i++) {
        struct ks_partition *partition = &now->items[i];
        if (partition->position.offset >= 0)
            continue;
        bool latest = run->start_at_latest && !run->revisits && !was_added_later(now, partition);
        int64_t start = latest ? partition->log_end : partition->log_start;
        ks_partition_place(partition, at_time ? at_time[i] : start);
    }
    return KS_OK;
}

/* What was read a moment ago may lack a commit in flight; what the claim returns does not. */
static enum ks_status claim_stored(const struct ks_run *run, struct ks_sink *sink,
                                   struct ks_partitions *now, struct ks_error *error)
{
    struct ks_positions positions = ks_partitions_owned(now);
    if (!positions.count)
        return KS_OK;

    KS_TRY(run->host->sink->offsets->claim(sink, &now->arena, &positions, error));
    ks_each(position, &positions) {
        struct ks_partition *partition =
            ks_partitions_find(now, position->topic, position->partition);
        KS_TRY(ks_partition_check_identity(partition, position, error));
        take_offset(partition, position);
        partition->note = ks_note_parse(&now->arena, position->note);
        partition->stored_note = ks_note_hash(position->note);
    }
    return KS_OK;
}

enum ks_status ks_claim(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *before,
                        struct ks_error *error)
{
    bool needs_log = run->bounded;
    KS_TRY(ks_belonging_check_all(run, sink, now, false, error));
    ks_each(partition, now) {
        KS_TRY(check(run, partition, before, error));
        if (partition->stored)
            ks_end_recede(run, partition->end, partition->stored->offset);
        if (!partition->owned)
            continue;
        recall(run, partition, held_as(before, partition), &now->arena);
        needs_log |= partition->position.offset < 0;
    }
    if (needs_log)
        KS_TRY(choose_starts(run, kafka, now, error));
    ks_each(partition, now)
        if (partition->owned && run->bounded)
            KS_TRY(check_within_log(partition, partition->position.offset, error));
    KS_TRY(ks_belonging_adopt(run, sink, now, error));
    if (run->stores_offsets) {
        KS_TRY(claim_stored(run, sink, now, error));
        KS_TRY(ks_belonging_check_all(run, sink, now, false, error));
        ks_each(partition, now)
            if (partition->owned)
                ks_end_recede(run, partition->end, partition->position.offset);
    }
    ks_first_ids_take(run, now);
    return KS_OK;
}

enum ks_status ks_claim_commit(const struct ks_run *run, struct ks_kafka *kafka,
                               const struct ks_partitions *partitions, struct ks_error *error)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    ks_each(partition, partitions)
        if (partition->owned)
            ks_partition_list(partition, run, list);
    enum ks_status status = ks_kafka_commit(kafka, list, error);
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}

static void reset_notes(const struct ks_run *run, struct ks_partitions *now)
{
    ks_each(partition, now)
        if (partition->owned)
            ks_belonging_reset(run, partition);
}

static bool has_other_note(struct ks_partitions *now, const struct ks_positions *wanted)
{
    ks_each(position, wanted)
        if (ks_partitions_find(now, position->topic, position->partition)->stored_note !=
            ks_note_hash(position->note))
            return true;
    return false;
}

enum ks_status ks_claim_notes(const struct ks_run *run, struct ks_kafka *kafka,
                              struct ks_sink *sink, struct ks_partitions *now, bool only_if_empty,
                              struct ks_error *error)
{
    ks_each(partition, now)
        if (partition->owned)
            recall(run, partition, NULL, &now->arena);
    reset_notes(run, now);
    if (only_if_empty || !run->stores_offsets)
        KS_TRY(ks_claim_commit(run, kafka, now, error));

    /* A batch that commits meanwhile keeps its note; but its writer is fenced from then on. */
    while (run->stores_offsets) {
        struct ks_positions wanted = ks_partitions_owned(now);
        KS_TRY(claim_stored(run, sink, now, error));
        if (only_if_empty || !has_other_note(now, &wanted))
            break;
        reset_notes(run, now);
    }
    return KS_OK;
}

static enum ks_status note_ends(struct ks_run *run, struct ks_kafka *kafka,
                                struct ks_partitions *now, bool has_claimed, struct ks_error *error)
{
    KS_TRY(ks_partitions_measure(now, kafka, error));
    ks_each(partition, now) {
        int64_t written = !run->stores_offsets ? partition->group.offset
                          : partition->stored  ? partition->stored->offset
                                               : -1;
        KS_TRY(check_within_log(partition, written, error));
        if (partition->end && partition->end->offset > partition->log_end)
            return ks_fail(error, KS_FAULT,
                           "topic %s, partition %d: the run's end, offset %" PRId64
                           ", is outside the log, which has been cut back to %" PRId64
                           "; start the run again",
                           partition->position.topic, partition->position.partition,
                           partition->end->offset, partition->log_end);
        /* With nothing to read, a run still claims an offset that does not say what it filled. */
        if (has_claimed || partition->note.sink || !partition->destinations.count)
            ks_end_approach(run, partition->end, written);
    }
    return KS_OK;
}

enum ks_status ks_audit(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *held,
                        struct ks_error *error)
{
    KS_TRY(ks_belonging_check_all(run, sink, now, false, error));
    ks_each(partition, now) {
        const struct ks_partition *mine = held_as(held, partition);
        KS_TRY(check(run, partition, held, error));
        /* Behind a pooler, a failover can take commits back without breaking the connection. */
        if (mine && partition->stored &&
            (partition->stored->owner_epoch != mine->position.owner_epoch ||
             partition->stored->offset != mine->position.offset))
            return ks_fail(error, KS_FENCED,
                           "the offset of topic %s, partition %d was taken over or moved",
                           mine->position.topic, mine->position.partition);
    }
    return run->bounded && !run->options.dry_run
               ? note_ends(run, kafka, now, held->count > 0, error)
               : KS_OK;
}
