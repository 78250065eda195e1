/* A column is the window's if it is named window_start or window_end, or if a record computes it
 * from the window alone. A tombstone passes no value transform, so it takes the expression of such
 * a column from its route's other writes, which are lowered first. */
#include "compiler/plan/window.h"

#include <strings.h>

#include "compiler/expr/reads.h"
#include "compiler/plan/outline.h"
#include "runtime/formats/window.h"

enum {
    START = 1,
    END = 2,
    OFFSET = 4,
    OTHER = 8,
};

static enum ks_window_kind kind_of(const struct lowering *l)
{
    return (enum ks_window_kind)l->plan->spec->source.key.window.value;
}

static int bounds_of(const struct lowering *l)
{
    return kind_of(l) == KS_WINDOW_SESSION ? START | END : START;
}

const struct expr *window_bound(struct lowering *l, bool is_end)
{
    struct compilation *c = l->c;
    if (!kind_of(l) || (is_end && kind_of(l) != KS_WINDOW_SESSION))
        return NULL;
    const struct type *type = type_nullable(c, type_instant(c, KS_MILLIS), true);
    struct expr *read = expr_new(c, EXPR_CALL, type);
    *read = *expr_call(c, (struct span){0}, type, "ks_read_window", expr_immediate(c, kind_of(l)),
                       expr_immediate(c, is_end));
    read->origin = is_end ? "$window_end" : "$window_start";
    return read;
}

static int reads_of(struct compilation *c, const struct expr *value)
{
    struct exprs leaves = expr_reads(c, expr_unguarded(value));
    int reads = 0;
    ks_each(leaf, &leaves)
        reads |= strcmp((*leaf)->origin, "$window_start") == 0 ? START
                 : strcmp((*leaf)->origin, "$window_end") == 0 ? END
                 : strcmp((*leaf)->origin, "$offset") == 0     ? OFFSET
                                                               : OTHER;
    return reads;
}

static bool is_of_window(struct compilation *c, const struct expr *value)
{
    int reads = reads_of(c, value);
    return reads && !(reads & ~(START | END));
}

static bool same_column(const struct lowering *l, const char *a, const char *b)
{
    return strcmp(column_name(l->c, l->plan, a), column_name(l->c, l->plan, b)) == 0;
}

static const struct expr *computed_by_record(struct lowering *l, const struct record *record,
                                             const char *name)
{
    if (record->value->type->kind != TYPE_STRUCT)
        return NULL;
    struct fields members = expr_members(l->c, record->value);
    ks_each(member, &members)
        if (same_column(l, member->name, name) && is_of_window(l->c, member->value))
            return member->value;
    return NULL;
}

static const struct expr *computed_by_route(struct lowering *l, const char *name)
{
    ks_each(table, &l->stream->tables)
        ks_each(write, &(*table)->writes)
            ks_each(cell, &(*write)->cells)
                if ((*write)->route == l->route && same_column(l, cell->column->field, name) &&
                    is_of_window(l->c, cell->value))
                    return expr_unguarded(cell->value);
    return NULL;
}

/* NULL unless the column is the window's. */
static const struct expr *column_value(struct lowering *l, const struct record *record,
                                       const char *name)
{
    if (!kind_of(l))
        return NULL;
    const struct expr *computed =
        record->is_tombstone ? computed_by_route(l, name) : computed_by_record(l, record, name);
    return computed                                ? computed
           : strcasecmp(name, "window_start") == 0 ? record->window_start
           : strcasecmp(name, "window_end") == 0   ? record->window_end
                                                   : NULL;
}

const struct expr *window_key(struct lowering *l, const struct record *record,
                              const struct texts *names)
{
    struct compilation *c = l->c;
    const struct expr *key = record->key;
    enum type_kind kind = key->type->kind;
    if (!kind_of(l) || kind == TYPE_ERROR)
        return key;

    struct fields fields = {0};
    struct ks_strings others = {0};
    ks_each(name, names) {
        const struct expr *value = column_value(l, record, name->value);
        if (value)
            ks_push(&c->arena, &fields, {name->value, value});
        else
            ks_push(&c->arena, &others, name->value);
    }
    if (kind != TYPE_STRUCT && (!names->count || (kind != TYPE_JSON && others.count > 1)))
        return key;

    struct fields members = kind == TYPE_STRUCT ? expr_lifted_members(c, key) : (struct fields){0};
    ks_each(member, &members)
        ks_push(&c->arena, &fields, *member);
    for (size_t i = 0; kind != TYPE_STRUCT && i < others.count; i++)
        ks_push(&c->arena, &fields,
                {others.items[i], kind == TYPE_JSON
                                      ? key_json_part(c, key, others.items[i], others.count == 1)
                                      : key});
    if (!names->count)
        ks_push(&c->arena, &fields, {"window_start", record->window_start});
    if (!names->count && record->window_end)
        ks_push(&c->arena, &fields, {"window_end", record->window_end});
    return expr_struct(c, NULL, &fields);
}

