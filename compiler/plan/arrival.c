/* What a record may turn out to be before any route sees it: a tombstone, one branch of a union of
 * records, or one kind of change event. */
#include "compiler/plan/lowering.h"

#include "compiler/plan/changes.h"
#include "compiler/plan/compacted.h"
#include "compiler/plan/window.h"
#include "runtime/base/variable.h"

static bool unwraps(const struct lowering *l)
{
    return l->transforms.count && l->transforms.items[0].kind == &debezium_transform;
}

static const struct step *unwrap(struct lowering *l, struct record record)
{
    if (!unwraps(l)) {
        const struct step *step = lower_routes(l, record);
        changes_check_unwrapped(l, record.value, step);
        return record.is_tombstone ? step : lower_compacted(l, &record, step);
    }
    const struct step *step =
        record.is_tombstone ? lower_change_tombstone(l, &record) : lower_changes(l, &record);
    l->had_effect[0] |= step && !record.is_tombstone;
    return step ? step : lower_routes(l, record);
}

/* A topic that the spec spells out is a constant; one from a variable may differ next time. */
static const struct expr *topic_of(struct lowering *l)
{
    int index = l->stream->topic;
    const char *text = index < 0 ? NULL : l->plan->spec->source.topics.items[index].value;
    if (l->plan->names_topics && l->stream->name)
        return expr_string(l->c, l->stream->name);
    if (text && !ks_has_variables(text))
        return expr_string(l->c, text);
    return expr_metadata(l->c, "topic", type_of(TYPE_STRING));
}

static struct record arriving(struct lowering *l, const struct expr *value)
{
    struct compilation *c = l->c;
    const struct type *timestamp = type_in_unit(c, TYPE_TIMESTAMP, KS_MILLIS);
    return (struct record){
        .key = l->key,
        .value = value,
        .topic = topic_of(l),
        .partition = expr_metadata(c, "partition", type_of(TYPE_INT32)),
        .offset = expr_metadata(c, "offset", type_of(TYPE_INT64)),
        .timestamp = expr_metadata(c, "timestamp", type_nullable(c, timestamp, true)),
        .window_start = window_bound(l, false),
        .window_end = window_bound(l, true),
    };
}

const struct step *lower_tombstone(struct lowering *l)
{
    struct record record = arriving(l, expr_null(l->c, type_of(TYPE_NULL)));
    record.is_removal = record.is_tombstone = true;
    return unwrap(l, record);
}

static bool is_union_of_records(const struct expr *value)
{
    if (value->type->kind != TYPE_UNION || !value->slot)
        return false;
    ks_each(branch, value->type->members)
        if (branch->type->kind != TYPE_STRUCT)
            return false;
    return true;
}

/* This is how several record types share a topic under the `topic` strategy. */
static const struct step *lower_branches(struct lowering *l, const struct expr *value, int index)
{
    struct compilation *c = l->c;
    const struct expr *branch = expr_input(c, slot_member(c, value->slot, index));
    const struct step *step = unwrap(l, arriving(l, branch));
    if ((size_t)index + 1 == value->type->members->count)
        return step;
    const struct expr *is_this = expr_call_on_null(c, (struct span){0}, type_of(TYPE_BOOLEAN),
                                                   "ks_is_branch", value, expr_immediate(c, index));
    return step_if(c, (struct span){0}, is_this, step, lower_branches(l, value, index + 1));
}

/* A body that decodes to null is a tombstone too, as it is to Connect. */
const struct step *lower_value(struct lowering *l, const struct expr *value)
{
    if (value->kind == EXPR_NULL)
        return lower_tombstone(l);
    const struct step *step = is_union_of_records(value)
                                  ? lower_branches(l, value, 0)
                                  : unwrap(l, arriving(l, expr_present(l->c, value)));
    if (!value->type->nullable)
        return step;
    return step_if(l->c, (struct span){0}, expr_is_null(l->c, value), lower_tombstone(l), step);
}
