/* Schemaless JSON whose `fields` name the row's columns. Only each value shows whether it has them
 * at its top, as a flattened row does, or in `before` and `after`. So the slots of both
 * are read. */
#include "compiler/transforms/debezium.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/cast.h"
#include "compiler/expr/condition.h"
#include "compiler/schema/logical.h"

static struct slot *retyped(struct compilation *c, struct slot *root, const char *name,
                            const struct type *type)
{
    int index = type_member_index(root->type, name);
    struct slot *slot = index < 0 ? slot_undeclared(c, root, name) : slot_member(c, root, index);
    slot->logical = slot->type = type;
    slot->value = NULL;
    return slot;
}

/* Paths within these give types to added fields, as `source.lsn: int64` does. */
static bool is_of_envelope(const struct member *member)
{
    return member->type->kind == TYPE_STRUCT &&
           (strcmp(member->name, "source") == 0 || strcmp(member->name, "transaction") == 0);
}

static const struct type *row_type(struct compilation *c, const struct type *declared)
{
    struct type *row = type_copy(c, declared);
    row->nullable = true;
    row->members = ks_new(&c->arena, struct members);
    ks_each(member, declared->members)
        if (!is_of_envelope(member))
            ks_push(&c->arena, row->members, *member);
    return row;
}

/* A column may be named like a member of the envelope, which has another type. That slot then takes
 * anything, and a flattened row converts it. */
static const struct expr *flat_row(struct compilation *c, const struct expr *value)
{
    static const char *const shared[] = {"op", "source", "transaction"};
    struct fields fields = expr_members(c, value);
    bool converts = false;
    for (size_t i = 0; i < KS_COUNT(shared); i++) {
        int index = type_member_index(value->type, shared[i]);
        const struct member *member = index < 0 ? NULL : &value->type->members->items[index];
        if (!member || is_of_envelope(member))
            continue;
        struct slot *slot = retyped(c, value->slot, shared[i], &type_untyped);
        const struct expr *column = cast_try(c, expr_input(c, slot), member->type, value->span);
        fields.items[index].value = column ? column : expr_input(c, slot);
        converts = true;
    }
    return converts ? abridged_from(c, expr_struct(c, value, &fields), value, value->span) : value;
}

static const struct expr *has(struct compilation *c, const struct expr *value, const char *name)
{
    return expr_call_on_null(c, value->span, type_of(TYPE_BOOLEAN), "ks_is_there",
                             expr_field(c, value, name));
}

const struct expr *debezium_expect_envelope(struct compilation *c, const struct debezium *options,
                                            const struct expr *value, const struct expr **flat)
{
    const struct type *type = value->type;
    if (type_member_index(type, "after") >= 0 || type_member_index(type, "before") >= 0)
        return NULL;
    const struct type *row = row_type(c, type);
    value->slot->is_probed = true;
    retyped(c, value->slot, "before", row);
    retyped(c, value->slot, "after", row);
    *flat = flat_row(c, value);

    /* Only an envelope has fields to add. */
    if (options->add_fields.count)
        return expr_boolean(c, true);
    const struct expr *has_row = expr_or(c, has(c, value, "after"), has(c, value, "before"));
    const struct expr *has_no_columns = has(c, value, "source");
    ks_each(member, row->members)
        if (strcmp(member->name, "source") != 0 && strcmp(member->name, "op") != 0)
            has_no_columns = expr_and(c, expr_not(c, has(c, value, member->name)), has_no_columns);
    return expr_and(c, has(c, value, "op"), expr_or(c, has_row, has_no_columns));
}

static const struct type *with_decimals(struct compilation *c, const struct debezium *options,
                                        const struct type *type)
{
    struct number mode = options->decimal_handling_mode;
    if (type->kind == TYPE_DECIMAL)
        return logical_refine(c, type, type_nullable(c, type_of(TYPE_JSON), true),
                              !mode.node                       ? "ks_debezium_decimal"
                              : mode.value == DECIMALS_PRECISE ? "ks_debezium_precise_decimal"
                                                               : "ks_debezium_string_decimal");
    debezium_expect_decimals(c, options, type);
    if (!type->item)
        return type;
    struct type *collection = type_copy(c, type);
    collection->item = with_decimals(c, options, type->item);
    return collection;
}

void debezium_expect_decimals(struct compilation *c, const struct debezium *options,
                              const struct type *type)
{
    if (type->members)
        ks_each(member, type->members)
            member->type = with_decimals(c, options, member->type);
}
