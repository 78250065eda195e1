/* Follows a path through the record. */
#include "compiler/sql/function.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/lookup.h"
#include "compiler/expr/loop.h"
#include "compiler/expr/variable.h"
#include "compiler/sql/items.h"

/* Where a path has got to. `value` is NULL once this version lacks a step. */
struct walk {
    const struct expr *parent, *value;
    const struct sql_step *next, *end;
};

static bool some_branch_has(const struct type *type, const char *name)
{
    ks_each(branch, type->members)
        if (branch->type->kind == TYPE_MAP ||
            (branch->type->kind == TYPE_STRUCT && type_member_index(branch->type, name) >= 0))
            return true;
    return false;
}

static const struct expr *entry_of(struct compilation *c, const struct expr *map,
                                   const struct expr *key, struct span span)
{
    const struct type *type = map->type->key;

    if (type->kind != TYPE_STRING && !type_is_integer(type))
        return sql_mistake(c, span, "CAST the map to json",
                           "a map with %s keys cannot be looked into", type_print(c, type));
    key = sql_cast(c, key, type_of(type->kind == TYPE_STRING ? TYPE_STRING : TYPE_INT64), span);
    return sql_is_error(key) ? key : expr_element(c, map, key);
}

const struct expr *sql_lower_step(struct compilation *c, const struct expr *parent,
                                  const struct sql_step *step)
{
    const struct type *type = parent->type;
    const struct expr *name = expr_string(c, step->name);

    if (type->kind == TYPE_MAP)
        return entry_of(c, parent, name, step->span);
    if (type->kind == TYPE_ARRAY) {
        diag_help(c,
                  diag_error(c, step->span, DIAG_PATH_THROUGH_ARRAY,
                             "a path through an array cannot be flattened"),
                  "pick one item with [0], or end a SELECT with WITHSTRUCTURE to keep the array");
        return expr_error(c);
    }

    /* What no decoder can take apart is searched at run time. */
    bool is_searched = type->kind == TYPE_UNION
                           ? some_branch_has(type, step->name)
                           : type->kind == TYPE_JSON && !expr_field(c, parent, step->name);
    if (is_searched)
        return expr_call(c, step->span, &type_untyped, "ks_json_find_member", expr_json(c, parent),
                         name);
    return lookup_field(c, parent, step->name, step->span);
}

static const struct expr *lower_index(const struct sql_scope *scope, const struct expr *parent,
                                      const struct sql_step *step)
{
    struct compilation *c = scope->c;
    if (!step->index)
        return sql_mistake(c, step->span, "pick one item with [0], or make rows with `for_each`",
                           "[] stands for every item, which only `for_each` can take");
    const struct expr *index = sql_lower(scope, step->index);
    enum type_kind kind = parent->type->kind;

    if (kind == TYPE_NULL)
        return NULL;
    if (kind == TYPE_MAP)
        return entry_of(c, parent, index, step->span);
    if (kind != TYPE_ARRAY && kind != TYPE_JSON && kind != TYPE_UNION)
        return sql_mistake(c, step->span, "only an array, a map or JSON has items",
                           "%s cannot be indexed", type_print(c, parent->type));

    if (kind != TYPE_ARRAY && variable_written(index))
        return expr_call(c, step->span, &type_untyped, "ks_json_find_member", expr_json(c, parent),
                         index);
    index = sql_cast(c, index, type_of(TYPE_INT64), step->span);
    if (sql_is_error(index))
        return index;
    if (kind == TYPE_ARRAY)
        return expr_element(c, parent, index);
    return expr_call(c, step->span, &type_untyped, "ks_json_find_item", expr_json(c, parent),
                     index);
}

/* The named steps from `first` to `last` as one, with dots between them. */
static struct sql_step joined(struct compilation *c, const struct sql_step *first,
                              const struct sql_step *last)
{
    struct sql_step step = *first;

    while (first++ < last)
        step.name = ks_format(&c->arena, "%s.%s", step.name, first->name);
    step.span.end = last->span.end;
    return step;
}

/* After `flatten`, a.b is the name of one field. */
static struct sql_step take_name(struct compilation *c, struct walk *walk)
{
    const struct type *type = walk->value->type;
    const struct sql_step *first = walk->next++;

    for (const struct sql_step *last = first;
         type->kind == TYPE_STRUCT && last < walk->end && last->name; last++) {
        struct sql_step step = joined(c, first, last);
        if (type_member_index(type, step.name) >= 0) {
            walk->next = last + 1;
            return step;
        }
    }
    return *first;
}

