/* A cell is any expression, so what its record lacks is worked out along the same tree. A member is
 * lacking if it is absent, or within one that is; within a null, it is null. A choice lacks what
 * its chosen side does, and a computed value is lacking when all of its inputs are.
 *
 * If only some are, the right value would need the stored ones. Writing it and leaving it alone
 * would both be wrong, so the record is bad. The row's keys come with every record, and so count
 * as no input. */
#include "compiler/plan/partial.h"

#include "compiler/expr/condition.h"
#include "compiler/expr/reads.h"
#include "compiler/plan/evolution.h"

/* Two conditions on a value's inputs. `all` is NULL for a value that has none. */
struct lack {
    const struct expr *all, *some;
};

struct survey {
    struct compilation *c;
    const struct expr *no; /* shared, so that a choice between equals folds */
    struct exprs keys;     /* the leaves that they read */
    struct ks_map known;
};

static struct lack lack_of(struct survey *s, const struct expr *value);

static const struct expr *is_absent(struct survey *s, const struct expr *value)
{
    if (!value->type->nullable)
        return s->no;
    return expr_not(s->c, expr_call_on_null(s->c, (struct span){0}, type_of(TYPE_BOOLEAN),
                                            "ks_is_there", value));
}

static const struct expr *lacks_part(struct survey *s, const struct expr *part,
                                     const struct expr *whole, const struct expr *lacks_whole)
{
    return expr_and(
        s->c, is_absent(s, part),
        expr_if(s->c, expr_is_null(s->c, whole), lacks_whole, expr_boolean(s->c, true)));
}

static const struct expr *lacks_slot(struct survey *s, struct slot *slot)
{
    struct slot *container = slot_container(slot);
    if (!container)
        return s->no;
    const struct expr *member = expr_stored(s->c, slot), *lacks = lacks_slot(s, container);
    if (evolution_is_default(member)) /* only a later version has it */
        return expr_boolean(s->c, true);
    if (!container->type->nullable && !member->type->nullable)
        return lacks;
    const struct expr *whole = expr_stored(s->c, container);
    return member->type->nullable ? lacks_part(s, member, whole, lacks) : lacks;
}

static struct lack lack_of_input(struct survey *s, const struct expr *input)
{
    ks_each(key, &s->keys)
        if ((*key)->slot == input->slot)
            return (struct lack){NULL, s->no};
    return (struct lack){lacks_slot(s, input->slot), s->no};
}

/* A side that is a constant, as in COALESCE(a, 0), stands for what the condition reads. */
static struct lack lack_of_choice(struct survey *s, const struct expr *choice)
{
    const struct expr *condition = choice->args.items[0];
    struct lack test = lack_of(s, condition), then = lack_of(s, choice->args.items[1]),
                otherwise = lack_of(s, choice->args.items[2]);
    if (!then.all && !otherwise.all)
        return test;
    const struct expr *constant = test.all ? test.all : s->no;
    return (struct lack){
        expr_if(s->c, condition, then.all ? then.all : constant,
                otherwise.all ? otherwise.all : constant),
        expr_or(s->c, test.some, expr_if(s->c, condition, then.some, otherwise.some))};
}

static struct lack lack_of_call(struct survey *s, const struct expr *call)
{
    struct compilation *c = s->c;
    struct lack lack = {NULL, s->no};
    const struct expr *any = s->no;
    size_t inputs = 0;
    ks_each(argument, &call->args) {
        struct lack own = lack_of(s, *argument);
        if (!own.all)
            continue;
        lack.all = inputs++ ? expr_and(c, lack.all, own.all) : own.all;
        lack.some = expr_or(c, lack.some, own.some);
        any = expr_or(c, any, own.all);
    }
    if (inputs > 1)
        lack.some = expr_or(c, lack.some, expr_and(c, any, expr_not(c, lack.all)));
    return lack;
}

static bool looks_inside(const struct expr *value)
{
    return value->kind == EXPR_ELEMENT ||
           (value->kind == EXPR_CALL && strncmp(value->name, "ks_json_find", 12) == 0);
}

