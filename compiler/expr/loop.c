/* An item's slots are filled anew at each turn of a loop. A row may also search or print the very
 * array that it comes from, as `lines[0].sku` does, so each loop has slots of its own: they hang
 * from a copy of the collection's slot, under the same paths. */
#include "compiler/expr/loop.h"

#include "compiler/expr/reads.h"

static const char INDEX[] = "$index";

/* The slot's counterpart under `layout`, if it lies within the collection that this copies. */
static struct slot *moved_slot(struct compilation *c, struct slot *slot, struct slot *layout)
{
    if (slot == layout->parent)
        return layout;
    struct slot *parent = slot->parent ? moved_slot(c, slot->parent, layout) : NULL;
    if (parent == slot->parent)
        return slot;
    if (!slot->name)
        return slot == slot->parent->key ? slot_key(c, parent) : slot_item(c, parent);
    return slot->index < 0 ? slot_undeclared(c, parent, slot->name)
                           : slot_member(c, parent, slot->index);
}

static const struct expr *moved(struct compilation *c, const struct expr *value,
                                struct slot *layout)
{
    if (value->kind == EXPR_INPUT)
        return expr_stored(c, moved_slot(c, value->slot, layout));
    struct expr *copy = ks_copy(&c->arena, value, sizeof *value);
    copy->args = (struct exprs){0};
    copy->rests = (struct rests){0};
    ks_each(argument, &value->args)
        ks_push(&c->arena, &copy->args, moved(c, *argument, layout));
    ks_each(rest, &value->rests)
        ks_push(&c->arena, &copy->rests, *rest)->object = moved(c, rest->object, layout);
    if (value->presence)
        copy->presence = moved(c, value->presence, layout);
    return copy;
}

static struct slot *new_layout(struct compilation *c, struct slot *parent,
                               const struct decoder *decoder, const struct type *type,
                               const char *path)
{
    struct slot *layout = slot_root(c, decoder, type, path);
    layout->parent = parent;
    layout->is_loop = true;
    return layout;
}

static void loop_over_json(struct compilation *c, struct loop *loop, const struct decoder *decoder)
{
    const struct expr *json = loop->collection;
    struct exprs leaves = expr_reads(c, json);
    const char *path = expr_origin(json);
    loop->layout = new_layout(c, leaves.count ? leaves.items[0]->slot : NULL, decoder,
                              type_array(c, &type_untyped), path ? path : "for_each");
    loop->collection =
        expr_call(c, loop->span, type_nullable(c, type_of(TYPE_JSON), true), "ks_json_array", json);
    loop->item = expr_input(c, slot_item(c, loop->layout));
}

static void loop_over_slot(struct compilation *c, struct loop *loop, struct slot *slot)
{
    loop->layout = new_layout(c, slot, slot->decoder, slot->type, slot->path);
    loop->item = moved(c, expr_item(c, loop->collection), loop->layout);
    if (loop->collection->type->kind != TYPE_MAP)
        return;
    struct fields entry = {0};
    ks_push(&c->arena, &entry, {"key", expr_input(c, slot_key(c, loop->layout))});
    ks_push(&c->arena, &entry, {"value", loop->item});
    loop->item = expr_struct(c, NULL, &entry);
}

const struct loop *loop_over(struct compilation *c, const struct loop *outer,
                             const struct expr *collection, const struct decoder *json,
                             struct span span)
{
    struct loop *loop = ks_new(&c->arena, struct loop);
    const struct expr *null = expr_null(c, type_of(TYPE_NULL));
    *loop = (struct loop){outer, outer ? outer->level + 1 : 1, span, collection, NULL, null, null};
    if (!collection || collection->kind == EXPR_NULL)
        return loop;
    enum type_kind kind = collection->type->kind;
    if (kind == TYPE_JSON)
        loop_over_json(c, loop, json);
    else if ((kind == TYPE_ARRAY || kind == TYPE_MAP) && expr_layout(c, collection))
        loop_over_slot(c, loop, expr_layout(c, collection));
    if (!loop->layout)
        return loop;

    struct expr *index = expr_new(c, EXPR_METADATA, type_of(TYPE_INT32));
    index->name = ks_format(&c->arena, "loops[%d].index", loop->level - 1);
    index->origin = INDEX;
    loop->index = index;
    return loop;
}

bool loop_counts(struct compilation *c, const struct expr *value)
{
    struct exprs leaves = expr_reads(c, value);
    ks_each(leaf, &leaves)
        if ((*leaf)->origin != INDEX)
            return false;
    return leaves.count;
}

bool loop_varies(struct compilation *c, const struct expr *value)
{
    struct exprs leaves = expr_reads(c, value);
    ks_each(leaf, &leaves) {
        const struct slot *slot = (*leaf)->slot;
        while (slot && !slot->is_loop)
            slot = slot->parent;
        if (slot || (*leaf)->origin == INDEX)
            return true;
    }
    return false;
}
