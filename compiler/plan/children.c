/* A parent's children are replaced by deleting them all, and writing its items. That delete has to
 * run even if there is no item, and yet find the very table and values that an item's row would
 * have after the transforms. So it is made from an item's steps: each write becomes a delete by its
 * own cells, under those of its conditions that are the same for all items. */
#include "compiler/plan/children.h"

#include "compiler/expr/loop.h"
#include "compiler/plan/outline.h"

static const struct cell *cell_named(struct lowering *l, const struct write *write,
                                     const struct text *name)
{
    const char *column = column_name(l->c, l->plan, name->value);
    ks_each(cell, &write->cells)
        if (strcmp(cell->column->name, column) == 0)
            return cell;
    return NULL;
}

static struct span span_of(const struct lowering *l, const char *option)
{
    return spec_route_span(l->plan->spec, l->route->spec, option);
}

static void check_delete_keys(struct lowering *l, const struct write *write)
{
    struct compilation *c = l->c;
    ks_each(name, &l->route->spec->delete_keys) {
        const struct cell *cell = cell_named(l, write, name);
        if (!cell || loop_varies(c, cell->value))
            diag_help(c,
                      diag_error(c, name->node->span, DIAG_ITEM_KEYS,
                                 "\"%s\" has to name the parent of the rows of %s, but %s",
                                 name->value, l->route->label,
                                 cell ? "comes from an item" : "is none of their columns"),
                      "extract the parent's key from the record, as in `extract: {order_id: id}`, "
                      "and name only that in `delete_keys`");
    }
    if (l->route->spec->delete_keys.count && write_goes_by_topic(write) &&
        loop_varies(c, write->topic))
        diag_error(c, span_of(l, "delete_keys"), DIAG_ITEM_KEYS,
                   "each item chooses its table, so nothing tells where a parent's rows are")
            ->help = "give the route a `table`";
}

static bool has_parent_route(const struct lowering *l)
{
    const struct route *own = l->route;
    if (own->for_each.count == 1 && sql_is_whole_value(own->for_each.items[0]))
        return false;
    ks_each(route, &l->routes)
        if (route->for_each.count < own->for_each.count && !route->spec->drop.value &&
            (route < own ? route : own)->spec->continues.value)
            return true;
    return false;
}

/* Events that only travel together have no parent, and neither do their keys name one. */
static void check_keys(struct lowering *l, const struct write *write)
{
    struct compilation *c = l->c;
    const struct route *route = l->route;
    struct ks_strings of_parent = {0};
    bool counts = false;
    for (const struct cell *key = write->cells.items; key < write->cells.items + write->key_count;
         key++) {
        counts |= loop_counts(c, key->value);
        if (!loop_varies(c, key->value))
            ks_push(&c->arena, &of_parent, key->column->field);
    }
    if (write->key_count && of_parent.count == write->key_count) {
        diag_help(c,
                  diag_error(c, span_of(l, "keys"), DIAG_ITEM_KEYS,
                             "all the items of a record would have the same keys in %s",
                             route->label),
                  "give the route `keys` that also tell its items apart, such as a column that is "
                  "extracted from $index");
        return;
    }

    bool has_parent = of_parent.count || counts || has_parent_route(l);
    if (write->op == KS_UPSERT && has_parent && !route->spec->delete_keys.count &&
        !node_get(route->spec->node, "delete_keys") &&
        l->plan->spec->sink.keys_from.value != KEYS_FROM_KAFKA)
        diag_help(
            c,
            diag_error(c, route->spec->for_each->span, DIAG_ITEM_KEYS,
                       "the row of an item that a later record lacks would stay in the table"),
            "to replace a parent's rows as a whole, add `delete_keys: [%s]`; to keep them, "
            "`delete_keys: []`",
            of_parent.count ? ks_join(&c->arena, &of_parent, ", ") : "PARENT_COLUMN");
}

bool children_check(struct lowering *l, const struct step *item)
{
    struct outline outline = outline_of(l->c, item);
    ks_each(write, &outline.writes) {
        if (!diag_error_count(l->c))
            check_keys(l, *write);
        if (!diag_error_count(l->c))
            check_delete_keys(l, *write);
    }
    return !diag_error_count(l->c);
}

static bool is_key(const struct write *write, const struct cell *cell)
{
    return cell < write->cells.items + write->key_count;
}

