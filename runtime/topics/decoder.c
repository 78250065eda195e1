/* Decoding a record means finding its topic's entry and its schema, and running the generated
 * function for that schema. The function calls back here to read the key (ks_read_key) and to start
 * each row (ks_row), and encodes the rows straight into the batch.
 *
 * A record may need something that is not there yet: code for its schema, or a look at its table.
 * Getting that takes the sink, which the writer thread may be using, and frees targets that earlier
 * rows point at. So the decoder never waits in the middle of a record. It undoes the record and
 * sets `need`. The worker then writes out its batches, calls ks_decoder_provide, and has the same
 * record decoded again from the start. A topic's first record goes round a few times; nearly all
 * others, once. */
#include "runtime/topics/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"
#include "runtime/letters/bad_records.h"
#include "runtime/offsets/partitions.h"
#include "runtime/topics/growth.h"
#include "runtime/topics/items.h"
#include "runtime/topics/survey.h"
#include "runtime/topics/truncate.h"
#include "runtime/topics/versions.h"

void ks_decoder_open(struct ks_decoder *decoder, const struct ks_run *run)
{
    struct ks_registry *registry = ks_registry_open(run->settings);
    const struct ks_sink_kind *kind = run->host->sink;
    bool sees_tables = kind->capabilities.has_columns && !run->options.dry_run;
    *decoder = (struct ks_decoder){
        .rec.scratch = &decoder->scratch,
        .rec.variables = run->variables,
        .registry = registry,
        .keys = ks_framing_open(run->settings, true, registry),
        .values = ks_framing_open(run->settings, false, registry),
        .cache = {.run = run,
                  .tables = {.run = run,
                             .ops = sees_tables ? kind->tables : NULL,
                             .transaction = 1}},
    };
    const struct ks_stream *first = run->host->program->streams[0];
    ks_framing_use_file(decoder->keys, first ? first->keys->schema : NULL, run->first_ids);
    ks_framing_use_file(decoder->values, first ? first->values->schema : NULL, run->first_ids);
    decoder->cache.has_one_key = ks_framing_is_given(decoder->keys);
    decoder->cache.has_one_value = ks_framing_is_given(decoder->values);
    decoder->cache.may_lag =
        run->host->specialise && !run->host->input && ks_framing_has_defaults(decoder->values);
}

void ks_decoder_close(struct ks_decoder *decoder)
{
    ks_cache_close(&decoder->cache);
    free((void *)decoder->absent.items);
    ks_framing_close(decoder->keys);
    ks_framing_close(decoder->values);
    ks_registry_close(decoder->registry);
    ks_buffer_free(&decoder->rec.text);
    ks_buffer_free(&decoder->target_topic);
    ks_arena_free(&decoder->deletes.arena);
    ks_arena_free(&decoder->scratch);
}

enum ks_status ks_decoder_start(struct ks_decoder *decoder, struct ks_sink *sink,
                                struct ks_error *error)
{
    const struct ks_run *run = decoder->cache.run;
    if (!run->host->input) {
        KS_TRY(ks_framing_check(decoder->keys, error));
        KS_TRY(ks_framing_check(decoder->values, error));
    }
    return ks_survey_listed(&decoder->cache, sink, error);
}

/* Each of these three ends the generated function as a refusal would, by returning 0. */

static int postpone(struct ks_decoder *decoder, enum ks_need need)
{
    decoder->need = need;
    return 0;
}

static int give_up(struct ks_decoder *decoder, enum ks_status status)
{
    decoder->failure = status;
    return 0;
}

/* The cause may be too long for the record's own. */
static int reject(struct ks_decoder *decoder, const char *field, const char *cause)
{
    ks_pending_reject(decoder->pending, decoder->entry, decoder->in_key ? KS_IN_KEY : KS_IN_VALUE,
                      field, cause);
    return 0;
}

/* Why the key or value could not be read, with the option that its bytes seem to need. */
static const char *with_advice(struct ks_decoder *decoder, const char *cause)
{
    const struct ks_framing *framing = decoder->in_key ? decoder->keys : decoder->values;
    return ks_format(&decoder->scratch, "%s%s", cause,
                     ks_framing_advice(framing, &decoder->message));
}

