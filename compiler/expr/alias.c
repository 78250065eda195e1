#include "compiler/expr/alias.h"

#include <string.h>

#include "runtime/base/map.h"

enum {
    MAX_NAMES = 256 /* those of a path's steps multiply */
};

static bool lists(const struct ks_strings *names, const char *name)
{
    ks_each(each, names)
        if (strcmp(*each, name) == 0)
            return true;
    return false;
}

static void add_alias(struct compilation *c, struct member *member, const char *name)
{
    if (strcmp(member->name, name) != 0 && !lists(&member->aliases, name))
        ks_push(&c->arena, &member->aliases, name);
}

static void share_names(struct compilation *c, struct member *to, const struct member *from)
{
    add_alias(c, to, from->name);
    ks_each(alias, &from->aliases)
        add_alias(c, to, *alias);
}

static bool is_renamed(const struct member *a, const struct member *b)
{
    ks_each(alias, &a->aliases)
        if (lists(&b->aliases, *alias))
            return true;
    return (a->number && a->number == b->number) || lists(&a->aliases, b->name) ||
           lists(&b->aliases, a->name);
}

/* What a member of `own` is in `other`, or NULL. A name that both have is one field. */
static struct member *counterpart(const struct type *own, size_t index, const struct type *other)
{
    const struct member *member = &own->members->items[index];
    struct members *others = other->members;
    if (index < others->count && strcmp(others->items[index].name, member->name) == 0)
        return &others->items[index];
    int same = type_member_index(other, member->name);
    if (same >= 0)
        return &others->items[same];
    ks_each(candidate, others)
        if (is_renamed(member, candidate) && type_member_index(own, candidate->name) < 0)
            return candidate;
    return NULL;
}

static void link_types(struct compilation *c, const struct type *a, const struct type *b,
                       struct ks_map *linked)
{
    if (a->item && b->item)
        link_types(c, a->item, b->item, linked);
    const struct members *pair[] = {a->members, b->members};
    if (!a->members || !b->members || ks_map_get(linked, (const void *)pair, sizeof pair))
        return;
    ks_map_put(linked, &c->arena, (const void *)pair, sizeof pair, a);

    for (size_t i = 0; i < a->members->count; i++) {
        struct member *member = &a->members->items[i], *other = counterpart(a, i, b);
        if (!other)
            continue;
        share_names(c, member, other);
        share_names(c, other, member);
        link_types(c, member->type, other->type, linked);
    }
}

void alias_link(struct compilation *c, const struct type *a, const struct type *b)
{
    link_types(c, a, b, &(struct ks_map){0});
}

/* The input that a value was converted from, if any. */
static const struct slot *slot_behind(const struct expr *value)
{
    for (;;) {
        value = expr_unguarded(value);
        if (value->presence)
            value = value->presence;
        else if (value->slot || !value->args.count || value->kind == EXPR_STRUCT)
            return value->slot;
        else
            value = value->args.items[value->kind == EXPR_IF ? 2 : 0];
    }
}

static const char *last_occurrence(const char *text, const char *part)
{
    const char *last = NULL;
    for (; *part && (text = strstr(text, part)); text++)
        last = text;
    return last;
}

/* Adds each of the names so far with the slot's part of it spelled in each other way. */
static void respell(struct compilation *c, struct ks_strings *names, const struct slot *slot)
{
    const struct ks_strings *aliases = &slot->parent->type->members->items[slot->index].aliases;
    for (size_t i = 0, count = names->count; i < count && names->count < MAX_NAMES; i++) {
        const char *name = names->items[i], *at = last_occurrence(name, slot->name);
        for (size_t j = 0; at && j < aliases->count; j++)
            ks_push(&c->arena, names,
                    ks_format(&c->arena, "%.*s%s%s", (int)(at - name), name, aliases->items[j],
                              at + strlen(slot->name)));
    }
}

struct ks_strings alias_names(struct compilation *c, const struct field *field)
{
    struct ks_strings names = {0};
    for (const struct slot *slot = slot_behind(field->value); slot; slot = slot->parent) {
        if (!slot->name || slot->index < 0 ||
            !slot->parent->type->members->items[slot->index].aliases.count)
            continue;
        if (!names.count)
            ks_push(&c->arena, &names, field->name);
        respell(c, &names, slot);
    }
    return names.count ? (struct ks_strings){.items = names.items + 1, .count = names.count - 1}
                       : names;
}

struct field *alias_find(struct compilation *c, const struct fields *fields, const char *name)
{
    ks_each(field, fields)
        if (strcmp(field->name, name) == 0)
            return field;
    ks_each(field, fields) {
        struct ks_strings names = alias_names(c, field);
        if (lists(&names, name))
            return field;
    }
    return NULL;
}
