/* Takes a record through the transforms. A `when` whose two outcomes have the same fields becomes a
 * choice between values; one that changes the fields forks the plan. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/plan/changes.h"
#include "compiler/plan/for_each.h"
#include "compiler/plan/hiding.h"
#include "compiler/plan/misnamed.h"
#include "compiler/plan/unchanged.h"
#include "compiler/plan/unrelated.h"
#include "compiler/schema/extent.h"
#include "compiler/sql/sql.h"

enum {
    MAX_FORKS = 64,
    MAX_DEPTH = 5000 /* the emitter recurses */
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

/* A record without the field to extract is of another kind, such as a heartbeat. */
static const struct step *refuse_absent(struct compilation *c, struct field absent,
                                        const struct step *tombstone)
{
    if (!absent.value)
        return tombstone;
    const char *cause = ks_format(&c->arena,
                                  "the record does not have it; to pass over such records, put "
                                  "`keep_if: has(%s)` before `extract_field`",
                                  absent.name);
    return step_if(c, (struct span){0}, absent.value, step_refuse(c, absent.name, cause),
                   tombstone);
}

/* A transform that makes the whole value null makes a tombstone of it, as it does in Connect. */
static const struct step *lower_rest(struct lowering *l, size_t next, struct record record)
{
    struct compilation *c = l->c;
    const struct expr *value = record.value;
    if (!value->type->nullable || value->type->kind == TYPE_ERROR ||
        (record.is_removal && (!record.is_implied || record.is_tombstone)))
        return lower_from(l, next, record);
    if (record.is_implied) /* by a record that holds no row, and so none that could leave */
        return step_if(c, (struct span){0}, expr_is_null(c, value), step_skip(c, KS_SKIP_FILTERED),
                       lower_from(l, next, record));

    if (record.loop) { /* an item has no tombstone */
        record.value = expr_present(c, value);
        return refuse_null_item(c, record.loop, value, lower_from(l, next, record));
    }

    struct record tombstone = record;
    tombstone.value = expr_null(c, type_of(TYPE_NULL));
    tombstone.is_removal = tombstone.is_tombstone = true;
    if (value->kind == EXPR_NULL)
        return lower_from(l, next, tombstone);
    record.value = expr_present(c, value);
    const struct step *present = lower_from(l, next, record);
    return step_if(c, (struct span){0}, expr_is_null(c, value),
                   refuse_absent(c, record.absent, lower_from(l, next, tombstone)), present);
}

static const struct step *lower_after(struct lowering *l, size_t index, struct record record)
{
    const struct expr *keep = record.keep;
    record.keep = NULL;
    const struct step *rest = lower_rest(l, index + 1, record);
    if (!keep)
        return rest;
    return refuse_unchanged(l->c, &record, keep,
                            step_if(l->c, l->transforms.items[index].span, keep, rest,
                                    step_skip(l->c, KS_SKIP_FILTERED)));
}

static bool may_fork(struct lowering *l, struct span span)
{
    if (++l->forks == MAX_FORKS)
        diag_help(l->c,
                  diag_error(l->c, span, DIAG_TOO_MANY_FORKS,
                             "with this `when`, a record can take more than %d shapes", MAX_FORKS),
                  "each `when` that adds, drops or retypes a field doubles them; compute the "
                  "column with CASE in an `sql` transform, or split the spec");
    return l->forks < MAX_FORKS;
}

/* A transform makes a field of an undeclared JSON member that it names, but only where it runs. */
static void check_declared(struct compilation *c, struct span span, const struct expr *before,
                           const struct expr *after)
{
    if (!before->type->open || before->type->kind != TYPE_STRUCT || !after->rests.count)
        return;
    struct fields fields = expr_members(c, after);
    ks_each(field, &fields) {
        const char *origin = expr_origin(field->value);
        if (origin && strcmp(origin, field->name) == 0 &&
            type_member_index(before->type, field->name) < 0)
            diag_help(c,
                      diag_error(c, span, DIAG_UNDECLARED_LOST,
                                 "\"%s\" is not declared, so only the records that meet this "
                                 "`when` keep it",
                                 field->name),
                      "declare it under source.value.fields, or in the schema");
    }
}

static const struct step *fork_plan(struct lowering *l, size_t index, const struct expr *condition,
                                    struct record before, struct record after)
{
    struct span span = l->transforms.items[index].span;
    if (!may_fork(l, span))
        return step_skip(l->c, KS_SKIP_FILTERED);
    check_declared(l->c, span, before.value, after.value);
    const struct step *without = lower_from(l, index + 1, before);
    return refuse_unchanged(l->c, &before, condition,
                            step_if(l->c, span, condition, lower_after(l, index, after), without));
}

/* A removal may lack the field by which its row was sent elsewhere. Then it goes both ways. */
static const struct step *fork_removal(struct lowering *l, size_t index, struct record before,
                                       struct record after)
{
    struct compilation *c = l->c;
    const struct transform *transform = &l->transforms.items[index];
    if (!may_fork(l, transform->span))
        return step_skip(c, KS_SKIP_FILTERED);

