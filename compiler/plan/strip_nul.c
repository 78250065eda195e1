#include "compiler/plan/strip_nul.h"

const struct expr *strip_nul(struct compilation *c, const struct plan *plan,
                             const struct expr *value)
{
    enum type_kind kind = value->type->kind;
    if (!plan->spec->sink.strip_nul.value || value->kind == EXPR_NULL)
        return value;
    if (kind == TYPE_ARRAY)
        return expr_each(c, value, strip_nul(c, plan, expr_item(c, value)));
    if (kind != TYPE_STRING && kind != TYPE_JSON)
        return value;
    return expr_call(c, (struct span){0}, type_of(kind),
                     kind == TYPE_JSON ? "ks_strip_escaped_nul" : "ks_strip_nul", value);
}
