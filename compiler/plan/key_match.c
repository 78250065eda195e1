#include "compiler/plan/key_match.h"

#include "compiler/expr/cast.h"
#include "runtime/abi/sql.h"

const struct expr *key_of_tombstone(const struct record *record)
{
    return record->own_key ? record->own_key : record->key;
}

/* The cast of `from`, giving NULL where it would refuse the record for its text. */
static const struct expr *or_null(struct compilation *c, const struct expr *cast,
                                  const struct expr *from)
{
    if (cast == from || cast->args.count != 1)
        return cast;
    const struct expr *argument = or_null(c, cast->args.items[0], from);
    if (cast->kind == EXPR_RETYPE)
        return expr_retype(c, argument, cast->type);
    if (cast->kind != EXPR_CALL)
        return cast;
    return expr_call(c, cast->span, type_nullable(c, cast->type, true), "ks_cast_or_null", argument,
                     expr_spelled(c, 0, cast->name));
}

/* The widest of its kind, so that a key which is too large only differs. */
static const struct type *compared_as(const struct type *type)
{
    return type_is_integer(type)        ? type_of(TYPE_INT64)
           : type->kind == TYPE_DECIMAL ? type_of(TYPE_DECIMAL)
           : type->kind == TYPE_JSON    ? type_of(TYPE_STRING)
                                        : type;
}

static const char *comparison_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return "ks_compare_floats";
    case TYPE_DECIMAL:
        return "ks_compare_decimals";
    case TYPE_STRING:
    case TYPE_BYTES:
        return "ks_compare_bytes";
    case TYPE_UUID:
        return "ks_compare_uuids";
    default:
        return "ks_compare_integers";
    }
}

const struct expr *key_matches(struct compilation *c, const struct expr *part,
                               const struct expr *value)
{
    const struct type *type = compared_as(value->type);
    if (type->kind == TYPE_ERROR || type->kind == TYPE_NULL || !type_is_scalar(type))
        return NULL;
    if (part->type->kind == TYPE_BYTES && type->kind != TYPE_BYTES)
        part = expr_retype(c, part, type_of(TYPE_STRING));

    const struct expr *converted = cast_try(c, part, type, (struct span){0});
    if (!converted)
        return NULL;
    return expr_call(c, (struct span){0}, type_of(TYPE_BOOLEAN), comparison_of(type),
                     or_null(c, converted, part), cast_try(c, value, type, (struct span){0}),
                     expr_spelled(c, KS_EQUAL, "KS_EQUAL"));
}
