/* The Tile38 target: a record becomes its topic's SET, and a removal a DEL. */
#include <string.h>

#include "compiler/emit/emit.h"
#include "compiler/plan/key_match.h"
#include "compiler/plan/lowering.h"
#include "compiler/plan/unchanged.h"
#include "compiler/targets/tile38/argument.h"

static void *prepare(struct compilation *c, const struct plan *plan)
{
    struct templates templates = templates_read(c, plan->spec->sink.commands);
    return ks_copy(&c->arena, &templates, sizeof templates);
}

/* The table's columns are what commands set: the object, and each field by its name. They tell the
 * loop whether one SET replaces all that another wrote. */
static short part_index(struct compilation *c, struct table *table, const char *name)
{
    struct column *part = ks_map_find(&table->column_names, name);
    if (!part) {
        part = ks_new(&c->arena, struct column);
        *part = (struct column){.name = name, .sql_type = "", .index = (short)table->columns.count};
        ks_map_set(&table->column_names, &c->arena, name, part);
        ks_push(&c->arena, &table->columns, part);
    }
    return part->index;
}

static void add_argument(struct compilation *c, struct write *write, const struct word *word,
                         const struct expr *text)
{
    const char *part =
        word->role == ROLE_FIELD_NAME ? ks_format(&c->arena, "FIELD %s", word->text) : "object";
    struct column *column = ks_new(&c->arena, struct column);
    *column = (struct column){.name = word->text, .index = part_index(c, write->table, part)};
    ks_push(&c->arena, &write->cells, {.column = column, .value = text});
}

static struct write *new_command(struct lowering *l, const struct record *record, enum ks_op op,
                                 const char *command)
{
    struct write *write = write_new(l, op, record->topic);
    add_argument(l->c, write, &(struct word){.role = ROLE_KEYWORD, .text = command},
                 expr_string(l->c, command));
    return write;
}

static void report_gap(struct lowering *l, const struct word *word)
{
    diag_help(l->c,
              diag_error(l->c, word->node->span, DIAG_TEMPLATE_TYPE,
                         "this version has no %s, so each of its records would be bad", word->text),
              "give it a value with COALESCE in an `sql` transform; if that version is gone from "
              "the topic, set `min_version`");
}

static bool reads_offset_or_time(const struct expr *value, const struct record *record)
{
    ks_each(argument, &value->args)
        if (reads_offset_or_time(*argument, record))
            return true;
    return value == record->offset || value == record->timestamp;
}

/* Does the word stand for something else in a tombstone than in the record before it? */
static bool is_lost(struct compilation *c, const struct word *word, const struct record *record)
{
    return word->path ||
           (word->sql && (sql_reads_value_field(word->sql) ||
                          reads_offset_or_time(argument_value(c, word, record), record)));
}

/* What of a tombstone's key is the id; NULL when nothing can be. */
static const struct expr *id_in_key(struct compilation *c, const struct word *id,
                                    const struct record *record)
{
    if (!id->path)
        return !id->sql || is_lost(c, id, record) ? NULL : argument_value(c, id, record);
    const char *name = strrchr(id->text, '.') + 1;
    if (record->key->type->kind == TYPE_JSON)
        return key_json_part(c, record->key, name, true);
    return type_is_scalar(record->key->type) ? record->key : expr_field(c, record->key, name);
}

/* Does a tombstone's id have to be checked against those that the topic's records set? */
static bool guesses_id(const struct lowering *l, const struct word *id)
{
    bool makes_new_key = false;
    ks_each(transform, &l->transforms)
        makes_new_key |= transform->kind == &value_to_key_transform;
    return l->route->spec->tombstones == TOMBSTONES_DELETE && (id->path || makes_new_key);
}

/* Deleting is the default here, so a key that is not the id is no fault of its record's. It only
 * makes the topic's tombstones bad. */
static const struct step *note_other_keys(struct lowering *l, const struct set_template *template,
                                          const struct record *record, const struct expr *id_text,
                                          const struct step *set)
{
    struct compilation *c = l->c;
    const struct word *key = &template->words.items[0], *id = &template->words.items[1];
    if (!guesses_id(l, id) || is_lost(c, key, record))
        return set;
    struct record tombstone = *record;
    tombstone.key = key_of_tombstone(record);
    const struct expr *part = id_in_key(c, id, &tombstone);
    const struct expr *matches = part ? key_matches(c, part, id_text) : NULL;
    if (!matches)
        return set;

    struct steps steps = {0};
    matches = expr_if(c, expr_is_null(c, tombstone.key), expr_boolean(c, true), matches);
    ks_push(&c->arena, &steps,
            step_if(c, (struct span){0}, matches, step_all(c, (struct steps){0}), step_note(c)));
    ks_push(&c->arena, &steps, set);
    return step_all(c, steps);
}

