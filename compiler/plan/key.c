/* Keys compile on their own, into slots that all their versions share, so that key and value
 * versions do not multiply. Slot 0 is the whole key. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/cast.h"
#include "compiler/expr/zoning.h"
#include "compiler/plan/renaming.h"

/* One place in the key, as each version has it. */
struct place {
    const char *path;
    const struct expr **values;
};

static const struct expr *slots_for(struct lowering *l, struct place place);

static const struct expr *add_slot(struct lowering *l, struct place place, const struct type *type)
{
    struct stream *stream = l->stream;
    for (size_t i = 0; i < stream->keys.count; i++)
        ks_push(&l->c->arena, &stream->keys.items[i].key_slots, place.values[i]);
    return expr_key_slot(l->c, (int)stream->key_slot_count++, place.path,
                         type_nullable(l->c, type, true));
}

/* The member that is called so by now; or NULL. */
static const struct expr *member_of(struct lowering *l, const struct version *version,
                                    const struct expr *parent, const char *name)
{
    ks_each(pair, &version->renamed) {
        const char *current = renaming_current(version, pair->name.value);
        const struct expr *member = expr_field(l->c, parent, pair->name.value);
        if (member && current && strcmp(current, name) == 0)
            return member;
    }
    return expr_field(l->c, parent, name);
}

static struct place member_place(struct lowering *l, struct place parent, const char *name)
{
    size_t count = l->stream->keys.count;
    struct place place = {ks_format(&l->c->arena, "%s.%s", parent.path, name),
                          ks_new_array(&l->c->arena, const struct expr *, count)};
    for (size_t i = 0; i < count; i++) {
        const struct expr *member = member_of(l, &l->stream->keys.items[i], parent.values[i], name);
        place.values[i] = member ? member : expr_null(l->c, type_of(TYPE_NULL));
    }
    return place;
}

static bool has_field(const struct fields *fields, const char *name)
{
    ks_each(field, fields)
        if (strcmp(field->name, name) == 0)
            return true;
    return false;
}

static const struct expr *struct_slots(struct lowering *l, struct place place)
{
    const struct expr *presence = add_slot(l, place, type_struct(l->c, NULL));
    struct fields fields = {0};
    for (size_t i = 0; i < l->stream->keys.count; i++) {
        const struct members *members = place.values[i]->type->members;
        for (size_t j = 0; members && j < members->count; j++) {
            const char *name = renaming_current(&l->stream->keys.items[i], members->items[j].name);
            if (name && !has_field(&fields, name))
                ks_push(&l->c->arena, &fields, {name, slots_for(l, member_place(l, place, name))});
        }
    }

    const struct expr *whole = expr_struct(l->c, presence, &fields);
    for (size_t i = 0; i < l->stream->keys.count; i++)
        whole = abridged_from(l->c, whole, place.values[i], spec_span(l->plan->spec, "source.key"));
    return whole;
}

/* An array, a map or a union has a layout of its version's own, so its slot holds JSON. */
static const struct expr *scalar_slot(struct lowering *l, struct place place)
{
    struct compilation *c = l->c;
    struct span span = spec_span(l->plan->spec, "source.key");
    const struct type *type = type_of(TYPE_NULL);
    for (size_t i = 0; i < l->stream->keys.count; i++) {
        if (!type_is_scalar(place.values[i]->type))
            place.values[i] = expr_json(c, place.values[i]);
        const struct type *joined = type_join(c, type, place.values[i]->type);
        if (!joined) {
            diag_help(c,
                      diag_error(c, span, DIAG_VERSIONS_DISAGREE, "%s is %s, but %s in %s",
                                 place.path, type_print(c, type),
                                 type_print(c, place.values[i]->type),
                                 l->stream->keys.items[i].label),
                      "if the older versions are gone from the topic, set the key's `min_version`");
            return expr_error(c);
        }
        type = joined;
    }
    if (type->kind == TYPE_NULL)
        return expr_null(c, type);

    struct type *closed = type_copy(c, type);
    closed->open = false;
    for (size_t i = 0; i < l->stream->keys.count; i++)
        place.values[i] = zoning_widen(c, cast_to(c, place.values[i], closed, span), closed);
    return add_slot(l, place, closed);
}

static const struct expr *slots_for(struct lowering *l, struct place place)
{
    bool is_struct = false;
    for (size_t i = 0; i < l->stream->keys.count; i++) {
        const struct type *type = place.values[i]->type;
        if (type->kind == TYPE_NULL)
            continue;
        is_struct = type->kind == TYPE_STRUCT && !type_is_recursive(l->c, type);
        if (!is_struct)
            break;
    }
    return is_struct ? struct_slots(l, place) : scalar_slot(l, place);
}

const struct expr *lower_key(struct lowering *l)
{
    const struct versions *keys = &l->stream->keys;
    struct place root = {"$key", ks_new_array(&l->c->arena, const struct expr *, keys->count)};
    for (size_t i = 0; i < keys->count; i++)
        root.values[i] = expr_input(l->c, keys->items[i].input);
    return slots_for(l, root);
}

const struct expr *key_json_part(struct compilation *c, const struct expr *key, const char *name,
                                 bool only)
{
    struct type *untyped = type_copy(c, key->type);
    untyped->nullable = untyped->open = true;
    return expr_call(c, (struct span){0}, untyped,
                     only ? "ks_json_member_or_self" : "ks_json_find_member", key,
                     expr_string(c, name));
}
