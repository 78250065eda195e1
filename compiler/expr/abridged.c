#include "compiler/expr/abridged.h"

#include <string.h>

bool abridged_may_have_more(const struct expr *value)
{
    return value->type->verbatim || expr_unguarded(value)->rests.count;
}

static bool leaves_out(const struct rest *rest, const char *name)
{
    ks_each(known, &rest->left_out)
        if (strcmp(*known, name) == 0)
            return true;
    return false;
}

/* `name` is as the struct would spell it, prefix included. */
static void leave_out(struct compilation *c, struct rest *rest, const char *name)
{
    size_t size = strlen(rest->prefix);
    if (strncmp(name, rest->prefix, size) == 0 && !leaves_out(rest, name + size))
        ks_push(&c->arena, &rest->left_out, name + size);
}

static void leave_out_fields(struct compilation *c, struct rest *rest, const struct type *type)
{
    ks_each(member, type->members)
        leave_out(c, rest, member->name);
}

/* Nodes are shared, so their lists are too. A full list is copied by the next push. */
static struct rests copy_of(struct compilation *c, const struct rests *rests)
{
    struct rests copy = {0};
    ks_each(rest, rests)
        ks_push(&c->arena, &copy, *rest)->left_out.capacity = rest->left_out.count;
    return copy;
}

struct rests abridged_rests(struct compilation *c, const struct expr *value, struct span span)
{
    struct rests rests = copy_of(c, &expr_unguarded(value)->rests);
    ks_each(rest, &rests)
        rest->object = expr_lift(c, value, rest->object);
    if (rests.count || !value->type->verbatim)
        return rests;

    while (value->kind == EXPR_RETYPE)
        value = value->args.items[0];
    struct rest *rest = ks_push(&c->arena, &rests,
                                {.object = expr_json(c, value),
                                 .slot = expr_unguarded(value)->slot,
                                 .prefix = "",
                                 .is_unwanted = value->type->exhaustive,
                                 .span = span});
    leave_out_fields(c, rest, value->type);
    return rests;
}

static struct expr *changeable(struct compilation *c, const struct expr *value)
{
    struct expr *copy = ks_copy(&c->arena, value, sizeof *value);
    copy->rests = copy_of(c, &value->rests);
    return copy;
}

const struct expr *abridged_under(struct compilation *c, const struct expr *made,
                                  const struct expr *from, const char *prefix, struct span span)
{
    if (made->kind != EXPR_STRUCT || !abridged_may_have_more(from))
        return made;

    struct expr *result = changeable(c, made);
    struct rests rests = abridged_rests(c, from, span);
    ks_each(rest, &rests) {
        rest->prefix = ks_format(&c->arena, "%s%s", prefix, rest->prefix);
        leave_out_fields(c, rest, made->type);
        ks_push(&c->arena, &result->rests, *rest);
    }
    return result;
}

const struct expr *abridged_from(struct compilation *c, const struct expr *made,
                                 const struct expr *from, struct span span)
{
    bool is_key = from->type->verbatim && made->presence && made->presence->kind == EXPR_KEY_SLOT;
    if (!is_key)
        return abridged_under(c, made, from, "", span);

    /* All versions of a key share its slots, and that of an object spans its text. */
    struct expr *key = changeable(c, made);
    key->rests = abridged_rests(c, from, span);
    key->rests.items->object = expr_retype(c, made->presence, type_of(TYPE_JSON));
    leave_out_fields(c, key->rests.items, made->type);
    return key;
}

const struct expr *abridged_without(struct compilation *c, const struct expr *value,
                                    const char *name)
{
    if (!value->rests.count)
        return value;
    struct expr *result = changeable(c, value);
    ks_each(rest, &result->rests)
        leave_out(c, rest, name);
    return result;
}

static bool are_alike(const struct rest *a, const struct rest *b)
{
    ks_each(name, &a->left_out)
        if (!leaves_out(b, *name))
            return false;
    return a->left_out.count == b->left_out.count && a->slot == b->slot &&
           strcmp(a->prefix, b->prefix) == 0;
}

const struct expr *abridged_choice(struct compilation *c, const struct expr *made,
                                   const struct expr *choice)
{
    const struct expr *const *args = choice->args.items;
    struct rests then = abridged_rests(c, args[1], choice->span);
    struct rests otherwise = abridged_rests(c, args[2], choice->span);
    if (then.count != otherwise.count)
        return NULL;
    for (size_t i = 0; i < then.count; i++) {
        if (!are_alike(&then.items[i], &otherwise.items[i]))
            return NULL;
        then.items[i].object = expr_if(c, args[0], then.items[i].object, otherwise.items[i].object);
    }
    struct expr *result = changeable(c, made);
    result->rests = then;
    return result;
}

static void check_rests(struct compilation *c, const struct rests *rests)
{
    ks_each(rest, rests)
        for (const struct rest *earlier = rests->items; earlier < rest; earlier++)
            if (strcmp(earlier->prefix, rest->prefix) == 0) {
                diag_error(c, rest->span, DIAG_UNDECLARED_LOST,
                           "this merges two JSON objects, whose undeclared members could have one "
                           "name")
                    ->help = "list the fields that you want from one of the two";
                return;
            }
}

void abridged_check_whole(struct compilation *c, const struct expr *value)
{
    value = expr_unguarded(value);
    check_rests(c, &value->rests);
    if (value->kind == EXPR_EACH)
        abridged_check_whole(c, value->args.items[1]);
    else if (value->kind == EXPR_STRUCT)
        ks_each(member, &value->args)
            abridged_check_whole(c, *member);
}
