/* A partition's note says which snapshot its first rows were from. A later row of the same table is
 * from another if it has another position in the source's log, or is marked as the table's first.
 *
 * That is no harm if the first snapshot had ended, and the second was asked for. One partition
 * cannot tell, so all the others' last records before that row are read again. If none is a change,
 * nor the first snapshot's last row, the connector never got that far. */
#include "runtime/replica/retake.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/offsets/partitions.h"
#include "runtime/source/reread.h"

/* Looking at every record would slow the snapshot down, and a restart leaves a pause. */
enum {
    SHORTEST_RESTART = 50, /* milliseconds */
    SAMPLE = 1024,         /* offsets, for a topic whose times are not its producer's */
    MOST_PASSED = 3,       /* offsets that tell nothing: a tombstone, a transaction's marker */
};

/* Into a row that follows those of an earlier snapshot. */
struct inquiry {
    const struct ks_message *message;
    struct ks_change change;
    struct ks_snapshot_note earlier;

    struct ks_rereader rereader;
    bool had_ended;
    int64_t stopped_at; /* the time of the last row that is known to be from before */
};

static enum ks_status read_change(struct ks_retakes *retakes, const struct ks_message *message,
                                  struct ks_change *out, struct ks_error *error)
{
    struct ks_change_reader *reader = (void *)ks_map_find(&retakes->by_topic, message->topic);
    if (!reader) {
        reader = ks_new(&retakes->arena, struct ks_change_reader);
        reader->framing = retakes->framing;
        reader->topic = ks_strdup(&retakes->arena, message->topic);
        ks_map_set(&retakes->by_topic, &retakes->arena, reader->topic, reader);
        ks_push(&retakes->arena, &retakes->readers, reader);
    }
    return ks_read_change(reader, retakes->format, message, out, error);
}

static bool has_boundaries(const struct ks_retakes *retakes, const char *topic)
{
    const char *name = retakes->run->replica.transactions;
    return name && strcmp(name, topic) == 0;
}

/* Of an idle source, both snapshots have one position. Another table may then be in its second. */
static bool is_from_before(const struct inquiry *inquiry, const struct ks_change *row)
{
    return row->snapshot != inquiry->change.snapshot ||
           (row->snapshot == inquiry->earlier.id && row->table == inquiry->change.table);
}

static void weigh(struct ks_retakes *retakes, struct inquiry *inquiry,
                  const struct ks_message *message, const struct ks_change *change)
{
    int64_t time = message->timestamp.i;
    bool is_boundary = has_boundaries(retakes, message->topic);
    if (time < inquiry->earlier.time || (!is_boundary && change->server != inquiry->change.server))
        return;
    if (is_boundary || !change->snapshot || change->ends_snapshot) {
        inquiry->had_ended = true;
        retakes->ended_at = time;
        retakes->ended_server = inquiry->change.server;
    } else if (is_from_before(inquiry, change)) {
        inquiry->stopped_at = MAX(inquiry->stopped_at, time);
    }
}

static enum ks_status weigh_last(struct ks_retakes *retakes, struct inquiry *inquiry,
                                 const struct ks_position *position, int64_t end,
                                 struct ks_error *error)
{
    for (int64_t offset = end - 1; offset >= MAX(end - MOST_PASSED, 0); offset--) {
        const struct ks_message *message;
        struct ks_change change;
        KS_TRY(ks_reread_offset(&inquiry->rereader, position->topic, position->partition, offset,
                                &message, error));
        if (!message || message->value.null)
            continue;
        KS_TRY(read_change(retakes, message, &change, error));
        weigh(retakes, inquiry, message, &change);
        break;
    }
    return KS_OK;
}