static struct lack find_lack(struct survey *s, const struct expr *value)
{
    if (looks_inside(value)) {
        const struct expr *whole = value->args.items[0];
        struct lack lack = lack_of(s, whole);
        if (lack.all)
            lack.all = lacks_part(s, value, whole, lack.all);
        return lack;
    }
    switch (value->kind) {
    case EXPR_NULL:
        return (struct lack){value->literal.null == KS_ABSENT ? expr_boolean(s->c, true) : NULL,
                             s->no};
    case EXPR_INPUT:
        return lack_of_input(s, value);
    case EXPR_STRUCT: /* it is written whole */
        return value->presence ? lack_of(s, value->presence) : (struct lack){s->no, s->no};
    case EXPR_EACH:
        return lack_of(s, value->args.items[0]);
    case EXPR_IF:
        return lack_of_choice(s, value);
    default:
        return lack_of_call(s, value);
    }
}

static struct lack lack_of(struct survey *s, const struct expr *value)
{
    struct ks_arena *arena = &s->c->arena;
    const struct lack *known = ks_map_get(&s->known, (const void *)&value, sizeof(void *));
    if (known)
        return *known;
    struct lack lack = find_lack(s, value);
    ks_map_put(&s->known, arena, (const void *)&value, sizeof(void *),
               ks_copy(arena, &lack, sizeof lack));
    return lack;
}

const struct expr *partial_lacks(struct compilation *c, const struct expr *value)
{
    struct survey s = {c, .no = expr_boolean(c, false)};
    const struct expr *lacks = lack_of(&s, value).all;
    return lacks ? lacks : s.no;
}

const struct step *partial_refuse_undecided(struct compilation *c, const struct expr *condition,
                                            const struct step *step)
{
    struct survey s = {c, .no = expr_boolean(c, false)};
    if (condition->type->kind != TYPE_BOOLEAN)
        return step;
    struct lack lack = lack_of(&s, condition);
    const char *origin = expr_origin(condition);
    const struct expr *lacks = lack.all ? expr_or(c, lack.all, lack.some) : s.no;
    return step_if(c, (struct span){0}, expr_and(c, expr_is_null(c, condition), lacks),
                   step_refuse(c, origin ? origin : "$value",
                               "a condition needs a field that this partial record lacks; say what "
                               "then holds, with `(...) IS NOT FALSE` or `(...) IS TRUE`"),
                   step);
}

static const struct step *refuse_if(struct compilation *c, const struct expr *condition,
                                    const struct cell *cell, const char *why,
                                    const struct step *step)
{
    const char *origin = expr_origin(cell->value), *name = cell->column->name;
    return step_if(
        c, (struct span){0}, condition,
        step_refuse(c, origin ? origin : name, ks_format(&c->arena, "column \"%s\" %s", name, why)),
        step);
}

const struct step *partial_keep_columns(struct lowering *l, struct write *write,
                                        const struct step *step)
{
    struct compilation *c = l->c;
    struct survey s = {c, .no = expr_boolean(c, false)};
    for (size_t i = 0; i < write->key_count; i++) {
        const struct expr *key = write->cells.items[i].value;
        struct exprs leaves = expr_reads(c, key);
        if (leaves.count == 1)
            ks_push(&c->arena, &s.keys, leaves.items[0]);
    }
    for (size_t i = write->key_count; i < write->cells.count; i++) {
        struct cell *cell = &write->cells.items[i];
        struct lack lack = lack_of(&s, cell->value);
        step = refuse_if(c, lack.some, cell,
                         "is computed from several fields, and the record has only some of them",
                         step);
        if (!lack.all || expr_is_never_true(lack.all))
            continue;
        if ((int)i == write->newer_by) {
            step = refuse_if(c, lack.all, cell, "is `newer_by`, and the record lacks it", step);
        } else {
            cell->unchanged = lack.all;
            write->is_partial = true;
        }
    }
    return step;
}
