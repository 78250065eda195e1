#include "runtime/program/offsets.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/output.h"
#include "runtime/codecs/quote.h"
#include "runtime/offsets/belonging.h"
#include "runtime/offsets/claim.h"
#include "runtime/source/consumer.h"
#include "runtime/source/lag.h"

struct command {
    struct ks_run *run;
    struct ks_consumer consumer; /* never joins the group */
    struct ks_sink *sink;
    struct ks_partitions partitions; /* those that are to change are `owned` */
};

static enum ks_status look(struct command *c, struct ks_error *error)
{
    ks_partitions_free(&c->partitions);
    KS_TRY(ks_partitions_read(&c->partitions, c->run, &c->consumer.kafka, c->sink, error));
    return ks_partitions_measure(&c->partitions, &c->consumer.kafka, error);
}

static enum ks_status aim(struct ks_partition *partition, int64_t offset, struct ks_error *error)
{
    if (offset < partition->log_start || offset > partition->log_end)
        return ks_fail(error, KS_FAULT,
                       "topic %s, partition %d: offset %" PRId64
                       " is outside the log, which runs from %" PRId64 " to %" PRId64,
                       partition->position.topic, partition->position.partition, offset,
                       partition->log_start, partition->log_end);
    ks_partition_place(partition, offset);
    return KS_OK;
}

static enum ks_status aim_chosen(struct command *c, struct ks_error *error)
{
    ks_each(choice, &c->run->options.set) {
        struct ks_partition *partition =
            ks_partitions_find(&c->partitions, choice->topic, choice->partition);
        if (!partition)
            return ks_fail(error, KS_FAULT, "the pipeline reads no partition %d of a topic %s",
                           choice->partition, choice->topic);
        KS_TRY(aim(partition, choice->offset, error));
    }
    return KS_OK;
}

static enum ks_status aim_all(struct command *c, struct ks_error *error)
{
    const struct ks_options *options = &c->run->options;
    const int64_t *at_time = NULL;
    if (options->reset == KS_RESET_TIME)
        KS_TRY(ks_partitions_at_time(&c->partitions, &c->consumer.kafka, options->reset_time,
                                     &at_time, error));
    for (size_t i = 0; i < c->partitions.count; i++) {
        struct ks_partition *partition = &c->partitions.items[i];
        int64_t offset = at_time                               ? at_time[i]
                         : options->reset == KS_RESET_EARLIEST ? partition->log_start
                         : options->reset == KS_RESET_LATEST   ? partition->log_end
                                                               : partition->group.offset;
        if (offset >= 0)
            KS_TRY(aim(partition, offset, error));
    }
    return KS_OK;
}

static enum ks_status refuse_members(const struct command *c, enum ks_status status,
                                     struct ks_error *error)
{
    if (status != KS_FENCED)
        return status;
    return ks_fail(error, KS_FAULT, "group %s has running members; stop them first", c->run->group);
}

/* --reset starts over, so the offsets are this spec's from then on. --set only passes records. */
static enum ks_status move(struct command *c, struct ks_error *error)
{
    const struct ks_run *run = c->run;
    KS_TRY(run->options.reset ? aim_all(c, error) : aim_chosen(c, error));
    ks_each(partition, &c->partitions) {
        partition->owned = partition->position.offset >= 0;
        if (run->options.reset || !partition->note.sink)
            ks_belonging_reset(run, partition);
    }
    struct ks_positions positions = ks_partitions_owned(&c->partitions);
    if (!positions.count)
        return ks_fail(error, KS_FAULT, "group %s has no offsets to move to", run->group);
    if (run->stores_offsets)
        KS_TRY(run->host->sink->offsets->move(c->sink, &positions, error));

    /* If the offsets are stored, members are fenced, and commit the new ones themselves. */
    enum ks_status status = ks_claim_commit(run, &c->consumer.kafka, &c->partitions, error);
    if (status != KS_FENCED || !run->stores_offsets)
        KS_TRY(refuse_members(c, status, error));
    return look(c, error);
}

static enum ks_status accept_gap(struct command *c, struct ks_error *error)
{
    ks_each(partition, &c->partitions) {
        KS_TRY(ks_partition_check(partition, c->run, error));
        partition->owned = partition->stored || partition->group.offset >= 0;
    }
    enum ks_status status =
        ks_claim_notes(c->run, &c->consumer.kafka, c->sink, &c->partitions, false, error);
    KS_TRY(refuse_members(c, status, error));
    return look(c, error);
}

static const char *number_or(struct ks_arena *arena, int64_t number, const char *none)
{
    return number < 0 ? none : ks_format(arena, "%" PRId64, number);
}

/* Gives each partition's high watermark, and then has `log_end` measured again. In this order, only
 * an open transaction leaves that the lower. */
