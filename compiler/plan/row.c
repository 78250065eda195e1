/* Turns a transformed record into a write: its fields become cells, with the keys first. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/expr/condition.h"
#include "compiler/expr/loop.h"
#include "compiler/expr/unreliable.h"
#include "compiler/plan/key_match.h"
#include "compiler/plan/null_keys.h"
#include "compiler/plan/partial.h"
#include "compiler/plan/renaming.h"
#include "compiler/plan/soft_delete.h"
#include "compiler/plan/unchanged.h"
#include "compiler/plan/window.h"
#include "compiler/transforms/debezium.h"

/* The name that Connect gives the column of a value that is not a struct. */
static const char WHOLE_VALUE[] = "record_value";

struct row {
    struct lowering *l;
    const struct spec *spec;
    const struct spec_route *route;
    const struct record *record;
    struct fields fields; /* in the order of a new table's columns */
    struct fields keys;
    struct fields displaced; /* of the value, by their namesakes in the key */
};

static bool same_column(const struct row *row, const char *a, const char *b)
{
    struct compilation *c = row->l->c;
    return strcmp(column_name(c, row->l->plan, a), column_name(c, row->l->plan, b)) == 0;
}

static struct field *find_field(const struct row *row, const struct fields *fields,
                                const char *name)
{
    ks_each(field, fields)
        if (same_column(row, field->name, name))
            return field;
    return NULL;
}

static struct fields coordinates(struct compilation *c, const struct record *record)
{
    struct fields fields = {0};
    ks_push(&c->arena, &fields, {"connect_topic", record->topic});
    ks_push(&c->arena, &fields, {"connect_partition", record->partition});
    ks_push(&c->arena, &fields, {"connect_offset", record->offset});
    return fields;
}

static struct fields all_coordinates(struct compilation *c, const struct record *record)
{
    struct fields fields = coordinates(c, record);
    ks_push(&c->arena, &fields, {"connect_timestamp", record->timestamp});
    return fields;
}

static void add_value_fields(struct row *row)
{
    struct compilation *c = row->l->c;
    const struct expr *value = row->record->value;
    if (value->type->kind == TYPE_STRUCT) {
        struct fields members = expr_lifted_members(c, value);
        ks_each(member, &members) {
            const char *name = renaming_current(row->l->version, member->name);
            if (name)
                ks_push(&c->arena, &row->fields, {name, member->value});
        }
    } else if (row->spec->sink.payload.value) {
        return;
    } else if (!value->type->open) {
        ks_push(&c->arena, &row->fields, {WHOLE_VALUE, value});
    } else {
        diag_help(c,
                  diag_error(c, spec_span(row->spec, "source.value"), DIAG_NO_COLUMNS,
                             "schemaless JSON does not say which columns there are"),
                  "name them, as in `value: {format: json, fields: {id: int64}}`, or give a "
                  "`schema` file");
    }
}

static void report_missing_key(const struct row *row, const struct text *name,
                               const struct fields *from, const char *whose)
{
    struct compilation *c = row->l->c;
    struct ks_strings names = {0};
    ks_each(field, from)
        if (field->value->type->kind != TYPE_NULL)
            ks_push(&c->arena, &names, field->name);
    diag_suggest(c,
                 diag_error(c, name->node->span, DIAG_KEY_MISSING,
                            "key column \"%s\" is not a field of the %s%s%s", name->value, whose,
                            row->spec->routes ? " in " : "",
                            row->spec->routes ? row->l->route->label : ""),
                 name->value, &names);
}

static void pick_keys(struct row *row, const struct texts *names, const struct fields *from,
                      const char *whose)
{
    ks_each(name, names) {
        const struct field *field = find_field(row, from, name->value);
        if (field && field->value->type->kind != TYPE_NULL)
            ks_push(&row->l->c->arena, &row->keys, *field);
        else
            report_missing_key(row, name, from, whose);
    }
}

