/* Building scalar nodes, with the folding that keeps needless ones out of the tree. */
#include "compiler/expr/expr.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/zoning.h"

struct expr *expr_new(struct compilation *c, enum expr_kind kind, const struct type *type)
{
    struct expr *node = ks_new(&c->arena, struct expr);
    node->kind = kind;
    node->type = type;
    return node;
}

static struct expr *unary(struct compilation *c, enum expr_kind kind, const struct type *type,
                          const struct expr *value)
{
    struct expr *node = expr_new(c, kind, type);
    ks_push(&c->arena, &node->args, value);
    return node;
}

const struct expr *expr_error(struct compilation *c)
{
    return expr_null(c, type_of(TYPE_ERROR));
}

const struct expr *expr_null(struct compilation *c, const struct type *type)
{
    struct expr *node = expr_new(c, EXPR_NULL, type_nullable(c, type, true));
    node->literal.null = KS_NULL;
    return node;
}

const struct expr *expr_literal(struct compilation *c, const struct type *type,
                                struct ks_value value)
{
    struct expr *node =
        expr_new(c, value.null ? EXPR_NULL : EXPR_LITERAL, type_nullable(c, type, value.null));
    node->literal = value;
    return node;
}

const struct expr *expr_boolean(struct compilation *c, bool value)
{
    return expr_literal(c, type_of(TYPE_BOOLEAN), (struct ks_value){.i = value});
}

const struct expr *expr_integer(struct compilation *c, int64_t value)
{
    return expr_literal(c, type_of(TYPE_INT64), (struct ks_value){.i = value});
}

const struct expr *expr_string(struct compilation *c, const char *text)
{
    struct ks_value value = {.p = (const ks_u8 *)ks_strdup(&c->arena, text), .size = strlen(text)};
    return expr_literal(c, type_of(TYPE_STRING), value);
}

const struct expr *expr_spelled(struct compilation *c, int64_t value, const char *spelling)
{
    struct expr *node = expr_new(c, EXPR_IMMEDIATE, type_of(TYPE_INT64));
    node->literal.i = value;
    node->name = spelling;
    return node;
}

const struct expr *expr_immediate(struct compilation *c, int64_t value)
{
    return expr_spelled(c, value, NULL);
}

const struct expr *expr_unit(struct compilation *c, enum ks_unit unit)
{
    return expr_spelled(c, unit,
                        unit == KS_SECONDS  ? "KS_SECONDS"
                        : unit == KS_MILLIS ? "KS_MILLIS"
                        : unit == KS_MICROS ? "KS_MICROS"
                                            : "KS_NANOS");
}

const struct expr *expr_metadata(struct compilation *c, const char *name, const struct type *type)
{
    struct expr *node = expr_new(c, EXPR_METADATA, type);
    node->name = name;
    node->origin = ks_format(&c->arena, "$%s", name);
    return node;
}

const struct expr *expr_key_slot(struct compilation *c, int index, const char *path,
                                 const struct type *type)
{
    struct expr *node = expr_new(c, EXPR_KEY_SLOT, type);
    node->index = index;
    node->origin = path;
    return node;
}

const struct expr *expr_stored(struct compilation *c, struct slot *slot)
{
    struct expr *node = expr_new(c, EXPR_INPUT, slot->type);
    node->slot = slot;
    node->origin = slot->path;
    return node;
}

static const struct expr *refined_from_parts(struct compilation *c, const struct expr *stored,
                                             const struct type *logical)
{
    struct exprs parts = {0};
    for (const char *const *name = logical->parts; *name; name++)
        ks_push(&c->arena, &parts, expr_field(c, stored, *name));

    const struct expr *value = expr_call_list(c, (struct span){0}, type_nullable(c, logical, false),
                                              logical->refine, true, parts.count, parts.items);
    return expr_lift(c, stored, value);
}

