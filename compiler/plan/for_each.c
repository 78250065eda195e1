/* An item goes through `extract` and the transforms as a record would, and those steps become the
 * body of one loop for each level. A removal has no items: it deletes its parent's rows at once. */
#include "compiler/plan/for_each.h"

#include "compiler/expr/condition.h"
#include "compiler/expr/loop.h"
#include "compiler/formats/json/json.h"
#include "compiler/plan/children.h"
#include "compiler/plan/delete_when.h"
#include "compiler/plan/partial.h"
#include "compiler/plan/unchanged.h"

static bool may_take_stream(struct lowering *l, const struct route *route)
{
    const struct texts *listed = &l->plan->spec->source.topics;
    const struct stream *stream = l->stream;
    const char *topic = stream->topic < 0 ? stream->name : listed->items[stream->topic].value;
    ks_each(wanted, &route->spec->topic)
        if (!topic || strcmp(wanted->value, topic) == 0)
            return true;
    return !route->spec->topic.count;
}

void for_each_expect_batches(struct lowering *l)
{
    bool has_batches = false;
    ks_each(route, &l->routes)
        has_batches |= route->for_each.count && sql_is_whole_value(route->for_each.items[0]) &&
                       may_take_stream(l, route);
    ks_each(version, &l->stream->values) {
        const struct type *type = version->type;
        if (!has_batches || l->plan->has_changes || version->input->decoder != &json_bare_decoder ||
            (type->kind != TYPE_STRUCT && type->kind != TYPE_JSON))
            continue;
        version->type = type_nullable(l->c, type_array(l->c, type), false);
        version->input = slot_root(l->c, &json_bare_decoder, version->type, "$value");
        version->input->is_batch = true;
    }
}

const struct step *refuse_null_item(struct compilation *c, const struct loop *loop,
                                    const struct expr *value, const struct step *step)
{
    const char *field = loop->layout ? slot_item(c, loop->layout)->path : "$value";
    return step_if(c, (struct span){0}, expr_is_null(c, value),
                   step_refuse(c, field,
                               "it is null; to pass over such items, give the route `when: $item "
                               "IS NOT NULL`"),
                   step);
}

/* `for_each: lines.taxes` means more likely every line's than the first one's. */
static void advise_brackets(struct compilation *c, size_t first)
{
    for (size_t i = first; i < c->diagnostics.count; i++)
        if (c->diagnostics.items[i]->code == DIAG_PATH_THROUGH_ARRAY)
            c->diagnostics.items[i]->help = "to go through its items too, write [] after the array";
}

static const struct loop *enter(struct lowering *l, const struct sql *level,
                                const struct record *record)
{
    struct compilation *c = l->c;
    struct span span = l->route->spec->for_each->span;
    size_t known = c->diagnostics.count;
    const struct expr *collection = sql_value(c, level, record);
    advise_brackets(c, known);
    const struct loop *loop = loop_over(c, record->loop, collection, &json_framed_decoder, span);
    if (!loop->layout && collection->kind != EXPR_NULL)
        diag_help(c,
                  diag_error(c, span, DIAG_NO_ITEMS, "`for_each` needs an array or a map, not %s",
                             type_print(c, collection->type)),
                  "name one; if this holds an array as JSON, write CAST(... AS json)");
    return loop;
}

static const struct step *lower_without_items(struct lowering *l, struct record record)
{
    record.loop = NULL;
    for (size_t i = 0; i < l->route->for_each.count; i++)
        record.loop = loop_over(l->c, record.loop, NULL, NULL, (struct span){0});
    return lower_extract(l, record);
}

/* A row that is only marked as deleted keeps its children. */
static const struct step *lower_removal(struct lowering *l, struct record record)
{
    const struct spec_route *route = l->route->spec;
    bool lacks_keys = l->plan->target->has_tables && !route->delete_keys.count &&
                      lower_removes(l->route, &record) && !record.is_truncate;
    if (lacks_keys && !record.is_implied && !record.is_mark)
        diag_help(l->c,
                  diag_error(l->c, route->for_each->span, DIAG_ITEM_KEYS,
                             "a %s has no items, so it cannot find the rows of %s by their keys",
                             record.is_tombstone ? "tombstone" : "delete", l->route->label),
                  "name the columns that hold the parent's key in `delete_keys`, or give the route "
                  "`tombstones: skip`");
    if (lacks_keys || record.is_mark)
        return step_skip(l->c, record.is_tombstone ? KS_SKIP_TOMBSTONE : KS_SKIP_FILTERED);
    return lower_without_items(l, record);
}

static const struct step *lower_item(struct lowering *l, struct record record)
{
    struct compilation *c = l->c;
    const struct expr *is_chosen = expr_boolean(c, true);
    ks_each(test, &l->route->item_tests)
        is_chosen = expr_and(c, is_chosen, sql_condition(c, *test, &record));

    const struct loop *loop = record.loop;
    struct loop present = *loop;
    present.item = expr_present(c, loop->item);
    bool is_row = !l->route->spec->extract;
    if (is_row)
        record.loop = ks_copy(&c->arena, &present, sizeof present);
    const struct step *step = lower_extract(l, record);
    if (is_row)
        step = refuse_null_item(c, loop, loop->item, step);
    const struct node *when = l->route->spec->when;
    return refuse_unchanged(c, &record, is_chosen,
                            step_if(c, when ? when->span : (struct span){0}, is_chosen, step,
                                    step_skip(c, KS_SKIP_FILTERED)));
}

static struct taking lower_items(struct lowering *l, struct record record)
{
    struct compilation *c = l->c;
    struct taking taking = {.rows = step_skip(c, KS_SKIP_FILTERED)};
    ks_each(level, &l->route->for_each)
        record.loop = enter(l, *level, &record);
    if (!record.loop->layout) { /* as in a version from before the array was added */
        record.is_removal = record.is_implied = record.is_whole = true;
        if (l->route->spec->replaces_children && !record.is_patch && !diag_error_count(c))
            taking.clear = lower_without_items(l, record);
        return taking;
    }

    taking.rows = lower_item(l, record);
    if (l->plan->target->has_tables && children_check(l, taking.rows) &&
        l->route->spec->replaces_children)
        taking = children_replace(l, record.loop, taking.rows);
    for (const struct loop *loop = record.loop; loop; loop = loop->outer)
        taking.rows =
            refuse_unchanged(c, &record, loop->collection, step_each(c, loop, taking.rows));
    if (taking.clear && record.is_patch) {
        const struct loop *outermost = record.loop;
        while (outermost->outer)
            outermost = outermost->outer;
        taking.clear = step_if(c, (struct span){0}, partial_lacks(c, outermost->collection),
                               step_all(c, (struct steps){0}), taking.clear);
    }
    return taking;
}

struct taking lower_for_each(struct lowering *l, struct record record)
{
    struct compilation *c = l->c;
    const struct spec_route *route = l->route->spec;
    if (record.is_removal)
        return (struct taking){.rows = lower_removal(l, record)};
    struct taking taking = lower_items(l, record);
    if (!route->delete_when || !route->replaces_children)
        return taking;

    const struct step *nothing = step_all(c, (struct steps){0});
    const struct expr *deletes = delete_when_holds(l, &record);
    struct span span = route->delete_when->span;
    return (struct taking){step_if(c, span, deletes, lower_removal(l, delete_when_removal(record)),
                                   taking.clear ? taking.clear : nothing),
                           step_if(c, span, deletes, nothing, taking.rows)};
}
