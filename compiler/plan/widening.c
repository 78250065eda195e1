/* A schema tells when an integer, a float or a decimal has grown, so those are widened as soon as
 * the code is compiled. It seldom tells a text's length, and may lag behind an enum, so those grow
 * when a value needs it: see runtime/topics/growth.c. */
#include "compiler/plan/widening.h"

#include <string.h>

#include "compiler/plan/lowering.h"

static bool widens(const struct plan *plan)
{
    return plan->spec->sink.evolve.value == EVOLVE_WIDEN;
}

/* The types of the column's values, but for constants and for those that only find a row. */
struct field_types {
    const struct type **items;
    size_t count, capacity;
};

static struct field_types types_of(struct compilation *c, const struct table *table,
                                   const struct column *column)
{
    struct field_types types = {0};
    ks_each(write, &table->writes)
        ks_each(cell, &(*write)->cells)
            if (cell->column == column && (*write)->op != KS_DELETE &&
                cell->value->kind != EXPR_LITERAL)
                ks_push(&c->arena, &types, cell->value->type);
    return types;
}

/* Other columns may share a domain, and its checks would be lost. */
static bool may_be_altered(const struct ks_live_column *live)
{
    return !live || (!live->generated && strcmp(live->type, live->base_type) == 0);
}

static struct widening widen_for(struct compilation *c, const struct target *target,
                                 const char *sql_type, const struct field_types *types)
{
    struct capacity wanted = target->capacity(c, sql_type);
    bool grows = false;
    ks_each(type, types) {
        struct capacity field = capacity_of(*type), both = capacity_join(wanted, field);
        if (both.kind && !capacity_holds(wanted, field)) {
            wanted = both;
            grows = true;
        }
    }
    struct widening widening = grows ? target->widen(c, sql_type, wanted) : (struct widening){0};
    return widening.type && strcmp(widening.type, sql_type) != 0 ? widening : (struct widening){0};
}

static struct widening widen_to(struct compilation *c, const struct target *target,
                                const char *sql_type, const char *chosen)
{
    struct capacity now = target->capacity(c, sql_type), wanted = target->capacity(c, chosen);
    bool is_wider = now.kind && (now.kind == wanted.kind || capacity_join(now, wanted).kind) &&
                    capacity_holds(wanted, now) && strcmp(sql_type, chosen) != 0;
    struct widening widening = is_wider ? target->widen(c, sql_type, wanted) : (struct widening){0};
    return widening.type && strcmp(widening.type, chosen) == 0 ? widening : (struct widening){0};
}

void widening_apply(struct compilation *c, const struct plan *plan, const struct table *table,
                    struct column *column, const char *chosen)
{
    if (!widens(plan) || !column->live || !may_be_altered(column->live))
        return;
    const char *now = column->live->type;
    struct field_types types = types_of(c, table, column);
    struct widening widening =
        chosen ? widen_to(c, plan->target, now, chosen) : widen_for(c, plan->target, now, &types);
    if (!widening.type)
        return;
    struct ks_live_column *wider = ks_copy(&c->arena, column->live, sizeof *wider);
    wider->type = wider->base_type = widening.type;
    column->live = wider;
    column->former_type = now;
    column->rewrites = widening.rewrites;
}

/* The type that a text column takes when a value is too long for it; or NULL. */
static const char *next_size(struct compilation *c, const struct plan *plan,
                             const struct column *column)
{
    if (!plan->target->widen || !may_be_altered(column->live))
        return NULL;
    struct capacity now = plan->target->capacity(c, column->sql_type);
    if (now.kind != CAPACITY_TEXT || !now.length)
        return NULL;
    return plan->target->widen(c, column->sql_type, (struct capacity){.kind = CAPACITY_TEXT}).type;
}

static const char *ways_out(struct compilation *c, const struct plan *plan,
                            const struct column *column, const struct field_types *types)
{
    const struct target *target = plan->target;
    bool would_grow =
        next_size(c, plan, column) || (target->widen && may_be_altered(column->live) &&
                                       widen_for(c, target, column->sql_type, types).type);
    return ks_format(&c->arena,
                     "%schange the column's type to %s\n"
                     "or let such records be bad: `columns: {%s: \"%s\"}`",
                     would_grow ? "set `evolve: widen`\nor " : "",
                     target->default_type(c, column->type), column->name, column->sql_type);
}

void widening_check(struct compilation *c, const struct plan *plan, const struct table *table,
                    const struct column *column)
{
    const struct target *target = plan->target;
    if (plan->partial || !target->capacity || !column->live || column->is_chosen ||
        strcmp(column->sql_type, target->default_type(c, column->type)) == 0 ||
        (widens(plan) && next_size(c, plan, column)))
        return;
    struct capacity holds = target->capacity(c, column->live->base_type);
    if (holds.kind == CAPACITY_TEXT && column->flags & KS_COLUMN_KEY && target->fit_table)
        return; /* kspec itself would have had to give it a length */
    struct field_types types = types_of(c, table, column);
    ks_each(type, &types) {
        if (capacity_holds(holds, capacity_of(*type)))
            continue;
        diag_warning(c, column->span, DIAG_COLUMN_NARROW,
                     "column \"%s\" of table \"%s\" is %s, which cannot hold every %s",
                     column->name, table->live->name, column->sql_type, type_print(c, *type))
            ->help = ways_out(c, plan, column, &types);
        return;
    }
}

/* No label can be taken back, so none comes from free text. Change events without a schema do not
 * say that a field is an enum, but their source has checked it. */
static const char *label_order(const struct plan *plan, const struct type *field)
{
    field = field->kind == TYPE_ARRAY ? field->item : field;
    return field->labels ? field->labels : plan->has_changes ? "" : NULL;
}

const struct expr *widening_watch(struct compilation *c, const struct plan *plan,
                                  const struct cell *cell, const struct expr *converted)
{
    const struct column *column = cell->column;
    bool is_array = converted->type->kind == TYPE_ARRAY;
    if (!widens(plan) || (is_array ? converted->type->item : converted->type)->kind != TYPE_STRING)
        return converted;

    const struct expr *text = is_array ? expr_item(c, converted) : converted;
    const struct expr *index = expr_immediate(c, column->index);
    const char *order = label_order(plan, cell->value->type);
    const char *wider = column->is_chosen ? NULL : next_size(c, plan, column);
    if (column->live && column->live->is_enum && order)
        text = expr_call(c, (struct span){0}, text->type, "ks_need_label", text, index,
                         expr_string(c, order));
    else if (wider)
        text = expr_call(c, (struct span){0}, text->type, "ks_need_length", text, index,
                         expr_immediate(c, plan->target->capacity(c, column->sql_type).length),
                         expr_string(c, wider));
    else
        return converted;
    return is_array ? expr_each(c, converted, text) : text;
}
