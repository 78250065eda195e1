#include "tests/fuzz/runner.h"

#include "compiler/targets/targets.h"
#include "compiler/targets/tool.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "tests/fuzz/fuzz.h"

static const struct ks_sink_kind *sink_of(const struct ks_setting *setting)
{
    while (strcmp(setting->path, "sink.dialect") != 0)
        setting++;
    return tool_of(target_find(setting->text))->sink;
}

void runner_open(struct runner *runner, const struct ks_program *program)
{
    *runner = (struct runner){
        .rec = {.scratch = &runner->scratch, .topic = {.p = (const ks_u8 *)"t", .size = 1}},
        .stream = program->streams[0],
        .sink = sink_of(program->settings),
        .keys = ks_framing_open(program->settings, true, NULL),
        .values = ks_framing_open(program->settings, false, NULL),
    };
    ks_framing_use_file(runner->values, runner->stream->values->schema, NULL);
}

void runner_close(struct runner *runner)
{
    ks_framing_close(runner->keys);
    ks_framing_close(runner->values);
    ks_buffer_free(&runner->rec.out);
    ks_buffer_free(&runner->rec.text);
    ks_arena_free(&runner->scratch);
}

static void end_row(struct runner *runner)
{
    struct ks_buffer *row = &runner->rec.out, json = {0};
    struct ks_json_fault fault;
    if (!runner->write)
        return;
    runner->sink->print_row(runner->write, row->start, ks_buffer_size(row), &json);
    REQUIRE(ks_buffer_is_overlong(&json) ||
                ks_json_validate(json.start, ks_buffer_size(&json), &fault) ||
                strstr(fault.why, "too deeply"),
            "%s: %s\n", fault.why, ks_buffer_text(&json));
    ks_buffer_free(&json);
    row->at = row->start;
}

static int unframe(struct runner *runner, struct ks_framing *framing, struct ks_value *part)
{
    struct ks_frame frame = {.body = *part};
    struct ks_error error;
    if (!part->null && ks_unframe(framing, runner->rec.message, &frame, &error) != KS_OK)
        return ks_refuse(&runner->rec, "%s", error.text);
    *part = frame.body;
    return 1;
}

int ks_read_key(struct ks_record *rec, struct ks_value *slots, int count)
{
    struct runner *runner = (struct runner *)rec;
    rec->key = rec->message->key;
    if (!unframe(runner, runner->keys, &rec->key))
        return 0;
    if (!rec->key.null && runner->stream->keys->schema)
        return runner->stream->keys->read(rec, slots);
    for (int i = 0; i < count; i++)
        slots[i].null = KS_NULL;
    return 1;
}

int ks_read_header(struct ks_record *rec, struct ks_value *out, const struct ks_value *name)
{
    const struct ks_header *header =
        name->null ? NULL : ks_message_header(rec->message, name->p, name->size);
    *out = header ? header->value : (struct ks_value){.null = KS_ABSENT};
    return 1;
}

int ks_row(struct ks_record *rec, const struct ks_write *write, const struct ks_value *topic)
{
    (void)topic;
    end_row((struct runner *)rec);
    ((struct runner *)rec)->write = write;
    return 1;
}

void ks_note_keys_differ(struct ks_record *rec)
{
    (void)rec;
}

int ks_keys_differ(struct ks_record *rec, struct ks_value *out)
{
    (void)rec;
    out->i = 0;
    return 1;
}

int ks_need_length(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                   int column, int length, const struct ks_value *wider)
{
    (void)rec, (void)column, (void)length, (void)wider;
    *out = *text;
    return 1;
}

int ks_need_label(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                  int column, const struct ks_value *order)
{
    return ks_need_length(rec, out, text, column, 0, order);
}

int ks_key_is_wider(struct ks_record *rec, struct ks_value *out, const struct ks_value *count)
{
    (void)rec, (void)count;
    out->i = false;
    return 1;
}

int ks_topic_is_compacted(struct ks_record *rec, struct ks_value *out)
{
    (void)rec;
    out->i = 1;
    return 1;
}

int ks_skip(struct ks_record *rec, enum ks_skip why)
{
    (void)rec, (void)why;
    return 1;
}

/* Every record stands alone, so no tombstone follows a delete. */
int ks_note_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    (void)rec, (void)offset;
    out->i = 1;
    return 1;
}

int ks_follows_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    (void)rec, (void)offset;
    out->i = 0;
    return 1;
}

int ks_may_follow_delete(struct ks_record *rec, struct ks_value *out, const struct ks_value *offset)
{
    return ks_follows_delete(rec, out, offset);
}

static int run(struct runner *runner)
{
    struct ks_record *rec = &runner->rec;
    if (!unframe(runner, runner->values, &rec->value))
        return 0;
    if (rec->value.null)
        return runner->stream->tombstone(rec);
    return !runner->stream->values->schema || runner->stream->values->run(rec);
}

void runner_run(struct runner *runner, const struct ks_message *message)
{
    struct ks_record *rec = &runner->rec;
    rec->message = message;
    rec->key = message->key;
    rec->value = message->value;
    rec->timestamp = message->timestamp;
    rec->out.at = rec->out.start;
    rec->text.at = rec->text.start;
    rec->cause[0] = '\0';
    runner->write = NULL;
    ks_arena_reset(&runner->scratch);

    if (run(runner))
        end_row(runner);
    else
        REQUIRE(rec->cause[0], "a refusal without a cause\n");
}

void runner_run_body(struct runner *runner, struct ks_cursor body)
{
    runner_run(runner, &(struct ks_message){
                           .topic = "t",
                           .key.null = KS_NULL,
                           .value = {.p = body.at, .size = (size_t)(body.end - body.at)},
                           .value_schema = runner->stream->values->schema,
                       });
}