static void keys_from_key(struct row *row, const struct texts *names, const char *option)
{
    struct compilation *c = row->l->c;
    const struct expr *key = window_key(row->l, row->record, names);
    if (key->type->kind == TYPE_STRUCT) {
        struct fields members = expr_lifted_members(c, key);
        if (names->count)
            pick_keys(row, names, &members, "record's key");
        else
            row->keys = members;
    } else if (key->type->kind == TYPE_JSON && names->count) {
        ks_each(name, names)
            ks_push(&c->arena, &row->keys,
                    {name->value, key_json_part(c, key, name->value, names->count == 1)});
    } else if (names->count == 1) {
        ks_push(&c->arena, &row->keys, {names->items[0].value, key});
    } else if (key->type->kind != TYPE_ERROR) {
        diag_help(c,
                  diag_error(c, spec_route_span(row->spec, row->route, option), DIAG_KEY_MISSING,
                             "the record's key is one %s, so it fills exactly one column",
                             type_print(c, key->type)),
                  "name that one in `%s`, or set `source.key` to a format with fields", option);
    }
}

static void keys_from_coordinates(struct row *row, const struct texts *names)
{
    struct compilation *c = row->l->c;
    row->keys = coordinates(c, row->record);
    if (names->count == row->keys.count) {
        for (size_t i = 0; i < names->count; i++)
            row->keys.items[i].name = names->items[i].value;
    } else if (names->count) {
        diag_help(c,
                  diag_error(c, spec_route_span(row->spec, row->route, "keys"), DIAG_KEY_MISSING,
                             "`keys_from: kafka` takes three names, or none"),
                  "name the columns for topic, partition and offset, in that order");
    }
}

/* A key column takes the place of its namesake in the value. */
static void add_keys_to_fields(struct row *row)
{
    ks_each(key, &row->keys) {
        struct field *namesake = find_field(row, &row->fields, key->name);
        if (namesake && namesake->value != key->value)
            ks_push(&row->l->c->arena, &row->displaced, *namesake);
        if (namesake)
            *namesake = *key;
        else
            ks_push(&row->l->c->arena, &row->fields, *key);
    }
}

/* The record's key names the parent, and the rest of an item's keys are its own fields. */
static void keys_of_item(struct row *row)
{
    const struct texts *names = &row->route->keys;
    const struct type *key = row->record->key->type;
    struct texts of_parent = row->route->delete_keys;
    if (!of_parent.count)
        ks_each(name, names)
            if (key->kind == TYPE_STRUCT ? type_member_index(key, name->value) >= 0
                                         : !find_field(row, &row->fields, name->value))
                ks_push(&row->l->c->arena, &of_parent, *name);
    if (of_parent.count || !names->count)
        keys_from_key(row, &of_parent, "keys");
    add_keys_to_fields(row);
    if (names->count) {
        row->keys = (struct fields){0};
        pick_keys(row, names, &row->fields, "item");
    }
}

/* All of a record's items have its coordinates. */
static void add_indexes_to_keys(struct row *row, const struct loop *loop)
{
    if (!loop)
        return;
    struct ks_arena *arena = &row->l->c->arena;
    add_indexes_to_keys(row, loop->outer);
    ks_push(arena, &row->keys,
            {loop == row->record->loop ? "connect_index"
                                       : ks_format(arena, "connect_index%d", loop->level),
             loop->index});
}

static void add_payload(struct row *row)
{
    const struct spec_sink *sink = &row->spec->sink;
    struct compilation *c = row->l->c;
    const struct expr *value = row->l->decoded ? row->l->decoded : row->record->value;
    ks_push(&c->arena, &row->fields,
            {sink->payload.value,
             sink->payload_namespaces.value ? expr_tagged_json(c, value) : expr_json(c, value)});
}

static void gather_row(struct row *row)
{
    const struct spec_sink *sink = &row->spec->sink;
    struct compilation *c = row->l->c;
    if (sink->coordinates.value)
        row->fields = all_coordinates(c, row->record);
    if (sink->keys_from.value == KEYS_FROM_KAFKA) {
        keys_from_coordinates(row, &row->route->keys);
        add_indexes_to_keys(row, row->record->loop);
        add_keys_to_fields(row);
    }
    add_value_fields(row);
    window_add_fields(row->l, row->record, &row->fields);
    if (sink->keys_from.value == KEYS_FROM_VALUE && !row->record->is_keyless)
        pick_keys(row, &row->route->keys, &row->fields, "value");
    if (sink->keys_from.value == KEYS_FROM_ALL)
        ks_each(field, &row->fields)
            ks_push(&c->arena, &row->keys, *field);
    if (sink->keys_from.value == KEYS_FROM_KEY && row->record->loop) {
        keys_of_item(row);
    } else if (sink->keys_from.value == KEYS_FROM_KEY && !row->record->is_keyless) {
        keys_from_key(row, &row->route->keys, "keys");
        add_keys_to_fields(row);
    }
    if (sink->payload.value)
        add_payload(row);
}

