/* The Tile38 target: a record becomes its topic's SET, and a removal a DEL. */
#include <string.h>

#include "compiler/emit/emit.h"
#include "compiler/plan/lowering.h"
#include "compiler/plan/unchanged.h"
#include "compiler/targets/tile38/argument.h"

static void *prepare(struct compilation *c, const struct plan *plan)
{
    struct templates templates = templates_read(c, plan->spec->sink.commands);
    return ks_copy(&c->arena, &templates, sizeof templates);
}

static void add_argument(struct compilation *c, struct write *write, const char *word,
                         const struct expr *text)
{
    struct column *column = ks_new(&c->arena, struct column);
    column->name = word;
    ks_push(&c->arena, &write->cells, {.column = column, .value = text});
}

static struct write *new_command(struct lowering *l, const struct record *record, enum ks_op op,
                                 const char *command)
{
    struct write *write = write_new(l, op, record->topic);
    add_argument(l->c, write, command, expr_string(l->c, command));
    return write;
}

static void report_gap(struct lowering *l, const struct word *word)
{
    diag_help(l->c,
              diag_error(l->c, word->node->span, DIAG_TEMPLATE_TYPE,
                         "this version has no %s, so each of its records would be bad", word->text),
              "give it a value with COALESCE in an `sql` transform, or set `min_version`");
}

static const struct step *lower_set(struct lowering *l, const struct set_template *template,
                                    const struct record *record)
{
    struct write *write = new_command(l, record, KS_UPSERT, "SET");
    ks_each(word, &template->words) {
        const struct expr *text = argument_text(l->c, word, record);
        if (text->type->kind == TYPE_NULL && l->stream->values.count > 1)
            report_gap(l, word);
        add_argument(l->c, write, word->text, text);
    }
    return keep_unchanged(l->c, record, write, false, step_write(l->c, write));
}

/* What of a tombstone's key is the id; NULL when nothing can be. */
static const struct expr *id_in_key(struct compilation *c, const struct word *id,
                                    const struct record *record)
{
    if (id->sql)
        return sql_reads_value_field(id->sql) ? NULL : argument_value(c, id, record);
    if (!id->path)
        return NULL;
    const char *name = strrchr(id->text, '.') + 1;
    if (record->key->type->kind == TYPE_JSON)
        return key_json_part(c, record->key, name, true);
    return type_is_scalar(record->key->type) ? record->key : expr_field(c, record->key, name);
}

static const struct step *cannot_delete(struct lowering *l, const struct word *word)
{
    diag_help(l->c,
              diag_warning(l->c, word->node->span, DIAG_DEL_MISSES,
                           "a tombstone cannot tell %s, so its DEL could not find what SET wrote",
                           word->text),
              "use a fixed key, and an id that is the record's key; or set `tombstones: skip`. "
              "Until then a tombstone is a bad record");
    return step_refuse(l->c, "$key",
                       ks_format(&l->c->arena, "a tombstone cannot tell %s", word->text));
}

/* A change event's delete has the row as it was; a tombstone has only its key. */
static const struct step *lower_del(struct lowering *l, const struct set_template *template,
                                    const struct record *record)
{
    struct compilation *c = l->c;
    const struct word *key = &template->words.items[0], *id = &template->words.items[1];
    bool key_is_in_value = key->path || (key->sql && sql_reads_value_field(key->sql));
    if (record->is_truncate && key_is_in_value)
        return step_refuse(c, "op", "a truncate cannot tell which key to drop");
    if (record->is_tombstone && key_is_in_value)
        return cannot_delete(l, key);
    const struct expr *id_value =
        record->is_tombstone ? id_in_key(c, id, record) : argument_value(c, id, record);
    if (!id_value)
        return cannot_delete(l, id);

    struct write *write = record->is_truncate ? new_command(l, record, KS_TRUNCATE, "DROP")
                                              : new_command(l, record, KS_DELETE, "DEL");
    add_argument(c, write, key->text, argument_text(c, key, record));
    if (!record->is_truncate)
        add_argument(c, write, id->text, argument_name(c, id, id_value));
    return step_write(c, write);
}

static const struct step *no_command(struct lowering *l, const struct record *record,
                                     bool may_have_one)
{
    const char *topic =
        record->topic->kind == EXPR_LITERAL ? (const char *)record->topic->literal.p : NULL;
    if (!may_have_one)
        diag_help(
            l->c,
            diag_error(l->c, spec_span(l->plan->spec, "sink.commands"), DIAG_NO_COMMAND,
                       "there is no command for %s%s", topic ? "topic " : "a topic",
                       topic ? topic : ""),
            "add one under its name as it is after any router, or as source.topics spells it");
    return step_refuse(l->c, "$topic", "sink.commands has none for it");
}

static const struct step *from_template(struct lowering *l, const struct record *record,
                                        size_t index, bool may_have_one)
{
    struct templates *templates = l->plan->prepared;
    if (index == templates->count)
        return no_command(l, record, may_have_one);
    struct set_template *template = &templates->items[index];
    const struct expr *is_for_it = lower_topic_is(l, &template->topic, record->topic);
    if (expr_is_never_true(is_for_it))
        return from_template(l, record, index + 1, may_have_one);

    template->used = true;
    const struct step *step = (record->is_removal ? lower_del : lower_set)(l, template, record);
    if (expr_is_true(is_for_it))
        return step;
    return step_if(l->c, template->topic.node->span, is_for_it, step,
                   from_template(l, record, index + 1, true));
}

static const struct step *lower(struct lowering *l, const struct record *record)
{
    const struct step *unwritten = lower_unwritten(l, record);
    return unwritten ? unwritten : from_template(l, record, 0, false);
}

static void finish(struct compilation *c, struct plan *plan)
{
    const struct templates *templates = plan->prepared;
    ks_each(template, templates)
        if (!template->used && !plan->partial)
            diag_help(c,
                      diag_warning(c, template->topic.node->span, DIAG_OPTION_UNUSED,
                                   "no record comes to topic %s", template->topic.value),
                      "add it to source.topics, or remove this command");
}

static void emit_row(struct emitter *e, const struct write *write)
{
    emit_line(e, "ks_resp_command(rec, %zu);", write->cells.count);
    ks_each(cell, &write->cells) {
        const char *origin = expr_origin(cell->value);
        emit_step(e, KS_STAGE_WRITE, origin ? origin : cell->column->name,
                  "ks_resp_argument(rec, &%s)", emit_value(e, cell->value));
    }
}

const struct target tile38_target = {
    .name = "tile38",
    .sink = "ks_tile38_sink",
    .emit_row = emit_row,
    .prepare = prepare,
    .lower = lower,
    .finish = finish,
    .tombstones = TOMBSTONES_DELETE,
};
