/* Runs records through the pipeline's own decoder, and puts their rows on the tape. A record that
 * makes none is there too, so that all can be counted once it is known where the ranges end. */
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/catalogue/identifier.h"
#include "runtime/replica/merge.h"
#include "runtime/verify/verification.h"

enum {
    CHUNK_SIZE = 128 << 10,
    MOST_NEEDS = 100000, /* of one record, which may have a table for each item */
    MOST_WIDENINGS = 2,
};

struct ks_record_reader {
    struct ks_verification *v;
    struct ks_decoder decoder;
    struct ks_pending pending;
    struct ks_buffer chunk;
    bool has_started;

    /* Until the decoder next frees its targets. */
    struct ks_map writes;
    struct ks_arena arena;
    const struct ks_target *last_target;
    const struct ks_verified_write *last_write;

    struct ks_change_format change_format;
    struct ks_framing *change_framing;
};

struct ks_record_reader *ks_record_reader_open(struct ks_verification *v)
{
    struct ks_record_reader *r = ks_new(&v->arena, struct ks_record_reader);
    r->v = v;
    ks_decoder_open(&r->decoder, v->run);
    r->decoder.cache.tables.kafka = &v->reader.consumer.kafka;
    if (v->run->replica.may_merge) {
        r->change_format = ks_change_format_of(v->run);
        r->change_framing = ks_framing_open(v->run->settings, false, r->decoder.registry);
        ks_framing_use_file(r->change_framing, r->change_format.file, NULL);
    }
    return r;
}

void ks_record_reader_close(struct ks_record_reader *r)
{
    ks_each(range, &r->v->ranges)
        if ((*range)->changes)
            ks_change_reader_close((*range)->changes);
    if (r->change_framing)
        ks_framing_close(r->change_framing);
    ks_decoder_close(&r->decoder);
    ks_pending_free(&r->pending);
    ks_buffer_free(&r->chunk);
    ks_arena_free(&r->arena);
}

static void end_chunk(struct ks_record_reader *r)
{
    size_t size = ks_buffer_size(&r->chunk);
    if (size) {
        ks_tape_put(&r->v->tape, &size, sizeof size);
        ks_tape_put(&r->v->tape, r->chunk.start, size);
    }
    ks_buffer_truncate(&r->chunk, 0);
    ks_pending_clear(&r->pending);
}

/* A pipeline that merges change events drops those that the connector has sent again. */
static enum ks_status place_change(struct ks_record_reader *r, struct ks_range *range,
                                   const struct ks_message *message, struct ks_taped_row *row,
                                   bool *is_repeat, struct ks_error *error)
{
    if (!range->changes) {
        range->changes = ks_new(&r->v->arena, struct ks_change_reader);
        range->changes->framing = r->change_framing;
        range->changes->topic = range->partition.position.topic;
    }
    struct ks_change change = {0};
    KS_TRY(ks_read_change(range->changes, &r->change_format, message, &change, error));
    bool is_event = change.kind == KS_CHANGE_EVENT;
    *is_repeat = is_event ? ks_is_repeat(&change, &range->progress)
                          : change.kind == KS_CHANGE_TOMBSTONE && range->progress.awaits_tombstone;
    struct ks_passage passage = ks_passage_of(&change, *is_repeat);
    ks_passage_apply(&passage, &range->progress);
    row->source_order = is_event ? change.at.order : 0;
    row->source_number = change.at.number;
    return KS_OK;
}

/* For the table that the decoder has just found to be absent, whose rows it is to pass over. */
static void note_absent(struct ks_record_reader *r, const struct ks_table *plan)
{
    r->decoder.absent.items[r->decoder.absent.count - 1].drops_rows = true;
    struct ks_error unused; /* the decoder has resolved the same names */
    struct ks_settings settings = {r->v->run->settings, &r->arena, KS_OK, &unused};
    const char *topic = ks_buffer_text(&r->decoder.target_topic);
    ks_verified_table(r->v, ks_resolve_name(&settings, "sink.schema", plan->schema, topic),
                      ks_resolve_name(&settings, "sink.table", plan->name, topic), NULL);
}

static enum ks_status provide(struct ks_record_reader *r, struct ks_error *error)
{
    struct ks_decoder *decoder = &r->decoder;
    size_t absent = decoder->absent.count;
    bool needs_table = decoder->need == KS_NEED_TABLE && (decoder->needed_write->op <= KS_UPDATE ||
                                                          decoder->needed_write->one_of_equals);
    r->writes = (struct ks_map){0};
    r->last_target = NULL;
    ks_arena_reset(&r->arena);
    KS_TRY(ks_decoder_provide(decoder, r->v->sink, error));
    if (needs_table && decoder->absent.count > absent)
        note_absent(r, decoder->needed_write->table);
    return KS_OK;
}