/* A delete obeys newer_by if it knows its version. A stand-in would pass for a very old one. */
static void add_delete_version(struct row *row)
{
    const struct spec_sink *sink = &row->spec->sink;
    const struct record *record = row->record;
    struct compilation *c = row->l->c;
    const char *name = sink->newer_by.value;
    bool replaces = row->route->mode.value == KS_UPSERT || row->route->mode.value == KS_UPDATE;
    if (!name || !replaces || find_field(row, &row->keys, name))
        return;

    struct fields known = sink->coordinates.value ? all_coordinates(c, record) : (struct fields){0};
    if (!record->is_tombstone && record->value->type->kind == TYPE_STRUCT) {
        struct fields members = expr_lifted_members(c, record->value);
        ks_each(member, &members)
            ks_push(&c->arena, &known, *member);
    }
    const struct field *version = find_field(row, &known, name);
    if (version && version->value->type->kind != TYPE_NULL &&
        (record->is_whole || !expr_is_unreliable(c, record, version->value)))
        ks_push(&c->arena, &row->fields, *version);
}

/* A tombstone has only its key to go by; a change event has the row as it was. */
static void gather_delete(struct row *row)
{
    const struct spec_sink *sink = &row->spec->sink;
    const char *option = row->route->delete_keys.count ? "delete_keys" : "keys";
    const struct texts *names =
        row->route->delete_keys.count ? &row->route->delete_keys : &row->route->keys;
    bool by_key = sink->keys_from.value == KEYS_FROM_KEY;
    if (sink->keys_from.value == KEYS_FROM_KAFKA ? !row->route->delete_keys.count
                                                 : !by_key && !names->count) {
        diag_help(row->l->c,
                  diag_error(row->l->c, spec_route_span(row->spec, row->route, option),
                             DIAG_KEY_MISSING, "a delete has no columns to find its row by"),
                  "set `keys` or `delete_keys`; to keep deleted rows, use `debezium: {deletes: "
                  "drop}`, or `rewrite` to mark them\nor, if the source table has no key, set "
                  "`debezium: {replica_identity: full}`");
    } else if (by_key || row->record->is_tombstone) {
        keys_from_key(row, names, option);
    } else {
        add_value_fields(row);
        window_add_fields(row->l, row->record, &row->fields);
        pick_keys(row, names, &row->fields, "value");
    }
    row->fields = row->keys;
    add_delete_version(row);
}

static void add_cell(const struct row *row, struct write *write, const struct field *field)
{
    struct column *column = table_column(row->l, write->table, field->name);
    if (!column->origin)
        column->origin = expr_origin(field->value);
    ks_push(&row->l->c->arena, &write->cells, {.column = column, .value = field->value});
}

static void add_cells(const struct row *row, struct write *write)
{
    struct compilation *c = row->l->c;
    struct ks_map field_of_column = {0};
    /* In a new table they then lead the primary key, whose index finds a parent's rows. */
    ks_each(name, &row->route->delete_keys)
        if (row->route->replaces_children && find_field(row, &row->fields, name->value))
            table_column(row->l, write->table, find_field(row, &row->fields, name->value)->name);
    ks_each(field, &row->fields) {
        const char *column = table_column(row->l, write->table, field->name)->name;
        const char *rival = ks_map_find(&field_of_column, column);
        if (rival)
            report_column_clash(row->l, rival, field->name);
        ks_map_set(&field_of_column, &c->arena, column, field->name);
    }

    ks_each(key, &row->keys)
        add_cell(row, write, key);
    write->key_count = row->keys.count;
    ks_each(field, &row->fields)
        if (!find_field(row, &row->keys, field->name))
            add_cell(row, write, field);
}

