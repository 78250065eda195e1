#include "compiler/plan/unrelated.h"

#include <string.h>

#include "compiler/formats/json/json.h"
#include "runtime/base/buffer.h"

/* What a row takes from the input. */
struct reading {
    struct compilation *c;
    struct ks_map seen;
    KS_LIST(struct slot *) slots;
};

static void visit(struct reading *r, const struct expr *value)
{
    value = expr_unguarded(value);
    if (ks_map_get(&r->seen, (const void *)&value, sizeof(void *)))
        return;
    ks_map_put(&r->seen, &r->c->arena, (const void *)&value, sizeof(void *), value);

    /* Unless the row is an item's, one exists only while its collection is searched or printed. */
    struct slot *outermost = value->kind == EXPR_INPUT ? value->slot : NULL;
    while (outermost && slot_container(outermost))
        outermost = slot_container(outermost);
    if (outermost && (!outermost->parent || outermost->parent->is_loop))
        ks_push(&r->c->arena, &r->slots, value->slot);
    ks_each(argument, &value->args)
        visit(r, *argument);
}

/* The member of `object` that is the slot or holds it; NULL if there is none. */
static struct slot *member_around(const struct slot *object, struct slot *slot)
{
    while (slot && slot->parent != object)
        slot = slot->parent;
    return slot;
}

/* The innermost object that holds all that is read; NULL if the whole value is. */
static struct slot *common_object(const struct reading *r)
{
    struct slot *object = r->slots.items[0]->parent;
    ks_each(slot, &r->slots)
        while (object && !member_around(object, *slot))
            object = object->parent;
    return object;
}

/* The decoder refuses an object that lacks such a one. */
static bool reads_required_member(const struct reading *r, const struct slot *object)
{
    ks_each(slot, &r->slots) {
        const struct type *type = member_around(object, *slot)->type;
        if (!type->nullable && type->kind != TYPE_JSON)
            return true;
    }
    return false;
}

/* Those that are declared or read, each with its terminator. Where nothing is declared, a member
 * that only a condition reads shows as well that the object is expected. */
static const struct expr *known_names(const struct reading *r, const struct slot *object)
{
    struct ks_arena *arena = &r->c->arena;
    const struct members *declared = object->type->members;
    struct ks_strings names = {0};
    for (size_t i = 0; declared && i < declared->count; i++)
        ks_push(arena, &names, declared->items[i].name);
    if (!names.count)
        ks_each(child, &object->children)
            ks_push(arena, &names, (*child)->name);
    else
        ks_each(slot, &r->slots)
            if (member_around(object, *slot)->index < 0)
                ks_push(arena, &names, member_around(object, *slot)->name);

    struct ks_buffer list = {0};
    ks_each(name, &names)
        ks_put(&list, *name, strlen(*name) + 1);
    struct ks_value text = {.size = ks_buffer_size(&list)};
    text.p = (const ks_u8 *)ks_buffer_finish(&list, arena);
    return expr_literal(r->c, type_of(TYPE_BYTES), text);
}

/* Sets *where to the object's path. */
static const struct expr *is_unrelated(struct compilation *c, const struct expr *value,
                                       const char **where)
{
    const struct expr *no = expr_boolean(c, false);
    struct reading r = {.c = c};
    struct fields members = expr_members(c, value->type->kind == TYPE_STRUCT ? value : no);
    ks_each(member, &members)
        visit(&r, member->value);
    struct slot *object = r.slots.count ? common_object(&r) : NULL;
    if (!object || object->type->item || reads_required_member(&r, object) ||
        (object->decoder != &json_bare_decoder && object->decoder != &json_framed_decoder))
        return no;

    /* The object is read again only if it lacks the row's first field. */
    const struct type *boolean = type_of(TYPE_BOOLEAN);
    const struct expr *first = expr_stored(c, r.slots.items[0]);
    *where = object->path;
    return expr_if(c, expr_call_on_null(c, (struct span){0}, boolean, "ks_is_there", first), no,
                   expr_call(c, (struct span){0}, boolean, "ks_json_has_only_others",
                             expr_stored(c, object), known_names(&r, object)));
}

const struct expr *json_is_unrelated(struct compilation *c, const struct expr *value)
{
    const char *unused;
    return is_unrelated(c, value, &unused);
}

static bool stores_only_fields(const struct lowering *l)
{
    const struct spec_sink *sink = &l->plan->spec->sink;
    const struct target *target = l->plan->target;
    return !sink->payload.value &&
           (!target->stores_only_fields || target->stores_only_fields(sink));
}

const struct step *refuse_unrelated(struct lowering *l, const struct record *record,
                                    const struct step *write)
{
    if (record->is_removal || !stores_only_fields(l))
        return write;
    const char *where = NULL;
    const struct expr *unrelated = is_unrelated(l->c, record->value, &where);
    return step_if(l->c, (struct span){0}, unrelated,
                   step_refuse(l->c, where,
                               "it has none of the fields that the spec names; to pass over such "
                               "records, add `keep_if: has(FIELD)`"),
                   write);
}