/* The transforms' edits come before what the record brought. */
static const struct expr *header(const struct sql_scope *scope, struct walk *walk)
{
    struct compilation *c = scope->c;
    const struct type *string = type_nullable(c, type_of(TYPE_STRING), true);
    const struct fields *edits = &scope->record->header_edits;
    const struct sql_step *first = walk->next;

    while (walk->next < walk->end && walk->next->name)
        walk->next++;
    struct sql_step step = joined(c, first, walk->next - 1);

    for (size_t i = edits->count; i--;) {
        const struct expr *value = edits->items[i].value;
        if (strcmp(edits->items[i].name, step.name) == 0)
            return value ? cast_to(c, value, string, step.span)
                         : expr_literal(c, string, (struct ks_value){.null = KS_ABSENT});
    }

    struct expr *read = expr_new(c, EXPR_CALL, string);
    *read = *expr_call(c, step.span, string, "ks_read_header", expr_string(c, step.name));
    read->origin = ks_format(&c->arena, "$headers.%s", step.name);
    return read;
}

static const struct expr *checked_root(struct compilation *c, const struct sql *path,
                                       const struct expr *bound)
{
    if (bound || (path->root != SQL_WINDOW_START && path->root != SQL_WINDOW_END))
        return bound;
    return sql_mistake(c, path->span,
                       path->root == SQL_WINDOW_START
                           ? "set `window: time` or `window: session` in source.key"
                           : "only a session's key has it; for a time window, add its length: "
                             "$window_start + INTERVAL '1 hour'",
                       "the record's key has no $%s", path->variable);
}

/* Under `for_each`, a name without `$item` is still the record's. */
static void suspect_item_field(const struct sql_scope *scope, const struct sql *path)
{
    const struct loop *loop = scope->record->loop;
    const struct sql_step *first = path->steps.items;
    if (!loop || path->root != SQL_BARE || !path->steps.count || !first->name)
        return;
    struct compilation *c = scope->c;
    const struct type *item = loop->item->type;
    if (item->kind == TYPE_STRUCT && type_member_index(item, first->name) >= 0)
        lookup_suspect(c, first->name, first->span, "the item has a field of that name",
                       ks_format(&c->arena, "write $item.%s", sql_spell_name(c, first->name)));
}

static struct walk follow(const struct sql_scope *scope, const struct sql *path)
{
    const struct record *record = scope->record;
    const struct expr *const roots[] = {
        [SQL_BARE] = scope->bare,
        [SQL_VALUE] = record->value,
        [SQL_KEY] = record->key,
        [SQL_TOPIC] = record->topic,
        [SQL_PARTITION] = record->partition,
        [SQL_OFFSET] = record->offset,
        [SQL_TIMESTAMP] = record->timestamp,
        [SQL_WINDOW_START] = record->window_start,
        [SQL_WINDOW_END] = record->window_end,
    };
    struct walk walk = {.next = path->steps.items, .end = path->steps.items};

    if (path->steps.count)
        walk.end += path->steps.count;
    if (path->root == SQL_HEADERS)
        walk.value = header(scope, &walk);
    else
        walk.value = path->root >= SQL_ITEM ? sql_lower_item(scope, path) : roots[path->root];
    walk.value = checked_root(scope->c, path, walk.value);
    while (walk.next < walk.end && walk.value && !sql_is_error(walk.value)) {
        walk.parent = walk.value;
        if (walk.next->name) {
            struct sql_step step = take_name(scope->c, &walk);
            walk.value = sql_lower_step(scope->c, walk.parent, &step);
        } else {
            walk.value = lower_index(scope, walk.parent, walk.next++);
        }
    }
    suspect_item_field(scope, path);
    return walk;
}

const struct expr *sql_lower_path(const struct sql_scope *scope, const struct sql *path)
{
    return follow(scope, path).value;
}

/* A field that is there counts, even when it is null. */
const struct expr *sql_lower_has(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct sql *path = call->sql->args.items[0];

    if (path->kind != SQL_PATH)
        return sql_mistake(c, path->span, "write it without quotes: has(payment.ref)",
                           "has() takes a path");

    struct walk walk = follow(call->scope, path);
    if (!walk.value || sql_is_error(walk.value))
        return walk.value ? walk.value : expr_boolean(c, false);
    if (!path->steps.count)
        return sql_run(call, type_of(TYPE_BOOLEAN), "ks_not", expr_is_null(c, walk.value));

    const struct expr *is_there =
        walk.value->kind == EXPR_NULL || !walk.value->type->nullable
            ? expr_boolean(c, walk.value->literal.null != KS_ABSENT)
            : expr_call_on_null(c, call->span, type_of(TYPE_BOOLEAN), "ks_is_there", walk.value);
    return walk.parent ? expr_if(c, expr_is_null(c, walk.parent), expr_boolean(c, false), is_there)
                       : is_there;
}