static const struct step *clear_for(struct lowering *l, struct write *write)
{
    struct compilation *c = l->c;
    struct write *clear = write_new(l, KS_DELETE, write->topic);
    const struct step *step = step_write(c, clear);
    write->is_cleared = write->op == KS_UPSERT;
    ks_each(name, &l->route->spec->delete_keys) {
        const struct cell *cell = cell_named(l, write, name);
        ks_push(&c->arena, &clear->cells, {.column = cell->column, .value = cell->value});
        if (is_key(write, cell))
            continue;
        write->is_cleared = false; /* the item may be stored under another parent */
        const char *origin = expr_origin(cell->value);
        const char *cause = ks_format(
            &c->arena, "column \"%s\" names the items' parent, and is NULL", cell->column->name);
        step = step_if(c, (struct span){0}, expr_is_null(c, cell->value),
                       step_refuse(c, origin ? origin : name->value, cause), step);
    }
    clear->key_count = clear->cells.count;
    return step;
}

static bool has_writes(struct compilation *c, const struct step *step)
{
    return outline_of(c, step).writes.count;
}

static const struct step *clear_of(struct lowering *l, const struct step *step)
{
    struct compilation *c = l->c;
    if (step->kind == STEP_WRITE)
        return clear_for(l, step->write);
    if (step->kind != STEP_IF && step->kind != STEP_ALL)
        return step;
    if (step->kind == STEP_IF && !loop_varies(c, step->condition))
        return step_if(c, step->span, step->condition, clear_of(l, step->then),
                       clear_of(l, step->otherwise));

    struct steps ways = step->all, clears = {0};
    if (step->kind == STEP_IF) {
        ks_push(&c->arena, &ways, step->then);
        ks_push(&c->arena, &ways, step->otherwise);
    }
    ks_each(way, &ways)
        if (has_writes(c, *way))
            ks_push(&c->arena, &clears, clear_of(l, *way));
    return step_all(c, clears);
}

static bool has_every_index(const struct write *write, const struct loop *loop)
{
    for (size_t i = 0; loop && i < write->key_count; i++)
        if (expr_unguarded(write->cells.items[i].value) == loop->index)
            return has_every_index(write, loop->outer);
    return !loop;
}

/* The second of two such items would overwrite the first, or clash with it. */
static const struct step *refuse_repeats(struct lowering *l, const struct loop *loop,
                                         const struct step *step)
{
    struct compilation *c = l->c;
    const struct write *write = step->write;
    if (write->op != KS_UPSERT || has_every_index(write, loop))
        return step;
    struct fields keys = {0};
    struct ks_strings names = {0};
    for (const struct cell *key = write->cells.items; is_key(write, key); key++) {
        ks_push(&c->arena, &names, key->column->name);
        if (loop_varies(c, key->value))
            ks_push(&c->arena, &keys, {ks_format(&c->arena, "%zu", keys.count), key->value});
    }
    const struct expr *is_repeated = expr_call(
        c, loop->span, type_of(TYPE_BOOLEAN), "ks_is_repeated",
        expr_json(c, expr_struct(c, NULL, &keys)), expr_immediate(c, l->route - l->routes.items));
    const char *cause = ks_format(&c->arena,
                                  "an earlier item has the same keys (%s); if that is no mistake, "
                                  "add a column from $index to `keys`",
                                  ks_join(&c->arena, &names, ", "));
    return step_if(c, (struct span){0}, is_repeated,
                   step_refuse(c, slot_item(c, loop->layout)->path, cause), step);
}

/* The delete has made the checks that are the same for all items. */
static const struct step *after_clear(struct lowering *l, const struct loop *loop,
                                      const struct step *step)
{
    struct compilation *c = l->c;
    if (step->kind == STEP_WRITE)
        return refuse_repeats(l, loop, step);
    if (step->kind == STEP_ALL) {
        struct steps parts = {0};
        ks_each(part, &step->all)
            ks_push(&c->arena, &parts, after_clear(l, loop, *part));
        return step_all(c, parts);
    }
    if (step->kind != STEP_IF)
        return step;
    const struct step *passed = step->then->kind == STEP_REFUSE        ? step->otherwise
                                : step->otherwise->kind == STEP_REFUSE ? step->then
                                                                       : NULL;
    if (passed && has_writes(c, passed) && !loop_varies(c, step->condition))
        return after_clear(l, loop, passed);
    return step_if(c, step->span, step->condition, after_clear(l, loop, step->then),
                   after_clear(l, loop, step->otherwise));
}

struct taking children_replace(struct lowering *l, const struct loop *loop, const struct step *item)
{
    const struct step *clear = clear_of(l, item);
    return (struct taking){clear, after_clear(l, loop, item)};
}
