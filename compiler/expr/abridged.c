#include "compiler/expr/abridged.h"

bool abridged_may_have_more(const struct expr *value)
{
    return value->type->verbatim || expr_unguarded(value)->abridged;
}

const struct expr *abridged_from(struct compilation *c, const struct expr *made,
                                 const struct expr *from, struct span span)
{
    const struct expr *earlier = expr_unguarded(from);
    if (made->kind != EXPR_STRUCT || !abridged_may_have_more(from))
        return made;

    struct expr *marked = ks_copy(&c->arena, made, sizeof *made);
    marked->abridged = true;
    marked->span = earlier->abridged ? earlier->span : span;
    return marked;
}

void abridged_check_whole(struct compilation *c, const struct expr *value)
{
    value = expr_unguarded(value);
    if (value->abridged)
        diag_warning(c, value->span, DIAG_UNDECLARED_LOST,
                     "this keeps only the JSON members that are declared, and is then used whole")
            ->help = "declare all that you need or, for a payload, take the columns with a route's "
                     "`extract`;\nto drop the others on purpose, use `replace_field: {include: "
                     "[...]}`";
    else if (value->kind == EXPR_EACH)
        abridged_check_whole(c, value->args.items[1]);
    else if (value->kind == EXPR_STRUCT)
        ks_each(member, &value->args)
            abridged_check_whole(c, *member);
}
