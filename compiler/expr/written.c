#include "compiler/expr/written.h"

#include <string.h>

#include "compiler/schema/logical.h"

/* JSON's decoder parses a timestamp itself, which is quicker. This has it leave the text, and turns
 * the slot's one node into the parsing of that. What refers to the node gets the same value. */
static void defer_parsing(struct compilation *c, const struct expr *input)
{
    struct slot *slot = input->slot;
    if (input->kind != EXPR_INPUT || slot->value != input || input->type->kind != TYPE_TIMESTAMP ||
        input->type->zoning != ZONING_EITHER)
        return;
    slot->type = type_nullable(c, type_of(TYPE_STRING), slot->logical->nullable);
    slot->logical = logical_refine(c, slot->logical, slot->type, "ks_logical_text_timestamp");
    slot->value = NULL;
    *(struct expr *)input = *expr_input(c, slot);
    slot->value = input;
}

/* The call that makes the value from its slot; NULL if more has happened to it since. */
static const struct expr *refining_call(const struct expr *value)
{
    const struct expr *call = expr_unguarded(value);
    bool refines = call->kind == EXPR_CALL && call->type->refine && call->args.count == 1 &&
                   strcmp(call->name, call->type->refine) == 0 &&
                   type_equal(call->type, value->type);
    return refines ? call : NULL;
}

/* `other`, and null wherever the guards around `value` make that null. */
static const struct expr *guarded_like(struct compilation *c, const struct expr *value,
                                       const struct expr *other)
{
    const struct expr *const *args = value->args.items;
    if (value == expr_unguarded(value))
        return other;
    if (value->kind == EXPR_RETYPE)
        return (value->type->nullable ? expr_optional
                                      : expr_present)(c, guarded_like(c, args[0], other));
    const struct expr *null = expr_null(c, other->type);
    return args[1]->kind == EXPR_NULL ? expr_if(c, args[0], null, guarded_like(c, args[2], other))
                                      : expr_if(c, args[0], guarded_like(c, args[1], other), null);
}

static const struct expr *parsing_call(struct compilation *c, const struct expr *value)
{
    if (value->type->kind != TYPE_TIME && value->type->kind != TYPE_TIMESTAMP)
        return NULL;
    defer_parsing(c, expr_unguarded(value));
    const struct expr *call = refining_call(value);
    return call && call->args.items[0]->type->kind == TYPE_STRING ? call : NULL;
}

const struct expr *written_cut(struct compilation *c, const struct expr *value, struct span span)
{
    const struct expr *call = parsing_call(c, value);
    if (!call)
        return NULL;
    struct type *plain = type_copy(c, call->type);
    plain->stored = NULL;
    plain->refine = NULL;
    const struct expr *text =
        expr_call(c, span, type_of(TYPE_STRING), "ks_without_nanos", call->args.items[0]);
    return guarded_like(c, value, expr_call(c, call->span, plain, call->name, text));
}

const struct expr *written_restore(struct compilation *c, const struct expr *value,
                                   const struct expr *printed, struct span span)
{
    const struct expr *text = guarded_like(c, value, parsing_call(c, value)->args.items[0]);
    return expr_call(c, span, type_of(TYPE_STRING), "ks_with_nanos", printed, text);
}

const struct expr *written_ticks(struct compilation *c, const struct expr *value)
{
    const struct type *type = value->type, *ticks = type_of(TYPE_INT64);
    if (type->kind != TYPE_TIME || !type->name || !strstr(type->name, DEBEZIUM_TIME))
        return NULL;
    if (value->kind == EXPR_LITERAL)
        return expr_retype(c, value, ticks);
    const struct expr *call = refining_call(value);
    if (!call || !type_is_integer(call->args.items[0]->type))
        return NULL;
    return guarded_like(c, value, expr_retype(c, call->args.items[0], ticks));
}
