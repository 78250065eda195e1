/* The `fields` option: dotted paths with their types, gathered into one open struct. */
#include "compiler/formats/json/json.h"

#include <string.h>

static struct type *open_struct(struct compilation *c, bool nullable)
{
    struct type *type = type_struct(c, NULL);
    type->nullable = nullable;
    type->open = type->verbatim = type->exhaustive = true;
    return type;
}

/* An object within an array, a map or a struct<...> can have undeclared members too. */
static const struct type *with_verbatim_structs(struct compilation *c, const struct type *type)
{
    if (!type->item && type->kind != TYPE_STRUCT)
        return type;
    struct type *copy = type_copy(c, type);
    if (type->item) {
        copy->item = with_verbatim_structs(c, type->item);
        return copy;
    }
    copy->verbatim = copy->exhaustive = true;
    ks_each(member, copy->members)
        member->type = with_verbatim_structs(c, member->type);
    return copy;
}

/* Backticks quote a step, and two of them within it stand for one. NULL when it is malformed. */
static const char *next_step(struct compilation *c, const char **path)
{
    const char *at = *path;
    char *step = ks_alloc(&c->arena, strlen(at) + 1), *out = step;
    if (*at != '`') {
        *path += strcspn(at, ".");
        return *path > at ? memcpy(step, at, (size_t)(*path - at)) : NULL;
    }
    for (at++; *at && (*at != '`' || at[1] == '`'); at += *at == '`' ? 2 : 1)
        *out++ = *at;
    if (!*at || (at[1] && at[1] != '.'))
        return NULL;
    *path = at + 1;
    return step;
}

static bool split_path(struct compilation *c, const struct text *path, struct ks_strings *steps)
{
    for (const char *at = path->value, *step; (step = next_step(c, &at)); at++) {
        ks_push(&c->arena, steps, step);
        if (!*at)
            return true;
    }
    diag_help(
        c,
        diag_error(c, path->node->span, DIAG_BAD_FIELD_PATH, "\"%s\" is not a path", path->value),
        "put one dot between names, and backticks around a name that holds a dot: "
        "customer.`e.mail`");
    return false;
}

static bool refuse_overlap(struct compilation *c, const struct text *path, const char *step)
{
    diag_help(c,
              diag_error(c, path->node->span, DIAG_BAD_FIELD_PATH,
                         "\"%s\" gives \"%s\" a second type", path->value, step),
              "give a type either to an object or to paths within it");
    return false;
}

static bool add_field(struct compilation *c, const struct type *parent, const struct pair *field)
{
    struct ks_strings steps = {0};
    const struct type *type = type_parse(c, field->value.value, field->value.node->span);
    if (!split_path(c, &field->name, &steps) || type->kind == TYPE_ERROR)
        return false;
    type = type->kind == TYPE_JSON ? &type_untyped : with_verbatim_structs(c, type);

    ks_each(step, &steps) {
        bool is_last = step == &steps.items[steps.count - 1];
        int index = type_member_index(parent, *step);
        if (index < 0) {
            const struct type *member = is_last ? type : open_struct(c, true);
            ks_push(&c->arena, parent->members, {*step, .type = member});
            parent = member;
            continue;
        }
        parent = parent->members->items[index].type;
        if (is_last || parent->kind != TYPE_STRUCT || !parent->open)
            return refuse_overlap(c, &field->name, *step);
    }
    return true;
}

const struct type *json_type_of_fields(struct compilation *c, const struct pairs *fields)
{
    const struct type *root = open_struct(c, false);
    bool valid = true;
    ks_each(field, fields)
        valid &= add_field(c, root, field);
    return valid ? root : type_of(TYPE_ERROR);
}
