#include "compiler/cli/input/rehearsal.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/backend/specialise.h"
#include "compiler/targets/tool.h"
#include "runtime/base/buffer.h"
#include "runtime/base/try.h"
#include "runtime/base/variable.h"
#include "runtime/codecs/quote.h"
#include "runtime/sink/dry_run.h"

/* Both the input and the sink of the run. */
struct ks_sink {
    struct ks_input input;
    struct ks_message *next, *end;
    const struct ks_sink_kind *real;
    struct ks_arena *arena;
    struct ks_strings *outcomes;
    struct ks_setting settings[];
};

static enum ks_status next_message(struct ks_input *input, struct ks_arena *arena,
                                   struct ks_message **message, struct ks_error *error)
{
    (void)arena;
    (void)error;
    struct ks_sink *sink = (struct ks_sink *)input;
    *message = sink->next < sink->end ? sink->next++ : NULL;
    return KS_OK;
}

/* The loop hands a sink nothing but its settings, so they lie within it. */
static struct ks_sink *open_sink(const struct ks_setting *settings, const char *group)
{
    (void)group;
    return (struct ks_sink *)((char *)settings - offsetof(struct ks_sink, settings));
}

static void close_sink(struct ks_sink *sink)
{
    (void)sink;
}

static enum ks_status note_batch(struct ks_sink *sink, struct ks_batch *batch,
                                 struct ks_error *error)
{
    KS_TRY(batch->settle(batch, error));
    struct ks_buffer line = {0};
    ks_each(row, &batch->rows) {
        enum ks_status status = ks_dry_run_describe(sink->real, batch, row, &line, error);
        ks_push(sink->arena, sink->outcomes, ks_buffer_finish(&line, sink->arena));
        KS_TRY(status);
    }
    ks_each(letter, &batch->dead_letters) {
        ks_puts(&line, "{\"op\":\"error\",\"error\":");
        ks_json_quote(&line, letter->error, strlen(letter->error));
        ks_putc(&line, '}');
        ks_push(sink->arena, sink->outcomes, ks_buffer_finish(&line, sink->arena));
    }
    return KS_OK;
}

/* A test has no environment, so in a table's name or an expression a variable that is not set
 * stands for itself. Adds those to `lent`. */
static void default_variables(struct ks_arena *arena, const char *text, struct ks_strings *lent)
{
    struct ks_pieces pieces = ks_variable_split(arena, text ? text : "");
    ks_each(piece, &pieces)
        if (piece->kind == KS_PIECE_ENVIRONMENT && !piece->fallback && !getenv(piece->text))
            setenv(*ks_push(arena, lent, piece->text), piece->text, false);
}

/* A test's records come with their schemas. Those from Kafka need the registry. */
static bool is_replaced(const struct job *job, const char *path)
{
    static const char *const prefixes[] = {"errors.", "runtime.", "source.topics",
                                           "source.registry.", "source.glue."};
    size_t of_registries = 2;
    for (size_t i = 0; i < KS_COUNT(prefixes) - (job->has_input ? 0 : of_registries); i++)
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static struct ks_properties settings_for(struct job *job, const struct ks_message *message)
{
    static const struct ks_setting fixed[] = {
        {"errors.action", "dead_letter"}, {"errors.table", "rehearsal"},   {"runtime.workers", "1"},
        {"runtime.batch.records", "1"},   {"runtime.batch.bytes", "1MiB"}, {0},
    };
    struct ks_arena *arena = &job->c.arena;
    struct ks_properties settings = {0};
    for (const struct ks_setting *setting = job->settings; setting->path; setting++)
        if (!is_replaced(job, setting->path))
            ks_push(arena, &settings, *setting);
    ks_each(stream, &job->plan.streams)
        ks_push(arena, &settings,
                {"source.topics", (*stream)->name ? (*stream)->name : message->topic});
    for (size_t i = 0; i < KS_COUNT(fixed); i++)
        ks_push(arena, &settings, fixed[i]);
    return settings;
}

/* Each stream is listed under its own name, even one that topics_regex found. */
static const struct ks_stream *const *listed_streams(struct job *job,
                                                     const struct ks_program *program)
{
    KS_LIST(const struct ks_stream *) streams = {0};
    for (const struct ks_stream *const *stream = program->streams; *stream; stream++) {
        struct ks_stream *copy = ks_copy(&job->c.arena, *stream, sizeof **stream);
        copy->topic = (int)streams.count;
        ks_push(&job->c.arena, &streams, copy);
    }
    ks_push(&job->c.arena, &streams, NULL);
    return streams.items;
}

static bool run_once(struct job *job, const struct module *module, struct ks_message *messages,
                     size_t count, struct ks_strings *outcomes)
{
    struct ks_arena *arena = &job->c.arena;
    struct ks_properties settings = settings_for(job, messages);
    size_t size = settings.count * sizeof *settings.items;
    struct ks_sink *sink = ks_alloc(arena, sizeof *sink + size);
    *sink = (struct ks_sink){{.next = next_message},          messages, messages + count,
                             tool_of(job->plan.target)->sink, arena,    outcomes};
    memcpy(sink->settings, settings.items, size);

    struct ks_program program = *module->program;
    program.settings = sink->settings;
    program.streams = listed_streams(job, module->program);
    struct ks_sink_kind kind = {.name = "rehearsal",
                                .open = open_sink,
                                .close = close_sink,
                                .connect = ks_dry_run_sink.connect,
                                .write = note_batch};
    struct ks_host host = {&program, &kind, specialise_with_jit, .input = &sink->input};
    char *argv[] = {"kspec", "--log-level", "error", NULL};
    return ks_main(&host, (int)KS_COUNT(argv) - 1, argv) == KS_EXIT_OK;
}

bool rehearse(struct job *job, const struct module *module, struct ks_message *messages,
              size_t count, struct ks_strings *outcomes)
{
    struct ks_strings lent = {0};
    ks_each(table, &job->plan.tables) {
        default_variables(&job->c.arena, (*table)->name, &lent);
        default_variables(&job->c.arena, (*table)->schema, &lent);
    }
    ks_each(variable, &job->c.variables)
        default_variables(&job->c.arena, variable->text, &lent);
    bool finished = run_once(job, module, messages, count, outcomes);
    ks_each(name, &lent)
        unsetenv(*name);
    return finished;
}
