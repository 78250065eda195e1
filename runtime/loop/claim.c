#include "runtime/loop/claim.h"

#include <inttypes.h>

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
                   const struct ks_partition *held)
{
    bool previews_backfill = run->options.dry_run && run->options.from != KS_NO_TIME;
    bool sink_knows_better = run->sink_commits && partition->group.offset >= 0;
    if (partition->stored)
        take_offset(partition, partition->stored);
    else if (held && !sink_knows_better)
        take_offset(partition, &held->position);
    else if (partition->group.offset >= 0 && !previews_backfill)
        take_offset(partition,
                    &(struct ks_position){.offset = partition->group.offset,
                                          .leader_epoch = partition->group.leader_epoch});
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
        /* All that a partition added during the run holds is later than the run's start. */
        bool latest = run->start_at_latest && !run->revisits && partition->end;
        int64_t start = latest ? partition->log_end : partition->log_start;
        ks_partition_place(partition, at_time ? at_time[i] : start);
    }
    return KS_OK;
}

/* What was read a moment ago may lack a commit in flight; what the claim returns does not. */
static enum ks_status claim_stored(struct ks_run *run, struct ks_sink *sink,
                                   struct ks_partitions *now, struct ks_error *error)
{
    struct ks_positions positions = {0};
    ks_each(partition, now)
        if (partition->owned)
            ks_push(&now->arena, &positions, partition->position);
    if (!positions.count)
        return KS_OK;

    KS_TRY(run->host->sink->offsets->claim(sink, &now->arena, &positions, error));
    ks_each(position, &positions) {
        struct ks_partition *partition =
            ks_partitions_find(now, position->topic, position->partition);
        KS_TRY(ks_partition_check_identity(partition, position, error));
        take_offset(partition, position);
        ks_end_recede(run, partition->end, position->offset);
    }
    return KS_OK;
}

enum ks_status ks_claim(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *before,
                        struct ks_error *error)
{
    bool needs_log = run->bounded;
    ks_each(partition, now) {
        KS_TRY(check(run, partition, before, error));
        if (partition->stored)
            ks_end_recede(run, partition->end, partition->stored->offset);
        if (!partition->owned)
            continue;
        recall(run, partition, held_as(before, partition));
        needs_log |= partition->position.offset < 0;
    }
    if (needs_log)
        KS_TRY(choose_starts(run, kafka, now, error));
    ks_each(partition, now)
        if (partition->owned && run->bounded)
            KS_TRY(check_within_log(partition, partition->position.offset, error));
    return run->stores_offsets ? claim_stored(run, sink, now, error) : KS_OK;
}

static enum ks_status note_ends(struct ks_run *run, struct ks_kafka *kafka,
                                struct ks_partitions *now, struct ks_error *error)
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
        ks_end_approach(run, partition->end, written);
    }
    return KS_OK;
}

enum ks_status ks_audit(struct ks_run *run, struct ks_kafka *kafka, struct ks_partitions *now,
                        const struct ks_partitions *held, struct ks_error *error)
{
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
    return run->bounded && !run->options.dry_run ? note_ends(run, kafka, now, error) : KS_OK;
}