static int unframe(struct ks_decoder *decoder, struct ks_frame *frame)
{
    struct ks_framing *framing = decoder->in_key ? decoder->keys : decoder->values;
    enum ks_status status = ks_unframe(framing, &decoder->message, frame, decoder->error);
    if (status == KS_REFUSED)
        return reject(decoder, decoder->in_key ? "$key" : "$value",
                      with_advice(decoder, decoder->error->text));
    return status == KS_OK || give_up(decoder, status);
}

/* The first code for a topic is compiled for its key too, as far as that can be read. */
static int need_value_code(struct ks_decoder *decoder, const struct ks_schema *value)
{
    const struct ks_message *message = &decoder->message;
    struct ks_frame key = {0};
    if (!decoder->topic->code.stream && !message->key.null) {
        enum ks_status status = ks_unframe(decoder->keys, message, &key, decoder->error);
        if (status != KS_OK && status != KS_REFUSED)
            return give_up(decoder, status);
    }
    decoder->needed_key = key.schema;
    decoder->needed_value = value;
    return postpone(decoder, KS_NEED_VALUE_CODE);
}

static int lack_code(struct ks_decoder *decoder, const struct ks_schema *schema)
{
    const char *why = ks_code_incompatible(decoder->topic, schema, decoder->in_key);
    if (why)
        return reject(decoder, decoder->in_key ? "$key" : "$value", why);
    if (!decoder->in_key)
        return need_value_code(decoder, schema);
    decoder->needed_key = schema;
    decoder->needed_value = NULL;
    return postpone(decoder, KS_NEED_KEY_CODE);
}

int ks_read_key(struct ks_record *rec, struct ks_value *slots, int count)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    struct ks_frame frame = {.body = decoder->message.key};
    decoder->in_key = true;
    if (!frame.body.null && !unframe(decoder, &frame))
        return 0;
    if (frame.body.null) {
        for (int i = 0; i < count; i++)
            slots[i].null = KS_NULL;
        decoder->in_key = false;
        return 1;
    }
    const struct ks_key_version *version = ks_code_key(&decoder->topic->code, frame.schema);
    if (!version)
        return lack_code(decoder, frame.schema);
    rec->key = frame.body;
    decoder->in_key = !version->read(rec, slots);
    return !decoder->in_key;
}

int ks_read_header(struct ks_record *rec, struct ks_value *out, const struct ks_value *name)
{
    const struct ks_decoder *decoder = (struct ks_decoder *)rec;
    const struct ks_header *header =
        name->null ? NULL : ks_message_header(&decoder->message, name->p, name->size);
    *out = header ? header->value : (struct ks_value){.null = KS_ABSENT};
    return 1;
}

static void end_row(struct ks_decoder *decoder)
{
    struct ks_batch_row *row = decoder->row;
    if (row && !row->target) {
        ks_buffer_truncate(&decoder->rec.out, row->start);
        decoder->pending->batch.rows.count--;
        decoder->entry->outcome = KS_OUTCOME_TOMBSTONE;
    } else if (row) {
        decoder->entry->outcome = KS_OUTCOME_WRITTEN;
        row->size = (uint32_t)ks_buffer_size(&decoder->rec.out) - row->start;
        row->partial = decoder->rec.partial;
    }
    decoder->rec.partial = 0;
}

static bool has_target(const struct ks_decoder *decoder, const struct ks_write *write,
                       const struct ks_value *topic)
{
    return decoder->target && decoder->target->write == write && !topic->null &&
           topic->size == ks_buffer_size(&decoder->target_topic) &&
           memcmp(topic->p, decoder->target_topic.start, topic->size) == 0;
}

static void count_table(struct ks_decoder *decoder)
{
    struct ks_known_table *table = ks_table_of(decoder->target);
    if (table && table->last_batch != decoder->batches) {
        table->last_batch = decoder->batches;
        decoder->pending->tables++;
    }
}