    const struct expr *may = sql_removal_condition(c, transform->when, &before, true);
    const struct expr *must = sql_removal_condition(c, transform->when, &before, false);
    struct steps both = {0};
    ks_push(&c->arena, &both, lower_after(l, index, after));
    ks_push(&c->arena, &both, lower_from(l, index + 1, before));
    return step_if(c, transform->span, must, both.items[0],
                   step_if(c, transform->span, may, step_all(c, both), both.items[1]));
}

/* Its own work is done before the routes. */
static void check_debezium(struct lowering *l, size_t index, struct record *record)
{
    const struct transform *transform = &l->transforms.items[index];
    if (index == 0 && !transform->when)
        return;
    diag_help(l->c,
              diag_error(l->c, transform->span, DIAG_DEBEZIUM_ORDER,
                         "`debezium` has to be the first transform, without a `when`"),
              "move it to the top of the list; it lets records that are no change events pass");
    record->value = expr_error(l->c);
}

static bool applies_to(const struct transform *transform, const struct record *record)
{
    return !record->is_tombstone || (transform->on_key && !transform->on_new_key) ||
           transform->kind->flags & TRANSFORM_ON_TOMBSTONES;
}

static int depth_of(struct lowering *l, const struct expr *value)
{
    int *depth = ks_map_get(&l->depths, (const void *)&value, sizeof(void *));
    if (depth || !value->args.count)
        return depth ? *depth : 0;
    depth = ks_new(&l->c->arena, int);
    ks_each(argument, &value->args) {
        int below = depth_of(l, *argument);
        *depth = below < *depth ? *depth : below + 1;
    }
    ks_map_put(&l->depths, &l->c->arena, (const void *)&value, sizeof(void *), depth);
    return *depth;
}

/* Each transform builds on the one before, so their sizes multiply and their depths add up. */
static bool is_within_limits(struct lowering *l, const struct expr *result, struct span span)
{
    if (depth_of(l, result) <= MAX_DEPTH)
        return extent_check(l->c, result->type, EXTENT_OF_DECODED, span, "the result");
    diag_error(l->c, span, DIAG_TOO_LARGE, "a value is computed in more than %d steps in a row",
               MAX_DEPTH)
        ->help = "simplify the transforms up to this one";
    return false;
}

static void note_reach(struct lowering *l, size_t index, enum reach reach)
{
    if (l->reach[index] < reach)
        l->reach[index] = reach;
}

static const struct step *lower_write(struct lowering *l, struct record record)
{
    const struct target *target = l->plan->target;
    if (record.is_mark)
        return hiding_check(l, &record, lower_mark(l, record));
    /* Its fields were only for conditions to read. */
    if (record.is_truncate || (record.is_implied && target->deletes_with_value))
        record.value = expr_null(l->c, type_of(TYPE_NULL));
    const struct step *step = (target->has_tables ? lower_row : target->lower)(l, &record);
    return refuse_unrelated(l, &record, hiding_check(l, &record, step));
}

static const struct step *lower_from(struct lowering *l, size_t next, struct record record)
{
    struct compilation *c = l->c;
    if (next == l->transforms.count)
        return lower_write(l, record);

    const struct transform *transform = &l->transforms.items[next];
    if (transform->kind == &debezium_transform)
        check_debezium(l, next, &record);
    if (transform->kind == &debezium_transform || !applies_to(transform, &record))
        return lower_from(l, next + 1, record);

    const struct expr *condition =
        transform->when ? sql_condition(c, transform->when, &record) : expr_boolean(c, true);
    bool when_is_unreliable = transform->when && sql_reads_value_field(transform->when) &&
                              lower_removes(l->route, &record);
    if (expr_is_never_true(when_is_unreliable
                               ? sql_removal_condition(c, transform->when, &record, true)
                               : condition)) {
        note_reach(l, next, REACH_WHEN_FAILS);
        hiding_check_idle(l, transform, record, condition);
        return lower_from(l, next + 1, record);
    }

    /* A full list is copied by the next push, so the two outcomes cannot share its growth. */
    record.header_edits.capacity = record.header_edits.count;
    struct record after = record;
    struct rewrite rewrite = {c, transform->span, &after,
                              transform->on_key ? &after.key : &after.value,
                              &(struct concealments){0}};
    transform->kind->apply(&rewrite, transform->options);
    if (!is_within_limits(l, *rewrite.part, transform->span))
        *rewrite.part = expr_error(c);
    note_reach(l, next, REACH_RUNS);
    if (after.keep)
        note_reach(l, next,
                   expr_is_never_true(after.keep) ? REACH_FILTERS_ALL : REACH_PASSES_FILTER);
    misnamed_check(l, transform, &record, &rewrite);
    condition = hiding_note(l, transform, &rewrite, condition);
    if (when_is_unreliable && after.topic != record.topic)
        return fork_removal(l, next, record, after);
    if (when_is_unreliable && after.keep) /* a filter stops a removal only if it surely applies */
        after.keep = expr_if(c, sql_removal_condition(c, transform->when, &record, false),
                             after.keep, expr_boolean(c, true));
    if (same_record(&record, &after) || expr_is_never_true(condition))
        return lower_from(l, next + 1, record);

    l->had_effect[next] = true;
    if (expr_is_true(condition) || merge(c, condition, &record, &after))
        return lower_after(l, next, after);
    return fork_plan(l, next, condition, record, after);
}

const struct step *lower_transforms(struct lowering *l, struct record record)
{
    return lower_from(l, 0, record);
}