static int newer_by_index(const struct row *row, const struct write *write)
{
    const struct text *name = &row->spec->sink.newer_by;
    if (write->op == KS_DELETE)
        return write->cells.count > write->key_count ? (int)write->key_count : -1;
    if (!name->value || (write->op != KS_UPSERT && write->op != KS_UPDATE))
        return -1;

    struct compilation *c = row->l->c;
    struct ks_strings names = {0};
    ks_each(cell, &write->cells) {
        if (same_column(row, cell->column->name, name->value))
            return (int)names.count;
        ks_push(&c->arena, &names, cell->column->name);
    }
    diag_suggest(c,
                 diag_error(c, name->node->span, DIAG_UNKNOWN_COLUMN,
                            "`newer_by` names \"%s\", which this record does not fill",
                            name->value),
                 name->value, &names);
    return -1;
}

/* What a tombstone's key has for one of `count` columns; NULL if nothing, which its
 * delete reports. */
static const struct expr *part_of_key(const struct row *row, const char *name, size_t count)
{
    struct compilation *c = row->l->c;
    const struct expr *key = key_of_tombstone(row->record);
    if (key->type->kind == TYPE_JSON)
        return key_json_part(c, key, name, count == 1);
    if (key->type->kind != TYPE_STRUCT)
        return count == 1 ? key : NULL;
    struct fields members = expr_lifted_members(c, key);
    const struct field *member = find_field(row, &members, name);
    return member ? member->value : NULL;
}

/* The tombstone of a key that does not name its record's row would delete another, or none. */
static const struct step *refuse_other_keys(const struct row *row, struct write *write)
{
    struct compilation *c = row->l->c;
    const struct step *step = step_write(c, write);
    const struct transforms *transforms = &row->l->transforms;
    if (row->route->tombstones != TOMBSTONES_DELETE || row->record->is_removal ||
        (transforms->count && transforms->items[0].kind == &debezium_transform))
        return step;

    struct ks_strings names = {0};
    ks_each(name, &row->route->delete_keys)
        ks_push(&c->arena, &names, name->value);
    if (!names.count)
        ks_each(key, &row->keys)
            ks_push(&c->arena, &names, key->name);
    names = window_omit(row->l, row->record, names);

    bool is_keyed = row->spec->sink.keys_from.value == KEYS_FROM_KEY && !row->record->own_key;
    const struct expr *is_keyless = expr_is_null(c, key_of_tombstone(row->record));
    ks_each(name, &names) {
        const struct field *field = find_field(row, &row->fields, *name);
        if (!field || (is_keyed && find_field(row, &row->keys, *name)))
            continue;
        const struct expr *part = part_of_key(row, *name, names.count);
        const struct expr *matches = part ? key_matches(c, part, field->value) : NULL;
        if (!matches)
            continue;
        if (names.count > 1) /* null_keys.c decides whether that will do */
            matches = expr_or(c, matches,
                              expr_and(c, expr_is_null(c, part), expr_is_null(c, field->value)));
        struct column *column = table_column(row->l, write->table, *name);
        column->matches_key = true;
        const char *cause = ks_format(
            &c->arena,
            "it differs from column \"%s\", so its tombstone would not delete this row; name the "
            "column that it holds in `delete_keys`, or set `tombstones: skip`",
            column->name);
        step = step_if(c, (struct span){0}, expr_if(c, is_keyless, expr_boolean(c, true), matches),
                       step, step_refuse(c, "$key", cause));
    }
    return step;
}

/* A key that the spec computes is meant to differ, and Debezium takes its keys from the row. */
static bool trusts_key(const struct lowering *l)
{
    ks_each(transform, &l->transforms)
        if (transform->on_key && (transform->kind == &sql_transform ||
                                  transform->kind == &timestamp_converter_transform ||
                                  transform->kind == &remove_whitespace_transform))
            return true;
    return l->plan->has_changes || l->plan->spec->sink.keys_from.value != KEYS_FROM_KEY;
}

/* An order's id would be lost under its customer's, and the customer's orders become one row. */
static const struct step *refuse_lost_fields(const struct row *row, const struct step *step)
{
    struct compilation *c = row->l->c;
    if (trusts_key(row->l))
        return step;
    ks_each(field, &row->displaced) {
        const struct field *key = find_field(row, &row->fields, field->name);
        const struct expr *matches = key_matches(c, key->value, field->value);
        if (!matches)
            continue;
        const char *cause = ks_format(
            &c->arena,
            "it differs from field \"%s\", whose column it fills; to keep both, rename the field "
            "with `replace_field`, or set `keys_from: value` to go by the field",
            field->name);
        step = step_if(c, (struct span){0},
                       expr_if(c, expr_is_null(c, field->value), expr_boolean(c, true), matches),
                       step, step_refuse(c, "$key", cause));
    }
    return step;
}