static int find_target(struct ks_decoder *decoder, const struct ks_write *write,
                       const struct ks_value *topic)
{
    if (topic->null || !topic->size || memchr(topic->p, '\0', topic->size) ||
        !ks_utf8_valid(topic->p, topic->size)) {
        ks_refuse(&decoder->rec, "what it was routed to is not a name");
        return ks_blame(&decoder->rec, KS_STAGE_TRANSFORM, "$topic");
    }
    decoder->target_topic.at = decoder->target_topic.start;
    ks_put(&decoder->target_topic, topic->p, topic->size);
    enum ks_status status = ks_tables_target(&decoder->cache.tables, &decoder->topic->tables, write,
                                             topic, &decoder->target, decoder->error);
    if (status != KS_OK)
        return give_up(decoder, status);
    if (decoder->target) {
        count_table(decoder);
        return 1;
    }
    bool only_removes =
        write->op == KS_TRUNCATE || (write->op == KS_DELETE && !write->one_of_equals);
    ks_each(absent, &decoder->absent)
        if ((only_removes || absent->drops_rows) && absent->plan == write->table &&
            absent->topic == ks_hash(topic->p, topic->size))
            return 1;
    decoder->needed_write = write;
    return postpone(decoder, KS_NEED_TABLE);
}

int ks_row(struct ks_record *rec, const struct ks_write *write, const struct ks_value *topic)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    if (!decoder->trial && ++decoder->row_count > KS_MAX_ROWS)
        return ks_items_refuse_count(rec);
    if (!has_target(decoder, write, topic)) {
        if (decoder->trial) {
            ks_truncate_try_row(decoder->trial, write, topic);
            return 1;
        }
        if (!find_target(decoder, write, topic))
            return 0;
        decoder->truncates |= write->op == KS_TRUNCATE;
    }
    end_row(decoder);
    struct ks_pending *pending = decoder->pending;
    /* Filled in place: the copy of a whole row would wait for the stores of its parts. */
    struct ks_batch_row *row = decoder->row = ks_push(KS_HEAP, &pending->batch.rows, {0});
    row->target = decoder->target;
    row->start = (uint32_t)ks_buffer_size(&rec->out);
    row->record = (uint32_t)pending->decoded;
    if (rec->loops[0].path)
        row->item = ks_items_note(rec, &pending->batch);
    return 1;
}

int ks_skip(struct ks_record *rec, enum ks_skip why)
{
    ((struct ks_decoder *)rec)->entry->outcome =
        why == KS_SKIP_TOMBSTONE ? KS_OUTCOME_TOMBSTONE : KS_OUTCOME_FILTERED;
    return 1;
}

void ks_note_keys_differ(struct ks_record *rec)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    decoder->topic->keys_differ = true;
    if (decoder->entry->partition)
        decoder->entry->partition->note.keys_differ = true;
}

int ks_keys_differ(struct ks_record *rec, struct ks_value *out)
{
    const struct ks_decoder *decoder = (struct ks_decoder *)rec;
    const struct ks_partition *partition = decoder->entry->partition;
    out->i = decoder->topic->keys_differ || (partition && partition->note.keys_differ);
    if (out->i) /* for a restart at this very tombstone */
        ks_note_keys_differ(rec);
    return 1;
}

/* Nothing is deleted on a guess, so records from elsewhere than Kafka replace none. */
static enum ks_status find_cleanup(struct ks_decoder *decoder)
{
    struct ks_topic_entry *topic = decoder->topic;
    struct ks_kafka *kafka = decoder->cache.tables.kafka;
    if (!kafka) {
        topic->cleanup = KS_CLEANUP_DELETE;
        return KS_OK;
    }
    KS_TRY(ks_topic_cleanup(kafka, topic->name, &topic->cleanup, decoder->error));
    if (topic->cleanup != KS_CLEANUP_UNKNOWN)
        return KS_OK;
    return ks_fail(decoder->error, KS_FAULT,
                   "the brokers do not tell whether topic %s is compacted, and so whether a record "
                   "that is filtered out or routed elsewhere deletes its row; set source.compacted "
                   "to true or false",
                   topic->name);
}