/* A value that no column has been widened for is one that the pipeline has not written. */
static enum ks_status decode(struct ks_record_reader *r, const struct ks_arrival *arrival,
                             bool *is_bad, struct ks_error *error)
{
    struct ks_pending *pending = &r->pending;
    for (int needs = 0, widenings = 0; needs < MOST_NEEDS; needs++) {
        ks_pending_add(pending, arrival);
        enum ks_status status = ks_decode(&r->decoder, pending, error);
        if (status == KS_OK && !r->decoder.need) {
            *is_bad = pending->entries.items[pending->decoded - 1].rejection;
            return KS_OK;
        }
        ks_pending_clear(pending);
        *is_bad = r->decoder.need == KS_NEED_ROOM && ++widenings > MOST_WIDENINGS;
        if (*is_bad)
            return KS_OK;
        if (status == KS_OK)
            status = provide(r, error);
        if (status != KS_STALE)
            KS_TRY(status);
    }
    return ks_fail(error, KS_FAULT, "the tables of topic %s keep changing",
                   arrival->message->topic);
}

static const struct ks_verified_write *write_for(struct ks_record_reader *r,
                                                 const struct ks_target *target)
{
    if (target == r->last_target)
        return r->last_write;
    r->last_target = target;
    r->last_write = ks_map_get(&r->writes, (const void *)&target, sizeof target);
    struct ks_verified_table *table =
        r->last_write ? NULL : ks_verified_table(r->v, target->schema, target->table, target->live);
    if (table) {
        r->last_write =
            ks_verified_write(r->v, table, r->decoder.topic->code.stream, target->write);
        ks_map_put(&r->writes, &r->arena, (const void *)&target, sizeof target, r->last_write);
    }
    return r->last_write;
}

static void put_rows(struct ks_record_reader *r, struct ks_taped_row *taped)
{
    struct ks_pending *pending = &r->pending;
    ks_each(row, &pending->batch.rows) {
        const struct ks_verified_write *write = write_for(r, row->target);
        if (!write)
            continue;
        write->table->has_had_value |= !r->decoder.message.value.null;
        taped->origin.write = write->number;
        taped->size = row->size;
        ks_put(&r->chunk, taped, sizeof *taped);
        ks_put(&r->chunk, pending->bytes.start + row->start, row->size);
        if (write->write.op == KS_TRUNCATE)
            ks_push(&r->v->arena, &write->table->truncates, *taped);
    }
    if (!pending->batch.rows.count)
        ks_put(&r->chunk, taped, sizeof *taped);
    r->v->is_discreet |= r->decoder.rec.discreet;
    pending->batch.rows.count = 0;
    pending->bytes.at = pending->bytes.start;
}

static enum ks_status take(void *context, struct ks_range *range, const struct ks_message *message,
                           struct ks_error *error)
{
    struct ks_record_reader *r = context;
    const struct ks_run *run = r->v->run;
    struct ks_taped_row row = {.origin = {KS_NO_WRITE, range->number, .offset = message->offset,
                                          .time = message->timestamp.i}};
    bool is_repeat = false, is_bad = false;
    ks_report_step(r->v);
    row.origin.takes_key = message->headers.count && ks_takes_key(message);
    r->v->has_key_changes |= row.origin.takes_key;
    if (run->replica.may_merge && (run->replica.transactions || range->partition.note.source))
        KS_TRY(place_change(r, range, message, &row, &is_repeat, error));
    if (!is_repeat)
        KS_TRY(decode(r,
                      &(struct ks_arrival){message, &range->partition, message->offset + 1,
                                           .leader_epoch = -1},
                      &is_bad, error));
    if (is_bad)
        row.origin.write = KS_BAD_RECORD;
    put_rows(r, &row);
    if (ks_buffer_size(&r->chunk) + ks_arena_size(&r->pending.arena) < CHUNK_SIZE)
        return KS_OK;
    end_chunk(r);
    return ks_spill_status(&r->v->spill, error);
}

/* The pipeline has yet to pass these records, and may stop at one. They only tell which rows
 * compaction may have had a hand in, so without them that goes for any. */
static enum ks_status take_later(void *context, struct ks_range *range,
                                 const struct ks_message *message, struct ks_error *error)
{
    struct ks_record_reader *r = context;
    enum ks_status status = take(r, range, message, error);
    if (status != KS_FAULT || r->v->spill.failure)
        return status;
    r->v->lacks_later_records = true;
    return KS_OK;
}

enum ks_status ks_records_read(struct ks_record_reader *r, struct ks_error *error)
{
    struct ks_verification *v = r->v;
    if (!r->has_started)
        KS_TRY(ks_decoder_start(&r->decoder, v->sink, error));
    r->has_started = true;
    ks_decoder_committed(&r->decoder);

    int64_t total = 0;
    ks_each(range, &v->ranges)
        total += MAX((*range)->stop - (*range)->next, 0);
    ks_report_stage(v, "reading records", total);
    KS_TRY(ks_ranges_read(&v->ranges, &v->reader, v->is_settled ? take_later : take, r, error));
    end_chunk(r);
    return ks_spill_status(&v->spill, error);
}
