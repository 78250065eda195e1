/* Prints a bound plan as one C file. Each schema version of each topic gets its own function, which
 * decodes a record and follows that version's steps; formats print the decoding, and the target
 * prints the rows. The file ends with the descriptor through which the runtime finds them all. */
#include "compiler/generate/program.h"

#include <string.h>

#include "compiler/emit/function.h"
#include "compiler/expr/loop.h"
#include "compiler/expr/variable.h"
#include "compiler/generate/descriptor.h"
#include "compiler/generate/outputs.h"
#include "compiler/generate/paths.h"
#include "compiler/generate/view.h"
#include "compiler/plan/target.h"
#include "compiler/spec/bases.h"
#include "compiler/zone/tzif.h"
#include "runtime/base/buffer.h"

extern const char template_program_c[], template_main_c[];

void emit_row_start(struct emitter *e, const struct write *write)
{
    const char *topic = emit_value(e, write->topic);
    emit_blank(e);
    emit_line(e, "if (!ks_row(rec, &%s, &%s))\n    return 0;", emit_write(e, write), topic);
}

static void emit_steps(struct emitter *e, const struct plan *plan, const struct step *step,
                       const char *done);

static void emit_parts(struct emitter *e, const struct plan *plan, const struct step *step)
{
    ks_each(part, &step->all) {
        emit_open(e, "for (;;)");
        emit_steps(e, plan, *part, "break;");
        emit_close(e);
    }
}

/* The index moves on before the next item is read, so that a refusal can name that item. */
static void emit_loop(struct emitter *e, const struct plan *plan, const struct step *step)
{
    const struct loop *loop = step->loop;
    const char *state = ks_format(&e->c->arena, "rec->loops[%d]", loop->level - 1);
    emit_origin(e, loop->span);
    const char *bytes = emit_value(e, loop->collection);
    emit_open(e, "if (!%s.null)", bytes);
    emit_line(e, "ks_begin_loop(rec, %d, %s);", loop->level - 1,
              c_string(e, slot_item(e->c, loop->layout)->path));
    struct aside aside = emit_aside(e);
    emit_parts(e, plan, step);
    emit_line(e, "%s.index.i++;", state);
    emit_turns(e, loop->layout, bytes, aside);
    emit_line(e, "%s.path = 0;", state);
    emit_close(e);
}

static void emit_last_step(struct emitter *e, const struct plan *plan, const struct step *step,
                           const char *done)
{
    if (step->kind == STEP_REFUSE) {
        emit_line(e, "ks_refuse(rec, \"%%s\", %s);", c_string(e, step->cause));
        emit_line(e, "return ks_blame(rec, KS_STAGE_TRANSFORM, %s);", c_string(e, step->field));
        return;
    }
    if (step->kind == STEP_WRITE) {
        emit_row_start(e, step->write);
        plan->target->emit_row(e, step->write);
    }
    if (step->kind == STEP_SKIP)
        emit_line(e, "ks_skip(rec, %s);",
                  step->why == KS_SKIP_TOMBSTONE ? "KS_SKIP_TOMBSTONE" : "KS_SKIP_FILTERED");
    if (step->kind == STEP_NOTE)
        emit_line(e, "ks_note_keys_differ(rec);");
    if (step->kind == STEP_EACH)
        emit_loop(e, plan, step);
    else
        emit_parts(e, plan, step);
    emit_lines(e, done);
}

/* Every step ends in the statement `done` or a refusal, so a branch needs no `else`. */
static void emit_steps(struct emitter *e, const struct plan *plan, const struct step *step,
                       const char *done)
{
    while (step->kind == STEP_IF) {
        emit_origin(e, step->span);
        const char *condition = emit_condition(e, step->condition);
        bool invert = step->otherwise->kind == STEP_SKIP || step->otherwise->kind == STEP_REFUSE;
        emit_open(e, invert ? "if (!(%s))" : "if (%s)", condition);
        emit_steps(e, plan, invert ? step->otherwise : step->then, done);
        emit_close(e);
        step = invert ? step->then : step->otherwise;
    }
    emit_last_step(e, plan, step, done);
}

static const char *function_name(struct emitter *e, const struct version *version, const char *part)
{
    const char *record = version->type->name ? version->type->name : version->schema->format;
    const char *dot = strrchr(record, '.');
    const char *hint = ks_format(&e->c->arena, "%s %s", dot ? dot + 1 : record, part);
    if (version->schema->version)
        hint = ks_format(&e->c->arena, "%s v%d", hint, version->schema->version);
    return c_global(e, hint);
}

static void emit_discretion(struct emitter *e, const struct plan *plan)
{
    if (plan->discreet)
        emit_line(e, "rec->discreet = 1;");
}

static const char *emit_key_function(struct emitter *e, const struct version *version)
{
    const char *name = function_name(e, version, "key");
    emit_function(e, name, "struct ks_value *slots");
    struct aside aside = emit_aside(e);
    for (size_t i = 0; i < version->key_slots.count; i++)
        emit_line(e, "slots[%zu] = %s;", i, emit_value(e, version->key_slots.items[i]));
    emit_line(e, "return 1;");
    emit_read(e, version->input, "rec->key", emit_aside_end(e, aside));
    emit_function_end(e);
    return name;
}