static enum ks_status inquire(struct ks_retakes *retakes, struct inquiry *inquiry,
                              struct ks_error *error)
{
    const struct ks_partitions *all = retakes->partitions;
    rd_kafka_topic_partition_list_t *until = rd_kafka_topic_partition_list_new((int)all->count);
    ks_each(partition, all)
        ks_position_list(&partition->position, until)->offset = RD_KAFKA_OFFSET_END;
    rd_kafka_topic_partition_list_t *ends = rd_kafka_topic_partition_list_copy(until);
    for (int i = 0; i < until->cnt; i++)
        until->elems[i].offset = inquiry->message->timestamp.i;

    /* In this order, what comes meanwhile is not taken for an earlier record. */
    enum ks_status status = ks_kafka_look_up(retakes->kafka, ends, error);
    if (status == KS_OK)
        status = ks_kafka_look_up(retakes->kafka, until, error);
    for (int i = 0; i < until->cnt && status == KS_OK && !inquiry->had_ended; i++) {
        int64_t end = until->elems[i].offset >= 0 ? until->elems[i].offset : ends->elems[i].offset;
        status = weigh_last(retakes, inquiry, &all->items[i].position, end, error);
    }
    rd_kafka_topic_partition_list_destroy(until);
    rd_kafka_topic_partition_list_destroy(ends);
    ks_rereader_close(&inquiry->rereader);
    return status;
}

static enum ks_status check_earlier(struct ks_retakes *retakes, const struct ks_arrival *arrival,
                                    const struct ks_change *change, struct ks_error *error)
{
    const struct ks_message *message = arrival->message;
    const struct ks_snapshot_note *earlier = &arrival->partition->note.snapshot;
    struct inquiry inquiry = {
        message,
        *change,
        *earlier,
        {retakes->run->settings, .group = retakes->run->group},
        .had_ended = retakes->ended_server == change->server &&
                     retakes->ended_at >= earlier->time && retakes->ended_at < message->timestamp.i,
        .stopped_at = earlier->time,
    };
    if (!inquiry.had_ended)
        KS_TRY(inquire(retakes, &inquiry, error));
    if (inquiry.had_ended)
        return KS_OK;
    return ks_partition_fail(
        arrival->partition, error,
        "at offset %" PRId64 " the connector takes a snapshot again that it had not finished, so "
        "the tables may keep rows that the source has deleted since, or get rows twice; empty "
        "them, and go on from the new snapshot with `kspec offsets --reset %" PRId64 "`",
        message->offset, inquiry.stopped_at + 1);
}

static bool is_worth_a_look(struct ks_partition *partition, const struct ks_message *message)
{
    if (message->value.null || message->timestamp.null)
        return false;
    int64_t pause = llabs(message->timestamp.i - partition->last_time);
    partition->last_time = message->timestamp.i;
    return pause >= SHORTEST_RESTART || message->offset % SAMPLE == 0;
}

enum ks_status ks_retakes_watch(struct ks_retakes *retakes, const struct ks_arrival *arrival,
                                struct ks_error *error)
{
    const struct ks_message *message = arrival->message;
    struct ks_snapshot_note *note = &arrival->partition->note.snapshot;
    if (!message || !retakes->run->replica.deletes ||
        !is_worth_a_look(arrival->partition, message) || has_boundaries(retakes, message->topic) ||
        (note->id && message->offset <= note->offset))
        return KS_OK;

    struct ks_change change;
    KS_TRY(read_change(retakes, message, &change, error));
    if (change.kind == KS_CHANGE_EVENT)
        *note = (struct ks_snapshot_note){0};
    if (!change.snapshot)
        return KS_OK;
    if (note->id) {
        if (note->table != (uint32_t)change.table ||
            (note->id == change.snapshot && !change.starts_table))
            return KS_OK;
        KS_TRY(check_earlier(retakes, arrival, &change, error));
    }
    *note = (struct ks_snapshot_note){change.snapshot, (uint32_t)change.table, message->offset,
                                      message->timestamp.i};
    return KS_OK;
}

void ks_retakes_close(struct ks_retakes *retakes)
{
    ks_each(reader, &retakes->readers)
        ks_change_reader_close(*reader);
    ks_arena_free(&retakes->arena);
}