static const struct expr *refined(struct compilation *c, const struct expr *stored,
                                  const struct type *logical)
{
    if (logical->parts)
        return refined_from_parts(c, stored, logical);

    struct exprs parts = {0};
    if (stored->type->kind == TYPE_STRUCT) {
        struct fields members = expr_lifted_members(c, stored);
        ks_each(member, &members)
            ks_push(&c->arena, &parts, member->value);
    }
    if (!parts.count)
        ks_push(&c->arena, &parts, stored);
    if (logical->kind == TYPE_DECIMAL && stored->type->kind == TYPE_JSON) {
        ks_push(&c->arena, &parts, expr_immediate(c, logical->precision));
        ks_push(&c->arena, &parts, expr_immediate(c, logical->scale));
    }
    if (!logical->refine)
        return expr_retype(c, parts.items[0], logical);
    return expr_call_list(c, (struct span){0}, logical, logical->refine, false, parts.count,
                          parts.items);
}

const struct expr *expr_input(struct compilation *c, struct slot *slot)
{
    if (slot->value)
        return slot->value;
    if (slot->type->kind == TYPE_NULL || slot->type->kind == TYPE_ERROR)
        slot->value = expr_null(c, slot->type);
    else if (slot->logical->stored)
        slot->value = refined(c, expr_stored(c, slot), slot->logical);
    else
        slot->value = expr_stored(c, slot);
    return slot->value;
}

static bool is_plain_null(const struct expr *value)
{
    return value->kind == EXPR_NULL && value->literal.null == KS_NULL;
}

const struct expr *expr_call_list(struct compilation *c, struct span span, const struct type *type,
                                  const char *function, bool takes_null, size_t count,
                                  const struct expr *const *args)
{
    struct expr *node = expr_new(c, EXPR_CALL, type);
    node->span = span;
    node->name = function;
    node->takes_null = takes_null;
    for (size_t i = 0; i < count; i++) {
        if (args[i]->type->kind == TYPE_ERROR)
            return args[i];
        if (!takes_null && is_plain_null(args[i]))
            return expr_null(c, type);
        if (!takes_null && args[i]->type->nullable)
            node->type = type_nullable(c, node->type, true);
        if (!node->first_read)
            node->first_read = expr_origin(args[i]);
        ks_push(&c->arena, &node->args, args[i]);
    }
    return node;
}

const struct expr *expr_retype(struct compilation *c, const struct expr *value,
                               const struct type *type)
{
    if (value->type->kind == TYPE_ERROR)
        return value;
    if (value->kind == EXPR_LITERAL || value->kind == EXPR_NULL)
        return expr_literal(c, type, value->literal);
    return unary(c, EXPR_RETYPE, type_nullable(c, type, value->type->nullable), value);
}

const struct expr *expr_present(struct compilation *c, const struct expr *value)
{
    if (!value->type->nullable)
        return value;
    return unary(c, EXPR_RETYPE, type_nullable(c, value->type, false), value);
}

const struct expr *expr_optional(struct compilation *c, const struct expr *value)
{
    if (value->type->nullable)
        return value;
    return unary(c, EXPR_RETYPE, type_nullable(c, value->type, true), value);
}

const struct expr *expr_is_null(struct compilation *c, const struct expr *value)
{
    if (value->kind == EXPR_NULL || !value->type->nullable)
        return expr_boolean(c, value->kind == EXPR_NULL);
    return unary(c, EXPR_IS_NULL, type_of(TYPE_BOOLEAN), value);
}

const struct expr *expr_json(struct compilation *c, const struct expr *value)
{
    if (value->type->kind == TYPE_JSON || value->type->kind == TYPE_ERROR)
        return value;
    if (value->kind == EXPR_NULL)
        return expr_retype(c, value, type_of(TYPE_JSON));

    /* What lies within an item exists only while the loop is at it. */
    const struct expr *bare = expr_unguarded(value);
    if (bare->kind == EXPR_ELEMENT && !type_is_scalar(value->type)) {
        const struct expr *array = bare->args.items[0];
        const struct expr *texts = expr_each(c, array, expr_json(c, expr_item(c, array)));
        return expr_lift(c, value, expr_element(c, texts, bare->args.items[1]));
    }
    abridged_check_whole(c, value);
    return unary(c, EXPR_JSON, type_nullable(c, type_of(TYPE_JSON), value->type->nullable), value);
}