static bool emit_one_pass(struct emitter *e, const struct plan *plan, const struct version *version,
                          const char *name)
{
    if (!plan->target->emit_one_pass)
        return false;
    emit_function(e, name, "");
    emit_discretion(e, plan);
    if (plan->target->emit_one_pass(e, version)) {
        emit_function_end(e);
        return true;
    }
    ks_buffer_free(&e->function->text);
    e->function = NULL;
    return false;
}

/* Returns the members of the version's entry from `run` on. */
static const char *emit_value_functions(struct emitter *e, const struct plan *plan,
                                        const struct version *version)
{
    const char *run = function_name(e, version, "value");
    const char *explain =
        emit_one_pass(e, plan, version, run) ? function_name(e, version, "explain") : NULL;
    emit_function(e, explain ? explain : run, "");
    emit_discretion(e, plan);
    struct aside aside = emit_aside(e);
    emit_steps(e, plan, version->step, "return 1;");
    const char *paths = version->input->is_probed ? NULL : emit_paths(e, version->input);
    emit_read(e, version->input, "rec->value", emit_aside_end(e, aside));
    emit_function_end(e);
    return ks_format(&e->c->arena, "%s, %s, %s", run, explain ? explain : "0", paths ? paths : "0");
}

/* Emits an array of `entries` and a closing zero, and returns its name. */
static const char *emit_list(struct emitter *e, const char *type, const char *hint,
                             const struct ks_strings *entries, const char *zero)
{
    const char *name = c_global(e, hint);
    ks_printf(&e->streams, "static const struct %s %s[] = {\n", type, name);
    ks_each(entry, entries)
        ks_printf(&e->streams, "    %s,\n", *entry);
    ks_printf(&e->streams, "    %s,\n};\n\n", zero);
    return name;
}

static const char *version_entry(struct emitter *e, const struct version *version,
                                 const char *function)
{
    return ks_format(&e->c->arena, "{&%s, %s}", emit_schema(e, version->schema), function);
}

static const char *emit_writes(struct emitter *e, const struct stream *stream)
{
    struct ks_arena *arena = &e->c->arena;
    struct ks_strings writes = {0};
    struct ks_map listed = {0};
    ks_each(table, &stream->tables) {
        ks_each(write, &(*table)->writes) {
            const char *name = emit_write(e, *write);
            if (!ks_map_find(&listed, name))
                ks_push(arena, &writes, ks_format(arena, "&%s", name));
            ks_map_set(&listed, arena, name, name);
        }
    }
    return emit_list(e, "ks_write *const", "writes", &writes, "0");
}

/* The stream's member `quotable`, if it needs one. */
static const char *quotable_member(struct emitter *e, const struct plan *plan)
{
    if (!plan->quotable.count)
        return "";
    const char *name = c_global(e, "quotable fields");
    ks_printf(&e->streams, "static const char *const %s[] = {\n", name);
    ks_each(field, &plan->quotable)
        ks_printf(&e->streams, "    %s,\n", c_string(e, *field));
    ks_puts(&e->streams, "    0,\n};\n\n");
    return ks_format(&e->c->arena, "    .quotable = %s,\n", name);
}

static const char *emit_stream(struct emitter *e, const struct plan *plan,
                               const struct stream *stream)
{
    struct ks_arena *arena = &e->c->arena;
    struct ks_strings keys = {0}, values = {0}, tables = {0};
    e->key_slot_count = stream->key_slot_count;
    ks_each(version, &stream->values)
        ks_push(arena, &values, version_entry(e, version, emit_value_functions(e, plan, version)));
    ks_each(version, &stream->keys)
        ks_push(arena, &keys, version_entry(e, version, emit_key_function(e, version)));
    ks_each(table, &stream->tables)
        ks_push(arena, &tables, ks_format(arena, "&%s", emit_table(e, *table)));

    const char *tombstone = c_global(e, "tombstone");
    emit_function(e, tombstone, "");
    emit_discretion(e, plan);
    emit_steps(e, plan, stream->tombstone, "return 1;");
    emit_function_end(e);

    const char *key_list = emit_list(e, "ks_key_version", "key versions", &keys, "{0}");
    const char *value_list = emit_list(e, "ks_value_version", "value versions", &values, "{0}");
    const char *table_list = emit_list(e, "ks_table *const", "tables", &tables, "0");
    const char *quotable = quotable_member(e, plan);
    const char *write_list = emit_writes(e, stream);
    struct ks_strings outputs = output_entries(e, plan, stream);
    const char *output_list = emit_list(e, "ks_output", "outputs", &outputs, "{0}");
    const char *name = c_global(e, "stream");
    ks_printf(&e->streams, "static const struct ks_stream %s = {\n    .topic = %d,\n", name,
              stream->topic);
    if (stream->topic < 0 && stream->name)
        ks_printf(&e->streams, "    .match = %s,\n", c_string(e, stream->name));
    ks_printf(&e->streams,
              "    .keys = %s,\n"
              "    .values = %s,\n    .tombstone = %s,\n    .tables = %s,\n"
              "    .writes = %s,\n    .outputs = %s,\n%s};\n\n",
              key_list, value_list, tombstone, table_list, write_list, output_list, quotable);
    return name;
}