static const struct step *lower_set(struct lowering *l, const struct set_template *template,
                                    const struct record *record)
{
    struct write *write = new_command(l, record, KS_UPSERT, "SET");
    const struct expr *id_text = NULL;
    ks_each(word, &template->words) {
        const struct expr *text = argument_text(l->c, word, record);
        if (text->type->kind == TYPE_NULL && l->stream->values.count > 1)
            report_gap(l, word);
        add_argument(l->c, write, word, text);
        id_text = word->role == ROLE_ID ? text : id_text;
    }
    const struct step *set = note_other_keys(l, template, record, id_text, step_write(l->c, write));
    return keep_unchanged(l->c, record, write, false, set);
}

/* A topic may have no tombstones, so this is an error only where the spec asks for deletes. */
static const struct step *cannot_delete(struct lowering *l, const struct word *word)
{
    bool is_asked = l->plan->spec->sink.tombstones.node;
    diag_help(l->c,
              (is_asked ? diag_error : diag_warning)(
                  l->c, word->node->span, DIAG_DEL_MISSES,
                  "a tombstone cannot tell %s, so its DEL could not find what SET wrote",
                  word->text),
              "use a fixed key, and an id that is the record's key; or set `tombstones: skip`%s",
              is_asked ? "" : ". Until then a tombstone is a bad record");
    return step_refuse(l->c, "$key",
                       ks_format(&l->c->arena, "a tombstone cannot tell %s", word->text));
}

static const struct step *refuse_other_keys(struct compilation *c, const struct word *id,
                                            const struct step *del)
{
    const struct expr *keys_differ =
        expr_call_list(c, (struct span){0}, type_of(TYPE_BOOLEAN), "ks_keys_differ", true, 0, NULL);
    const char *cause = ks_format(&c->arena,
                                  "this topic has records whose key is not %s, so its tombstone "
                                  "may mean another object; set `tombstones: skip`",
                                  id->text);
    return step_if(c, (struct span){0}, keys_differ, step_refuse(c, "$key", cause), del);
}

/* A change event's delete has the row as it was; a tombstone has only its key. */
static const struct step *lower_del(struct lowering *l, const struct set_template *template,
                                    const struct record *record)
{
    struct compilation *c = l->c;
    const struct word *key = &template->words.items[0], *id = &template->words.items[1];
    if (record->is_truncate && is_lost(c, key, record))
        return step_refuse(c, "op", "a truncate cannot tell which key to drop");
    if (record->is_tombstone && is_lost(c, key, record))
        return cannot_delete(l, key);
    const struct expr *id_value =
        record->is_tombstone ? id_in_key(c, id, record) : argument_value(c, id, record);
    if (!id_value)
        return cannot_delete(l, id);

    struct write *write = record->is_truncate ? new_command(l, record, KS_TRUNCATE, "DROP")
                                              : new_command(l, record, KS_DELETE, "DEL");
    add_argument(c, write, key, argument_text(c, key, record));
    if (!record->is_truncate)
        add_argument(c, write, id, argument_name(c, id, id_value));
    const struct step *del = step_write(c, write);
    return record->is_tombstone && guesses_id(l, id) ? refuse_other_keys(c, id, del) : del;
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

/* The key, as the template spells it. */
static const char *destination(const struct plan *plan, const struct write *write)
{
    (void)plan;
    return write->cells.items[1].column->name;
}

/* A command refuses each missing field by itself. */
static bool stores_only_fields(const struct spec_sink *sink)
{
    (void)sink;
    return false;
}

const struct target tile38_target = {
    .name = "tile38",
    .sink = "ks_tile38_sink",
    .takes = TAKES_SERVER | TAKES_COMMANDS | TAKES_SOCKET,
    .command_options = template_options,
    .stores_only_fields = stores_only_fields,
    .key_start = 1, /* the command's name is followed by the object's key and id */
    .key_count = 2,
    .deletes_by_fields = true,
    .emit_row = emit_row,
    .prepare = prepare,
    .lower = lower,
    .finish = finish,
    .destination = destination,
    .tombstones = TOMBSTONES_DELETE,
};