int ks_topic_is_compacted(struct ks_record *rec, struct ks_value *out)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    enum ks_status status =
        decoder->topic->cleanup == KS_CLEANUP_UNKNOWN ? find_cleanup(decoder) : KS_OK;
    out->i = decoder->topic->cleanup == KS_CLEANUP_COMPACT;
    return status == KS_OK || give_up(decoder, status);
}

static void begin_record(struct ks_decoder *decoder, const struct ks_message *message)
{
    struct ks_record *rec = &decoder->rec;
    rec->message = message;
    rec->key = message->key;
    rec->topic = (struct ks_value){.p = (const ks_u8 *)decoder->topic->name,
                                   .size = decoder->topic->name_size};
    rec->partition.i = message->partition;
    rec->offset.i = message->offset;
    rec->timestamp = message->timestamp;
    rec->out_before = ks_buffer_size(&rec->out);
    rec->text.at = rec->text.start;
    rec->field = NULL;
    rec->stage = KS_STAGE_READ;
    rec->loops[0].path = NULL;
    decoder->row_count = decoder->item_keys.count = 0;
    ks_arena_reset(&decoder->scratch);
}

/* Code that was compiled before any key had shown its embedded schema takes every key for null,
 * and so would never ask for one. Reading the key calls for new code. */
static int learn_first_key(struct ks_decoder *decoder)
{
    const struct ks_stream *stream = decoder->topic->code.stream;
    return !stream || stream->keys->schema || ks_read_key(&decoder->rec, NULL, 0);
}

static bool is_too_large(const struct ks_value *part)
{
    return !part->null && part->size > KS_MAX_PART_SIZE;
}

/* Forgets all that the version's `run` did before it stopped. It starts at most one row. */
static int explain(struct ks_decoder *decoder, const struct ks_value_version *version)
{
    struct ks_record *rec = &decoder->rec;
    if (decoder->failure != KS_OK)
        return 0;
    if (decoder->row) {
        ks_buffer_truncate(&rec->out, decoder->row->start);
        decoder->pending->batch.rows.count--;
    }
    decoder->row = NULL;
    decoder->need = KS_NEED_NOTHING;
    decoder->in_key = false;
    decoder->entry->outcome = KS_OUTCOME_FILTERED;
    decoder->entry->rejection = NULL;
    rec->text.at = rec->text.start;
    rec->field = NULL;
    rec->stage = KS_STAGE_READ;
    rec->partial = 0;
    return version->explain(rec);
}

/* Afterwards it points at nothing of any entry's. */
static void leave_topic(struct ks_decoder *decoder)
{
    if (decoder->topic)
        ks_cache_weigh(decoder->topic);
    decoder->topic = NULL;
    decoder->target = NULL;
}

static int enter_topic(struct ks_decoder *decoder, const char *name)
{
    leave_topic(decoder);
    enum ks_status status = ks_cache_find(&decoder->cache, name, &decoder->topic, decoder->error);
    if (status != KS_OK)
        return give_up(decoder, status);
    if (!decoder->topic)
        return reject(decoder, "$topic", "the spec does not read this topic");
    ks_framing_use_cache(decoder->keys, &decoder->topic->key_schemas);
    ks_framing_use_cache(decoder->values, &decoder->topic->value_schemas);
    return 1;
}

/* For one of a topic's first records. A version with paths has no `explain`. */
static int run_watched(struct ks_decoder *decoder, const struct ks_value_version *version)
{
    if (!version->run(&decoder->rec))
        return 0;
    ks_paths_watch(&decoder->topic->paths, &decoder->topic->arena, version->paths, &decoder->rec);
    return 1;
}

/* The target is forgotten, so that the next truncate is noticed too. */
static int check_truncate(struct ks_decoder *decoder, const struct ks_value_version *version)
{
    decoder->target = NULL;
    enum ks_status status = ks_truncate_check(decoder, version, decoder->error);
    if (status != KS_REFUSED)
        return status == KS_OK || give_up(decoder, status);
    ks_pending_reject(decoder->pending, decoder->entry, KS_IN_TRANSFORM, "op",
                      decoder->error->text);
    return 0;
}