static enum ks_op op_of(const struct spec_route *route, const struct record *record)
{
    if (record->is_truncate)
        return KS_TRUNCATE;
    if (record->is_keyless)
        return KS_INSERT;
    return record->is_removal ? KS_DELETE : (enum ks_op)route->mode.value;
}

/* Until a key has shown its embedded schema, the code meets only null keys. */
static bool awaits_first_key(const struct row *row)
{
    bool needs_key = row->record->is_tombstone || row->spec->sink.keys_from.value == KEYS_FROM_KEY;
    return needs_key && !row->record->is_truncate && !row->record->is_keyless &&
           !row->l->stream->keys.count && row->record->key->type->kind == TYPE_NULL;
}

const struct step *lower_unwritten(struct lowering *l, const struct record *record)
{
    enum tombstones tombstones = l->route->spec->tombstones;
    if (record->is_tombstone && tombstones == TOMBSTONES_ERROR)
        return step_refuse(l->c, "$value",
                           l->route->spec->own_tombstones.node
                               ? "it is a tombstone, and its route's `tombstones` is error"
                           : l->plan->spec->sink.tombstones.node
                               ? "it is a tombstone, and sink.tombstones is error"
                               : "it is a tombstone; set `tombstones: delete` if its key names "
                                 "the row to delete, or else `tombstones: skip`");
    bool idle = record->is_tombstone && tombstones == TOMBSTONES_SKIP;
    return idle || record->value->type->kind == TYPE_ERROR ? step_skip(l->c, KS_SKIP_TOMBSTONE)
                                                           : NULL;
}

bool lower_removes(const struct route *route, const struct record *record)
{
    return record->is_tombstone ? route->spec->tombstones == TOMBSTONES_DELETE : record->is_removal;
}

static bool has_transactions(const struct lowering *l)
{
    const struct debezium *options = l->plan->has_changes ? l->transforms.items->options : NULL;
    return options && options->transactions.value;
}

struct write *write_new(struct lowering *l, enum ks_op op, const struct expr *topic)
{
    struct write *write = ks_new(&l->c->arena, struct write);
    *write = (struct write){.op = op,
                            .table = table_for(l, topic),
                            .topic = topic,
                            .newer_by = -1,
                            .clears = op == KS_DELETE && l->route->spec->replaces_children,
                            .by_delete = op == KS_TRUNCATE && has_transactions(l),
                            .route = l->route,
                            .version = l->version};
    return *ks_push(&l->c->arena, &write->table->writes, write);
}

const struct step *lower_row(struct lowering *l, const struct record *record)
{
    struct compilation *c = l->c;
    struct row row = {.l = l, .spec = l->plan->spec, .route = l->route->spec, .record = record};
    const struct step *unwritten = lower_unwritten(l, record);
    if (unwritten)
        return unwritten;
    if (awaits_first_key(&row))
        return step_refuse(c, "$key", "it is null, and the row's key columns come from it");
    if (window_awaits_record(l, record))
        return step_refuse(c, "$key", "no record has yet shown which column holds its window");

    struct write *write = write_new(l, op_of(row.route, record), record->topic);
    if (write->op == KS_DELETE)
        gather_delete(&row);
    else if (write->op != KS_TRUNCATE)
        gather_row(&row);
    add_cells(&row, write);
    write->newer_by = newer_by_index(&row, write);

    bool replaces =
        (write->op == KS_UPSERT && !row.route->replaces_children) || write->op == KS_UPDATE;
    const struct step *step = refuse_lost_fields(&row, refuse_other_keys(&row, write));
    if (replaces && record->is_patch)
        step = partial_keep_columns(l, write, step);
    if (row.spec->sink.soft_delete.column.value)
        step = soft_delete_lower(l, record, write, step);
    return null_keys_refuse(l, record, write, keep_unchanged(c, record, write, replaces, step));
}
