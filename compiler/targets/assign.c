#include "compiler/targets/assign.h"

#include "compiler/expr/cast.h"

const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to)
{
    /* A document stays one, even when it is a bare string; an untyped field is unquoted. */
    if (to->kind == TYPE_STRING && value->type->kind == TYPE_JSON && !value->type->open)
        return expr_retype(c, value, to);

    /* A string is JSON text, unless other versions have put other types in its place. */
    if (to->kind == TYPE_JSON &&
        (column->type->kind == TYPE_JSON || column->type->kind == TYPE_UNION))
        return expr_json(c, value);
    return cast_try(c, value, to, column->span);
}