/* A record that `--input` has encoded comes with its schema, and needs no registry. */
static struct ks_framing *registry_of(const struct ks_decoder *decoder)
{
    return decoder->message.value_schema ? NULL : decoder->values;
}

static int run_record(struct ks_decoder *decoder, const struct ks_message *message)
{
    if (message->bad_cause)
        return reject(decoder, message->bad_field, message->bad_cause);
    if (is_too_large(&message->key) || is_too_large(&message->value))
        return reject(decoder, is_too_large(&message->key) ? "$key" : "$value",
                      "it is larger than 64 MiB");
    bool is_same_topic = decoder->topic && strcmp(decoder->topic->name, message->topic) == 0;
    if (!is_same_topic && !enter_topic(decoder, message->topic))
        return 0;

    struct ks_code *code = &decoder->topic->code;
    begin_record(decoder, message);
    if (!learn_first_key(decoder))
        return 0;
    struct ks_frame frame = {.body = message->value};
    if (!frame.body.null && !unframe(decoder, &frame))
        return 0;
    decoder->rec.value = frame.body;
    if (frame.body.null)
        return code->stream ? code->stream->tombstone(&decoder->rec)
                            : need_value_code(decoder, NULL);
    if (code->may_lag)
        ks_versions_confirm(decoder->topic, registry_of(decoder), frame.schema);
    const struct ks_value_version *version = ks_code_value(code, frame.schema);
    if (!version)
        return lack_code(decoder, frame.schema);
    int done = version->paths && !decoder->topic->paths.is_done
                   ? run_watched(decoder, version)
                   : version->run(&decoder->rec) || (version->explain && explain(decoder, version));
    return done && (!decoder->truncates || check_truncate(decoder, version));
}

static const char *cause_of_refusal(const struct ks_decoder *decoder)
{
    const struct ks_record *rec = &decoder->rec;
    const struct ks_stream *stream = decoder->topic->code.stream;
    if (rec->discreet && rec->field && stream && stream->quotable)
        for (const char *const *field = stream->quotable; *field; field++)
            if (strcmp(*field, rec->field) == 0)
                return rec->frank_cause;
    return rec->cause;
}

static void note_refusal(struct ks_decoder *decoder)
{
    static const enum ks_fault_stage stages[] = {
        [KS_STAGE_READ] = KS_IN_VALUE,
        [KS_STAGE_TRANSFORM] = KS_IN_TRANSFORM,
        [KS_STAGE_WRITE] = KS_IN_WRITE,
    };
    const struct ks_record *rec = &decoder->rec;
    const char *cause = cause_of_refusal(decoder);
    ks_pending_reject(decoder->pending, decoder->entry,
                      decoder->in_key ? KS_IN_KEY : stages[rec->stage], ks_items_field(rec),
                      rec->stage == KS_STAGE_READ ? with_advice(decoder, cause) : cause);
    if (decoder->row && decoder->target && decoder->target->live)
        ks_tables_recheck(&decoder->cache.tables, ks_table_of(decoder->target));
}

static enum ks_status undo_record(struct ks_decoder *decoder)
{
    struct ks_pending *pending = decoder->pending;
    if (decoder->rec.stage == KS_STAGE_VARIABLE)
        decoder->failure = ks_fail(decoder->error, KS_FAULT, "%s", decoder->rec.cause);
    bool is_bad = decoder->failure == KS_OK && !decoder->need;
    if (is_bad && !decoder->entry->rejection)
        note_refusal(decoder);
    ks_pending_undo(pending, pending->decoded);
    if (!is_bad)
        return decoder->failure;
    if (decoder->cache.run->errors.action == KS_ACTION_STOP)
        return ks_bad_record_stop(decoder->entry, decoder->error);
    pending->decoded++;
    return KS_OK;
}

/* Eviction waits for the start of a batch, so that it never cuts one short. */
static enum ks_need begin_batch(struct ks_decoder *decoder)
{
    leave_topic(decoder);
    decoder->batches++;
    return ks_cache_needs_eviction(&decoder->cache) ? KS_NEED_EVICTION : KS_NEED_NOTHING;
}