static void add_field(struct lowering *l, const struct record *record, struct fields *fields,
                      const char *name)
{
    const struct expr *value = name ? column_value(l, record, name) : NULL;
    if (!value)
        return;
    ks_each(field, fields)
        if (same_column(l, field->name, name))
            return;
    ks_push(&l->c->arena, fields, {name, value});
}

void window_add_fields(struct lowering *l, const struct record *record, struct fields *fields)
{
    ks_each(name, &l->route->spec->keys)
        add_field(l, record, fields, name->value);
    ks_each(name, &l->route->spec->delete_keys)
        add_field(l, record, fields, name->value);
    add_field(l, record, fields, l->plan->spec->sink.newer_by.value);
}

struct ks_strings window_omit(struct lowering *l, const struct record *record,
                              struct ks_strings names)
{
    struct ks_strings others = {0};
    ks_each(name, &names)
        if (!column_value(l, record, *name))
            ks_push(&l->c->arena, &others, *name);
    return others;
}

bool window_awaits_record(struct lowering *l, const struct record *record)
{
    const struct spec_route *route = l->route->spec;
    const struct texts *names = route->delete_keys.count ? &route->delete_keys : &route->keys;
    if (!kind_of(l) || !record->is_tombstone || l->stream->values.count || !names->count)
        return false;
    int reads = 0;
    ks_each(name, names) {
        const struct expr *value = column_value(l, record, name->value);
        reads |= value ? reads_of(l->c, value) : 0;
    }
    return reads != bounds_of(l);
}

static bool ignores_window(struct lowering *l, const struct write *write)
{
    struct exprs identity = write_identity(l, write);
    int reads = 0;
    ks_each(value, &identity)
        reads |= reads_of(l->c, *value);
    /* A key that is passed on as its bytes is no expression, and keeps its window. */
    if (write->op == KS_INSERT || !reads || reads & OFFSET)
        return false;
    /* This asks for each key's latest window. */
    if (write->op != KS_DELETE && write->newer_by >= 0 &&
        is_of_window(l->c, write->cells.items[write->newer_by].value))
        return false;
    return (reads & bounds_of(l)) != bounds_of(l);
}

static void report(struct lowering *l, const struct write *write)
{
    struct compilation *c = l->c;
    const struct spec *spec = l->plan->spec;
    const struct spec_route *route = write->route->spec;
    bool is_session = kind_of(l) == KS_WINDOW_SESSION, deletes = write->op == KS_DELETE;
    const char *option = deletes && route->delete_keys.count ? "delete_keys" : "keys";
    bool has_tables = l->plan->target->has_tables;

    struct diagnostic *error = diag_error(
        c, has_tables ? spec_route_span(spec, route, option) : spec_span(spec, "source.key.window"),
        DIAG_WINDOW_IGNORED, "%s",
        deletes ? "a delete of one window would remove its key's other windows too"
                : "each window of a key would be taken for the same row");
    if (!has_tables)
        diag_help(c, error, "make %s a part of the key that is written%s",
                  is_session ? "$window_start and $window_end" : "$window_start",
                  deletes ? ", or set `tombstones: skip`" : "");
    else
        diag_help(c, error,
                  "add %s to `%s`, and exclude any field of the value that is so named\n"
                  "or, to keep only each key's latest window, set `newer_by: window_start` and "
                  "`tombstones: skip`",
                  is_session ? "window_start and window_end" : "window_start", option);
}

void window_check(struct lowering *l)
{
    if (!kind_of(l) || diag_error_count(l->c))
        return;
    ks_each(table, &l->plan->tables) {
        ks_each(write, &(*table)->writes) {
            if (ignores_window(l, *write)) {
                report(l, *write);
                break;
            }
        }
    }
}