static const char *setting_entries(struct emitter *e, const struct ks_setting *settings)
{
    struct ks_buffer out = {0};
    for (; settings->path; settings++)
        ks_printf(&out, "{%s, %s},\n", c_string(e, settings->path), c_string(e, settings->text));
    return ks_buffer_finish(&out, &e->c->arena);
}

static const char *variable_list(struct emitter *e)
{
    struct compilation *c = e->c;
    struct ks_buffer out = {0};
    if (!c->variables.count)
        return "";
    ks_puts(&out, "static const struct ks_setting variables[] = {\n");
    ks_each(variable, &c->variables)
        ks_printf(&out, "    {%s, %s},\n", c_string(e, variable_place(c, variable->span)),
                  c_string(e, variable->text));
    ks_puts(&out, "    {0},\n};\n\n");
    return ks_buffer_finish(&out, &c->arena);
}

static const char *file_entry(struct emitter *e, const char *path, const char *text)
{
    return ks_format(&e->c->arena, "{%s,%s},", c_string(e, path), c_long_string(e, text, 1));
}

static const char *file_entries(struct emitter *e, const struct spec *spec)
{
    struct ks_arena *arena = &e->c->arena;
    struct ks_strings entries = {0};
    ks_push(arena, &entries, file_entry(e, basename(spec->file->path), spec->file->text));
    ks_each(base, &e->c->bases)
        ks_push(arena, &entries,
                file_entry(e, ks_format(arena, BASE_PREFIX "%s", base->name),
                           bases_text_in_force(e->c, base, spec->root)));
    ks_each(zone, &e->c->zones)
        ks_push(arena, &entries, file_entry(e, (*zone)->name, (*zone)->file));
    return ks_join(arena, &entries, "\n");
}

/* The size of the functions' text up to which cc inlines helpers, in a second or two. */
enum {
    MOST_INLINED = 8192
};

const char *emit_program(struct compilation *c, const struct plan *plan)
{
    struct ks_arena *arena = &c->arena;
    struct emitter e = {.c = c};
    ks_each(hidden, &plan->hidden)
        ks_push(&c->arena, &e.hidden, hidden->field);
    struct ks_buffer stream_list = {0};
    ks_each(stream, &plan->streams)
        ks_printf(&stream_list, "&%s,\n", emit_stream(&e, plan, *stream));

    const char *declarations = ks_buffer_finish(&e.declarations, arena);
    bool is_large = ks_buffer_size(&e.definitions) > MOST_INLINED;
    const struct hole holes[] = {
        {"options", is_large ? "#define KS_NO_INLINE /* it would take too long to compile */" : ""},
        {"tables", ks_buffer_finish(&e.tables, arena)},
        {"functions", ks_format(arena, "%s%s%s", declarations, *declarations ? "\n" : "",
                                ks_buffer_finish(&e.definitions, arena))},
        {"streams", ks_buffer_finish(&e.streams, arena)},
        {"stream_list", ks_buffer_finish(&stream_list, arena)},
        {"settings", setting_entries(&e, plan->spec->settings)},
        {"variables", variable_list(&e)},
        {"variables_member", c->variables.count ? ".variables = variables," : ""},
        {"files", file_entries(&e, plan->spec)},
        {"name", ks_format(arena, ".name = %s,", c_string(&e, plan->spec->name.value))},
        {0},
    };
    return emit_template(c, template_program_c, holes);
}

static const char *handler_definition(struct compilation *c, const char *shape)
{
    return ks_format(
        &c->arena,
        "int kspec_open(void *), kspec_write(void *, const void *), kspec_flush(void *);\n"
        "void kspec_close(void *);\n"
        "static const struct ks_handler handler = {\n"
        "    kspec_open, kspec_write, kspec_flush, kspec_close,%s};",
        c_long_string(&(struct emitter){.c = c}, shape, 4));
}

const char *emit_main(struct compilation *c, const struct plan *plan, bool frozen,
                      const char *handler_shape)
{
    static const char specialiser[] =
        "struct ks_compiled *specialise_with_jit(const struct ks_host *,\n"
        "    const struct ks_request *, struct ks_buffer *);\n"
        "void specialise_print_libraries(void);";
    static const char compiler_parts[] = ".specialise = specialise_with_jit,\n"
                                         ".print_libraries = specialise_print_libraries,";
    const char *sink = plan->target->sink;
    const struct hole holes[] = {
        {"declarations", ks_format(&c->arena, "extern const struct ks_sink_kind %s;\n%s", sink,
                                   frozen ? emit_view_of_plan(c, plan) : specialiser)},
        {"parts", ks_format(&c->arena, ".sink = &%s,\n%s", sink,
                            frozen ? ".view = &view," : compiler_parts)},
        {"handler", handler_shape ? handler_definition(c, handler_shape) : ""},
        {"handler_part", handler_shape ? ".handler = &handler," : ""},
        {0},
    };
    return emit_template(c, template_main_c, holes);
}