enum ks_status ks_decode(struct ks_decoder *decoder, struct ks_pending *pending,
                         struct ks_error *error)
{
    struct ks_entry *entry = &pending->entries.items[pending->decoded];
    entry->outcome = KS_OUTCOME_FILTERED;
    entry->rejection = NULL;
    decoder->need = pending->decoded ? KS_NEED_NOTHING : begin_batch(decoder);
    if (decoder->need || !entry->record) {
        pending->decoded += !decoder->need;
        return KS_OK;
    }

    decoder->pending = pending;
    decoder->entry = entry;
    decoder->row = NULL;
    decoder->in_key = decoder->truncates = false;
    decoder->failure = KS_OK;
    decoder->error = error;
    decoder->rec.out = pending->bytes;
    ks_unpack(entry->record, &decoder->message);
    int done = run_record(decoder, &decoder->message);
    end_row(decoder);
    pending->bytes = decoder->rec.out;
    if (!decoder->need && !decoder->cache.run->replica.may_merge && !decoder->cache.run->only_reads)
        decoder->absent.count = 0;
    if (done)
        pending->decoded++;
    else
        KS_TRY(undo_record(decoder));
    if (decoder->message.headers.count && !decoder->need && decoder->cache.tables.ops)
        ks_key_change_note(&decoder->key_change, pending, &decoder->message);
    return KS_OK;
}

static enum ks_status provide_value_code(struct ks_decoder *decoder, struct ks_sink *sink,
                                         struct ks_error *error)
{
    return ks_versions_provide(decoder->topic, registry_of(decoder), sink, decoder->needed_key,
                               decoder->needed_value, error);
}

/* Code without a value schema cannot create a table, but then there is nothing to delete. Nor may a
 * truncate, which has no key, create one before any record has shown whether it needs a key. */
static enum ks_status provide_table(struct ks_decoder *decoder, struct ks_sink *sink,
                                    struct ks_error *error)
{
    if (decoder->needs_survey) { /* the record comes back if its table is still needed */
        decoder->needs_survey = false;
        return ks_survey_assigned(&decoder->cache, sink, error);
    }
    const struct ks_write *write = decoder->needed_write;
    const struct ks_table *plan = write->table;
    bool lacks_key = write->op == KS_TRUNCATE && !decoder->topic->code.stream->keys->schema;
    bool needed =
        (plan->inserts && !lacks_key) || write->op == KS_UPDATE || !decoder->cache.run->create;
    bool absent;
    KS_TRY(ks_code_fit(decoder->topic, sink, plan, ks_buffer_text(&decoder->target_topic), needed,
                       &absent, error));
    const struct ks_buffer *topic = &decoder->target_topic;
    if (absent)
        ks_push(KS_HEAP, &decoder->absent,
                {plan, .topic = ks_hash(topic->start, ks_buffer_size(topic))});
    else
        decoder->absent.count = 0; /* it may have been one of them */
    return KS_OK;
}

enum ks_status ks_decoder_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                  struct ks_error *error)
{
    decoder->target = NULL;
    switch (decoder->need) {
    case KS_NEED_KEY_CODE:
        return ks_code_add_version(decoder->topic, sink, decoder->needed_key, NULL, true, error);
    case KS_NEED_VALUE_CODE:
        return provide_value_code(decoder, sink, error);
    case KS_NEED_TABLE:
        return provide_table(decoder, sink, error);
    case KS_NEED_ROOM:
        return ks_growth_provide(decoder, sink, error);
    case KS_NEED_EVICTION:
        decoder->absent.count = 0;
        return ks_cache_evict(&decoder->cache, sink, error);
    case KS_NEED_NOTHING:
        break;
    }
    return KS_OK;
}

void ks_decoder_assigned(struct ks_decoder *decoder, const struct ks_partitions *partitions)
{
    leave_topic(decoder);
    /* A replay's partitions are the dead-letter topic's, which say nothing of its records'. */
    if (decoder->cache.run->options.command == KS_COMMAND_REPLAY)
        return;
    ks_cache_assigned(&decoder->cache, partitions);
    decoder->needs_survey = decoder->cache.run->topics.regex;
}