const struct expr *expr_tagged_json(struct compilation *c, const struct expr *value)
{
    const struct expr *json = expr_json(c, value);
    if (json->kind != EXPR_JSON)
        return json;
    struct expr *tagged = ks_copy(&c->arena, json, sizeof *json);
    tagged->tagged = true;
    return tagged;
}

const struct expr *expr_unguarded(const struct expr *value)
{
    for (;;) {
        const struct expr *const *args = value->args.items;
        if (value->kind == EXPR_RETYPE)
            value = args[0];
        else if (value->kind == EXPR_IF && args[1]->kind == EXPR_NULL)
            value = args[2];
        else if (value->kind == EXPR_IF && args[2]->kind == EXPR_NULL)
            value = args[1];
        else
            return value;
    }
}

/* A choice between two structs is a struct of choices, so that a member which both share stays one
 * node. An array, map or union is not held in one value, so both sides have to be the same one. */
static const struct expr *by_members(struct compilation *c, const struct expr *choice)
{
    const struct expr *condition = choice->args.items[0];
    const struct expr *a = choice->args.items[1], *b = choice->args.items[2];
    if (a->type->kind != TYPE_STRUCT || a->type->verbatim || b->type->verbatim ||
        type_is_recursive(c, a->type))
        return NULL;

    struct fields fields = expr_members(c, a), others = expr_members(c, b);
    for (size_t i = 0; i < fields.count; i++) {
        fields.items[i].value = expr_if(c, condition, fields.items[i].value, others.items[i].value);
        if (!fields.items[i].value)
            return NULL;
    }
    return abridged_choice(c, expr_struct(c, choice, &fields), choice);
}

const struct expr *expr_if(struct compilation *c, const struct expr *condition,
                           const struct expr *then, const struct expr *otherwise)
{
    if (then->type->kind == TYPE_TIMESTAMP && otherwise->type->kind == TYPE_TIMESTAMP)
        zoning_unify(c, &then, &otherwise);

    const struct type *a = then->type, *b = otherwise->type;
    if (a->kind == TYPE_ERROR || b->kind == TYPE_ERROR)
        return expr_error(c);
    if (a->kind != TYPE_NULL && b->kind != TYPE_NULL && !type_equal(a, b))
        return NULL;

    const struct type *type = type_join(c, a, b);
    if (a->kind == TYPE_NULL)
        then = expr_retype(c, then, type);
    if (b->kind == TYPE_NULL)
        otherwise = expr_retype(c, otherwise, type);
    if (then == otherwise || (is_plain_null(then) && is_plain_null(otherwise)) ||
        expr_is_true(condition))
        return then;
    if (expr_is_never_true(condition))
        return otherwise;

    struct expr *node = unary(c, EXPR_IF, type, condition);
    ks_push(&c->arena, &node->args, then);
    ks_push(&c->arena, &node->args, otherwise);
    bool is_one_value = then->kind == EXPR_NULL || otherwise->kind == EXPR_NULL ||
                        type_is_scalar(type) || expr_unguarded(then) == expr_unguarded(otherwise);
    return is_one_value ? node : by_members(c, node);
}

bool expr_is_true(const struct expr *value)
{
    return value->kind == EXPR_LITERAL && value->literal.i;
}

bool expr_is_never_true(const struct expr *value)
{
    return value->kind == EXPR_NULL || (value->kind == EXPR_LITERAL && !value->literal.i);
}

const char *expr_origin(const struct expr *value)
{
    if (value->origin)
        return value->origin;
    if (value->kind == EXPR_CALL)
        return value->first_read;
    if (value->presence)
        return expr_origin(value->presence);

    /* A choice is named after what it yields, sooner than after its condition. */
    size_t first = value->kind == EXPR_IF ? 1 : 0;
    for (size_t i = 0; i < value->args.count; i++) {
        const char *origin = expr_origin(value->args.items[(first + i) % value->args.count]);
        if (origin)
            return origin;
    }
    return NULL;
}
