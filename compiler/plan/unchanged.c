#include "compiler/plan/unchanged.h"

#include "compiler/plan/lowering.h"

/* What one cell's value is computed from. */
struct reading {
    struct compilation *c;
    const struct record *record;
    struct ks_map seen;
    KS_LIST(const struct unavailable *) unavailable;
    bool reads_more;
};

static bool is_within(const struct slot *slot, const struct slot *outer)
{
    while (slot && slot != outer)
        slot = slot->parent;
    return slot != NULL;
}

static bool first_visit(struct reading *r, const void *address)
{
    if (ks_map_get(&r->seen, (const void *)&address, sizeof address))
        return false;
    ks_map_put(&r->seen, &r->c->arena, (const void *)&address, sizeof address, address);
    return true;
}

static void visit(struct reading *r, const struct expr *value)
{
    if (!first_visit(r, value))
        return;
    ks_each(argument, &value->args)
        visit(r, *argument);
    if (!value->origin)
        return;

    bool is_one_field = false;
    ks_each(field, &r->record->unavailable) {
        is_one_field |= is_within(value->slot, field->field);
        bool reads = is_within(value->slot, field->field) || is_within(field->field, value->slot);
        if (reads && first_visit(r, field))
            ks_push(&r->c->arena, &r->unavailable, field);
    }
    r->reads_more |= !is_one_field;
}

static const char *refusal(struct compilation *c, const struct cell *cell, bool is_key,
                           bool has_stored_value)
{
    return ks_format(&c->arena,
                     "the source left this value out, and column \"%s\" %s; give the source table "
                     "REPLICA IDENTITY FULL",
                     cell->column->name,
                     is_key             ? "is a key"
                     : has_stored_value ? "needs it together with other fields"
                                        : "has no stored value to keep in this mode");
}

const struct step *keep_unchanged(struct compilation *c, const struct record *record,
                                  struct write *write, bool has_stored_value,
                                  const struct step *step)
{
    for (size_t i = 0; i < write->cells.count && record->unavailable.count; i++) {
        struct cell *cell = &write->cells.items[i];
        struct reading reading = {.c = c, .record = record};
        visit(&reading, cell->value);
        bool is_key = i < write->key_count;
        if (has_stored_value && !is_key && reading.unavailable.count == 1 && !reading.reads_more) {
            cell->unchanged = reading.unavailable.items[0]->condition;
            continue;
        }
        ks_each(field, &reading.unavailable) {
            const char *cause = refusal(c, cell, is_key, has_stored_value);
            step = step_if(c, (struct span){0}, (*field)->condition,
                           step_refuse(c, (*field)->field->path, cause), step);
        }
    }
    return step;
}

const struct step *refuse_unchanged(struct compilation *c, const struct record *record,
                                    const struct expr *condition, const struct step *step)
{
    static const char cause[] = "the source left this value out, and a condition needs it; give "
                                "the source table REPLICA IDENTITY FULL";
    struct reading reading = {.c = c, .record = record};
    if (record->unavailable.count && !record->is_removal)
        visit(&reading, condition);
    ks_each(field, &reading.unavailable)
        step = step_if(c, (struct span){0}, (*field)->condition,
                       step_refuse(c, (*field)->field->path, cause), step);
    return step;
}
