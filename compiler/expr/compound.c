/* Taking structs, arrays and maps apart and putting them together, all at compile time. */
#include "compiler/expr/expr.h"

static const struct expr *member_at(struct compilation *c, const struct expr *value, int index)
{
    value = expr_unguarded(value);
    const struct expr *const *args = value->args.items;
    switch (value->kind) {
    case EXPR_STRUCT:
        return args[index];
    case EXPR_INPUT:
        return expr_input(c, slot_member(c, value->slot, index));
    case EXPR_IF:
        return expr_if(c, args[0], member_at(c, args[1], index), member_at(c, args[2], index));
    case EXPR_ELEMENT: {
        const struct expr *item = expr_item(c, args[0]);
        const struct expr *member = expr_lift(c, item, member_at(c, item, index));
        return expr_element(c, expr_each(c, args[0], member), args[1]);
    }
    default:
        return expr_null(c, value->type->members->items[index].type);
    }
}

struct fields expr_members(struct compilation *c, const struct expr *value)
{
    struct fields fields = {0};
    const struct members *members = value->type->members;
    bool is_element = expr_unguarded(value)->kind == EXPR_ELEMENT;
    for (size_t i = 0; members && i < members->count; i++) {
        const struct expr *member = member_at(c, value, (int)i);
        if (is_element && !members->items[i].type->nullable)
            member = expr_present(c, member);
        ks_push(&c->arena, &fields, {members->items[i].name, member});
    }
    return fields;
}

const struct expr *expr_struct(struct compilation *c, const struct expr *like,
                               const struct fields *fields)
{
    struct type *type = type_struct(c, like ? like->type->name : NULL);
    struct expr *node = expr_new(c, EXPR_STRUCT, type);
    if (like && like->type->nullable) {
        type->nullable = true;
        node->presence = like->presence ? like->presence : like;
    }
    ks_each(field, fields) {
        ks_push(&c->arena, type->members, {field->name, .type = field->value->type});
        ks_push(&c->arena, &node->args, field->value);
    }
    return node;
}

/* The leaf whose `null` this value shares, if there is one. */
static const struct expr *null_source(const struct expr *value)
{
    while (value->presence || value->kind == EXPR_RETYPE || value->kind == EXPR_EACH)
        value = value->presence ? value->presence : value->args.items[0];
    return value;
}

/* Decoders set everything within a null struct to null, which saves a test of our own. */
static bool is_null_along_with(const struct expr *member, const struct expr *parent)
{
    member = null_source(member);
    parent = null_source(parent);
    if (member->kind == EXPR_KEY_SLOT && parent->kind == EXPR_KEY_SLOT)
        return parent->index == 0;
    if (member->kind != EXPR_INPUT || parent->kind != EXPR_INPUT)
        return false;
    for (const struct slot *slot = member->slot; slot; slot = slot_container(slot))
        if (slot == parent->slot)
            return true;
    return false;
}

const struct expr *expr_lift(struct compilation *c, const struct expr *parent,
                             const struct expr *member)
{
    if (!parent->type->nullable || member->kind == EXPR_NULL)
        return member;
    if (!is_null_along_with(member, parent))
        return expr_if(c, expr_is_null(c, parent), expr_null(c, member->type), member);
    return expr_optional(c, member);
}

struct fields expr_lifted_members(struct compilation *c, const struct expr *value)
{
    struct fields fields = expr_members(c, value);
    ks_each(field, &fields)
        field->value = expr_lift(c, value, field->value);
    return fields;
}

static const struct expr *undeclared(struct compilation *c, const struct expr *value,
                                     const char *name)
{
    const struct expr *bare = expr_unguarded(value);
    if (bare->kind == EXPR_INPUT)
        return expr_lift(c, value, expr_input(c, slot_undeclared(c, bare->slot, name)));
    if (bare->kind != EXPR_ELEMENT)
        return NULL;

    const struct expr *array = bare->args.items[0];
    const struct expr *member = undeclared(c, expr_item(c, array), name);
    return member ? expr_element(c, expr_each(c, array, member), bare->args.items[1]) : NULL;
}

const struct expr *expr_field(struct compilation *c, const struct expr *value, const char *name)
{
    if (value->type->kind == TYPE_ERROR)
        return value;
    int index = value->type->kind == TYPE_STRUCT ? type_member_index(value->type, name) : -1;
    if (index >= 0)
        return expr_lift(c, value, member_at(c, value, index));
    return value->type->open ? undeclared(c, value, name) : NULL;
}

/* The mapping or input that gives a collection its items; a constant null has neither. */
static const struct expr *items_source(struct compilation *c, const struct expr *collection)
{
    for (;;) {
        collection = expr_unguarded(collection);
        if (collection->kind == EXPR_IF)
            collection = collection->args.items[1];
        else if (collection->kind == EXPR_ELEMENT)
            collection = expr_item(c, collection->args.items[0]);
        else
            return collection;
    }
}

struct slot *expr_layout(struct compilation *c, const struct expr *collection)
{
    const struct expr *source = items_source(c, collection);
    return source->kind == EXPR_EACH ? expr_layout(c, source->args.items[0]) : source->slot;
}

const struct expr *expr_item(struct compilation *c, const struct expr *collection)
{
    const struct expr *source = items_source(c, collection);
    if (source->kind == EXPR_EACH)
        return source->args.items[1];
    if (source->slot)
        return expr_input(c, slot_item(c, source->slot));
    return expr_null(c, collection->type->item);
}

const struct expr *expr_item_key(struct compilation *c, const struct expr *map)
{
    struct slot *layout = expr_layout(c, map);
    return layout ? expr_input(c, slot_key(c, layout)) : expr_null(c, map->type->key);
}

const struct expr *expr_each(struct compilation *c, const struct expr *collection,
                             const struct expr *item)
{
    if (item->type->kind == TYPE_ERROR)
        return item;
    if (item == expr_item(c, collection))
        return collection;

    const struct type *old = collection->type;
    const struct type *type =
        old->kind == TYPE_MAP ? type_map(c, old->key, item->type) : type_array(c, item->type);
    if (collection->kind == EXPR_NULL)
        return expr_retype(c, collection, type);

    struct expr *node = expr_new(c, EXPR_EACH, type_nullable(c, type, old->nullable));
    ks_push(&c->arena, &node->args, collection);
    ks_push(&c->arena, &node->args, item);
    return node;
}

const struct expr *expr_element(struct compilation *c, const struct expr *array,
                                const struct expr *index)
{
    if (array->type->kind == TYPE_ERROR)
        return array;
    if (array->kind == EXPR_NULL || index->kind == EXPR_NULL)
        return expr_null(c, array->type->item);

    struct expr *node = expr_new(c, EXPR_ELEMENT, type_nullable(c, array->type->item, true));
    ks_push(&c->arena, &node->args, array);
    ks_push(&c->arena, &node->args, index);
    return node;
}
