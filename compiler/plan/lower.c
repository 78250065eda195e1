/* Takes a record through the transforms. A `when` whose two outcomes have the same shape becomes a
 * choice between values; one that changes the shape forks the plan. */
#include "compiler/plan/lowering.h"

#include "compiler/expr/sql.h"
#include "compiler/transforms/debezium.h"
#include "runtime/base/variable.h"

enum {
    MAX_FORKS = 64
};

static const struct step *lower_from(struct lowering *l, size_t next, struct record record);

static bool same_record(const struct record *a, const struct record *b)
{
    return a->key == b->key && a->value == b->value && a->topic == b->topic &&
           a->timestamp == b->timestamp && a->keep == b->keep &&
           a->header_edits.count == b->header_edits.count;
}

/* Makes `after` hold for both outcomes of the condition, if it can. */
static bool merge(struct compilation *c, const struct expr *condition, const struct record *before,
                  struct record *after)
{
    struct record both = *after;
    both.key = expr_if(c, condition, after->key, before->key);
    both.value = expr_if(c, condition, after->value, before->value);
    both.topic = expr_if(c, condition, after->topic, before->topic);
    both.timestamp = expr_if(c, condition, after->timestamp, before->timestamp);
    if (after->keep)
        both.keep = expr_if(c, condition, after->keep, expr_boolean(c, true));

    /* Two tables that are known by name stay two, each with its own columns. */
    bool reroutes = after->topic != before->topic && after->topic->kind == EXPR_LITERAL;
    if (!both.key || !both.value || !both.topic || !both.timestamp || reroutes ||
        after->header_edits.count != before->header_edits.count)
        return false;
    *after = both;
    return true;
}

static const struct step *lower_after(struct lowering *l, size_t index, struct record record)
{
    const struct expr *keep = record.keep;
    record.keep = NULL;
    const struct step *rest = lower_from(l, index + 1, record);
    if (!keep)
        return rest;
    return step_if(l->c, l->transforms.items[index].span, keep, rest,
                   step_skip(l->c, KS_SKIP_FILTERED));
}

static const struct step *fork_plan(struct lowering *l, size_t index, const struct expr *condition,
                                    struct record before, struct record after)
{
    struct span span = l->transforms.items[index].span;
    if (++l->forks > MAX_FORKS) {
        diag_help(l->c,
                  diag_error(l->c, span, DIAG_TOO_MANY_FORKS,
                             "with this `when`, a record can take more than %d shapes", MAX_FORKS),
                  "each `when` that adds, drops or retypes a field doubles them; compute the "
                  "column with CASE in an `sql` transform, or split the spec");
        return step_skip(l->c, KS_SKIP_FILTERED);
    }
    const struct step *without = lower_from(l, index + 1, before);
    return step_if(l->c, span, condition, lower_after(l, index, after), without);
}

static const struct step *lower_change(struct lowering *l, const struct change *change)
{
    if (change->refusal)
        return step_refuse(l->c, change->field, change->refusal);
    if (change->dropped)
        return step_skip(l->c, change->record.is_tombstone ? KS_SKIP_TOMBSTONE : KS_SKIP_FILTERED);
    return lower_from(l, 1, change->record);
}

static const struct step *lower_changes(struct lowering *l, const struct change *change,
                                        const struct change *end)
{
    const struct step *step = lower_change(l, change);
    if (change + 1 == end)
        return step;
    return step_if(l->c, l->transforms.items[0].span, change->condition, step,
                   lower_changes(l, change + 1, end));
}

static const struct step *lower_debezium(struct lowering *l, size_t index, struct record record)
{
    const struct transform *transform = &l->transforms.items[index];
    if (index > 0 || transform->when) {
        diag_help(l->c,
                  diag_error(l->c, transform->span, DIAG_DEBEZIUM_ORDER,
                             "`debezium` has to be the first transform, without a `when`"),
                  "move it to the top of the list; it lets records that are no change events pass");
        record.value = expr_error(l->c);
        return lower_from(l, index + 1, record);
    }
    struct changes changes = debezium_changes(l->c, transform, &record);
    if (!changes.count)
        return lower_from(l, 1, record);
    l->had_effect[0] |= !record.is_tombstone;
    return lower_changes(l, changes.items, changes.items + changes.count);
}

static bool applies_to(const struct transform *transform, const struct record *record)
{
    return !(record->is_tombstone || record->is_truncate) || transform->on_key ||
           transform->kind->flags & TRANSFORM_ON_TOMBSTONES;
}

static const struct step *lower_from(struct lowering *l, size_t next, struct record record)
{
    struct compilation *c = l->c;
    if (next == l->transforms.count)
        return lower_row(l, &record);

    const struct transform *transform = &l->transforms.items[next];
    if (transform->kind == &debezium_transform)
        return lower_debezium(l, next, record);
    if (!applies_to(transform, &record))
        return lower_from(l, next + 1, record);

    const struct expr *condition =
        transform->when ? sql_condition(c, transform->when, &record) : expr_boolean(c, true);
    if (expr_is_never_true(condition))
        return lower_from(l, next + 1, record);

    /* A full list is copied by the next push, so the two outcomes cannot share its growth. */
    record.header_edits.capacity = record.header_edits.count;
    struct record after = record;
    struct rewrite rewrite = {c, transform->span, &after,
                              transform->on_key ? &after.key : &after.value};
    transform->kind->apply(&rewrite, transform->options);
    if (same_record(&record, &after))
        return lower_from(l, next + 1, record);

    l->had_effect[next] = true;
    if (expr_is_true(condition) || merge(c, condition, &record, &after))
        return lower_after(l, next, after);
    return fork_plan(l, next, condition, record, after);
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
    };
}

const struct step *lower_tombstone(struct lowering *l)
{
    struct record record = arriving(l, expr_null(l->c, type_of(TYPE_NULL)));
    record.is_removal = record.is_tombstone = true;
    l->forks = 0;
    return lower_from(l, 0, record);
}

/* A body that decodes to null is a tombstone too, as it is to Connect. */
const struct step *lower_value(struct lowering *l, const struct expr *value)
{
    if (value->kind == EXPR_NULL)
        return lower_tombstone(l);
    l->forks = 0;
    const struct step *step = lower_from(l, 0, arriving(l, expr_present(l->c, value)));
    if (!value->type->nullable)
        return step;
    return step_if(l->c, (struct span){0}, expr_is_null(l->c, value), lower_tombstone(l), step);
}
