#include "compiler/expr/slot.h"

#include <string.h>

struct slot *slot_root(struct compilation *c, const struct decoder *decoder,
                       const struct type *type, const char *path)
{
    struct slot *slot = ks_new(&c->arena, struct slot);
    slot->decoder = decoder;
    slot->logical = type;
    slot->type = type->stored ? type_nullable(c, type->stored, type->nullable) : type;
    slot->path = path;
    return slot;
}

static struct slot *new_within(struct compilation *c, struct slot *parent, const struct type *type,
                               const char *path)
{
    struct slot *slot = slot_root(c, parent->decoder, type, path);
    slot->parent = parent;
    return slot;
}

static const char *member_path(struct compilation *c, const struct slot *parent, const char *name)
{
    /* A union's branches and a logical type's parts are not fields to the user. */
    if (parent->type->kind == TYPE_UNION || parent->logical->stored)
        return parent->path;
    if (strcmp(parent->path, "$value") == 0)
        return name;
    return ks_format(&c->arena, "%s.%s", parent->path, name);
}

static struct slot *add_child(struct compilation *c, struct slot *parent, struct member member,
                              int index)
{
    struct slot *slot = new_within(c, parent, member.type, member_path(c, parent, member.name));
    slot->name = member.name;
    slot->index = index;
    ks_push(&c->arena, &parent->children, slot);
    return slot;
}

struct slot *slot_member(struct compilation *c, struct slot *parent, int index)
{
    const struct members *members = parent->type->members;
    if (!parent->by_index)
        parent->by_index = ks_new_array(&c->arena, struct slot *, members->count);
    if (!parent->by_index[index])
        parent->by_index[index] = add_child(c, parent, members->items[index], index);
    return parent->by_index[index];
}

struct slot *slot_undeclared(struct compilation *c, struct slot *parent, const char *name)
{
    ks_each(child, &parent->children)
        if (strcmp((*child)->name, name) == 0)
            return *child;
    return add_child(c, parent, (struct member){name, .type = &type_untyped}, -1);
}

struct slot *slot_item(struct compilation *c, struct slot *collection)
{
    if (!collection->item)
        collection->item = new_within(c, collection, collection->type->item,
                                      ks_format(&c->arena, "%s[]", collection->path));
    return collection->item;
}

struct slot *slot_key(struct compilation *c, struct slot *map)
{
    if (!map->key)
        map->key = new_within(c, map, map->type->key, ks_format(&c->arena, "%s.key", map->path));
    return map->key;
}

struct slot *slot_wanted_member(const struct slot *parent, int index)
{
    struct slot *slot = parent && parent->by_index ? parent->by_index[index] : NULL;
    return slot && slot->wanted ? slot : NULL;
}

bool slot_has_wanted_member(const struct slot *parent)
{
    for (size_t i = 0; parent && i < parent->children.count; i++)
        if (parent->children.items[i]->wanted)
            return true;
    return false;
}

struct slot *slot_container(const struct slot *slot)
{
    return slot->name ? slot->parent : NULL;
}