static enum ks_status find_watermarks(struct command *c, int64_t **watermarks,
                                      struct ks_error *error)
{
    struct ks_kafka kafka;
    enum ks_status status = ks_lag_client_open(&kafka, c->run->settings, error);
    if (status == KS_OK)
        status = ks_kafka_reach(&kafka, error);
    if (status == KS_OK)
        status = ks_partitions_measure(&c->partitions, &kafka, error);
    ks_kafka_close(&kafka);
    KS_TRY(status);
    *watermarks = ks_new_array(&c->partitions.arena, int64_t, c->partitions.count);
    for (size_t i = 0; i < c->partitions.count; i++)
        (*watermarks)[i] = c->partitions.items[i].log_end;
    return ks_partitions_measure(&c->partitions, &c->consumer.kafka, error);
}

/* A negative offset or lag is none. */
struct standing {
    const struct ks_position *position;
    int64_t offset, end, lag;
};

struct standings {
    struct standing *items;
    size_t count, capacity;
};

static void print_table(struct command *c, const struct standings *standings)
{
    struct ks_arena *arena = &c->partitions.arena;
    int width = (int)strlen("TOPIC");
    ks_each(topic, &c->partitions.topics)
        if ((int)strlen(*topic) > width)
            width = (int)strlen(*topic);

    printf("%-*s  %9s  %12s  %12s  %12s\n", width, "TOPIC", "PARTITION", "OFFSET", "END", "LAG");
    ks_each(row, standings)
        printf("%-*s  %9d  %12s  %12" PRId64 "  %12s\n", width, row->position->topic,
               row->position->partition, number_or(arena, row->offset, "-"), row->end,
               number_or(arena, row->lag, "-"));
}

/* The whole lag is null if any is, so that a script cannot take a lost offset for no lag. */
static void print_json(struct command *c, const struct standings *standings)
{
    struct ks_arena *arena = &c->partitions.arena;
    int64_t lag = 0;
    ks_each(row, standings)
        lag = lag < 0 || row->lag < 0 ? -1 : lag + row->lag;

    printf("{\"group\":%s,\"lag\":%s,\"partitions\":[", ks_json_quoted(arena, c->run->group),
           number_or(arena, lag, "null"));
    ks_each(row, standings)
        printf("%s\n{\"topic\":%s,\"partition\":%d,\"offset\":%s,\"end\":%" PRId64 ",\"lag\":%s}",
               row == standings->items ? "" : ",", ks_json_quoted(arena, row->position->topic),
               row->position->partition, number_or(arena, row->offset, "null"), row->end,
               number_or(arena, row->lag, "null"));
    puts("\n]}");
}

static void show(struct command *c, const int64_t *watermarks)
{
    struct standings standings = {0};
    ks_each(partition, &c->partitions) {
        int64_t offset = partition->stored ? partition->stored->offset : partition->group.offset;
        int64_t start = c->run->start_at_latest ? partition->log_end : partition->log_start;
        int64_t end = MAX(partition->log_end, watermarks[partition - c->partitions.items]);
        ks_push(&c->partitions.arena, &standings,
                {&partition->position, offset, end, end - (offset < 0 ? start : offset)});
        if (partition->log_end < end)
            ks_log(
                KS_WARN,
                "topic %s, partition %d: an open transaction holds back the offsets from %" PRId64,
                partition->position.topic, partition->position.partition, partition->log_end);
        struct ks_error problem;
        if (ks_partition_check(partition, c->run, &problem) != KS_OK)
            ks_log(KS_WARN, "%s", problem.text);
    }
    (c->run->options.json ? print_json : print_table)(c, &standings);
    struct ks_error problem;
    struct ks_sink *sink = c->run->stores_offsets ? c->sink : NULL;
    if (ks_belonging_check_all(c->run, sink, &c->partitions, false, &problem) != KS_OK)
        ks_log(KS_WARN, "%s", problem.text);
}

static enum ks_status carry_out(struct command *c, struct ks_error *error)
{
    const struct ks_run *run = c->run;
    KS_TRY(ks_consumer_open(&c->consumer, run->settings, run->group, -1, error));
    if (run->stores_offsets)
        KS_TRY(run->host->sink->connect(c->sink, error));
    KS_TRY(look(c, error));
    if (run->options.reset || run->options.set.count)
        KS_TRY(move(c, error));
    if (run->options.accept_gap)
        KS_TRY(accept_gap(c, error));
    int64_t *watermarks;
    KS_TRY(find_watermarks(c, &watermarks, error));
    show(c, watermarks);
    return ks_flush_output(error);
}

enum ks_status ks_offsets_command(struct ks_run *run, struct ks_error *error)
{
    struct command c = {.run = run, .sink = run->host->sink->open(run->settings, run->group)};
    enum ks_status status = carry_out(&c, error);
    ks_partitions_free(&c.partitions);
    ks_consumer_close(&c.consumer);
    run->host->sink->close(c.sink);
    return status;
}
