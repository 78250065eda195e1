/* A change event may carry a placeholder where the source left a large value as it was. Writing the
 * placeholder would destroy the stored value. So a cell that is just such a field gets a condition
 * under which the column keeps what it has, and a record is refused when anything else would be
 * computed from the placeholder. Where the source sends NULL in its place, which may also be meant,
 * the cell is guarded instead: its NULL must not replace a stored value. With none to compare with,
 * the record is refused. */
#include "compiler/plan/unchanged.h"

#include "compiler/expr/condition.h"
#include "compiler/expr/reads.h"
#include "compiler/plan/outline.h"
#include "compiler/plan/partial.h"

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

/* Does the value read the field? Sets *alone to whether it reads nothing else. */
static bool reads_field(struct compilation *c, const struct expr *value, const struct slot *field,
                        bool *alone)
{
    struct exprs leaves = expr_reads(c, value);
    bool reads = false;
    *alone = true;
    ks_each(leaf, &leaves) {
        reads |= is_within((*leaf)->slot, field) || is_within(field, (*leaf)->slot);
        *alone &= is_within((*leaf)->slot, field);
    }
    return reads;
}

static const struct step *refuse_omitted(struct compilation *c, const struct unavailable *omitted,
                                         const struct step *step)
{
    static const char cause[] = "its NULL may stand for a value that the update left unchanged; "
                                "give the source table REPLICA IDENTITY FULL, and for flattened "
                                "rows say `replica_identity: full`";
    return step_if(c, (struct span){0}, omitted->condition,
                   step_refuse(c, omitted->field->path, cause), step);
}

/* A column that is NULL along with the field lets the sink tell whether a value would be lost. */
static const struct step *guard(struct compilation *c, const struct unavailable *omitted,
                                struct write *write, bool has_stored_value, const struct step *step)
{
    bool is_read = false, is_guarded = false;
    for (size_t i = write->key_count; i < write->cells.count; i++) {
        struct cell *cell = &write->cells.items[i];
        bool alone;
        if (!reads_field(c, cell->value, omitted->field, &alone))
            continue;
        is_read = true;
        if (has_stored_value && alone && cell->value->type->nullable) {
            cell->guarded = omitted->condition;
            is_guarded = true;
        }
    }
    return is_read && !is_guarded ? refuse_omitted(c, omitted, step) : step;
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
    if (write->op != KS_DELETE)
        ks_each(omitted, &record->omitted)
            step = guard(c, omitted, write, has_stored_value, step);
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
    ks_each(omitted, &record->omitted)
        if (!record->is_removal && reads_field(c, condition, omitted->field, &(bool){false}))
            step = refuse_omitted(c, omitted, step);
    return record->is_patch ? partial_refuse_undecided(c, condition, step) : step;
}

static bool passes_on(struct compilation *c, const struct outline *outline,
                      const struct slot *field)
{
    ks_each(write, &outline->writes)
        ks_each(cell, &(*write)->cells)
            if ((*write)->op == KS_INSERT && reads_field(c, cell->value, field, &(bool){false}))
                return true;
    return false;
}

void unchanged_check_unguarded(struct compilation *c, const struct record *record,
                               const struct step *step, struct span span)
{
    struct outline outline = outline_of(c, step);
    struct ks_strings names = {0};
    ks_each(omitted, &record->omitted)
        if (passes_on(c, &outline, omitted->field))
            ks_push(&c->arena, &names, omitted->field->name);
    if (names.count)
        diag_warning(c, span, DIAG_UNCHANGED_AS_NULL,
                     "Debezium sends NULL where an update leaves a large value unchanged in %s",
                     ks_join(&c->arena, &names, ", "))
            ->help = "give the source table REPLICA IDENTITY FULL, and say so with "
                     "`debezium: {replica_identity: full}`";
}

const struct step *unchanged_require_rows(struct compilation *c, const struct record *record,
                                          const struct step *step, bool moves,
                                          const struct expr *has_new_key)
{
    struct outline outline = outline_of(c, step);
    struct ks_map guards = {0};
    ks_each(write, &outline.writes) {
        ks_each(cell, &(*write)->cells) {
            if (!cell->guarded || (*write)->op != KS_UPSERT)
                continue;
            (*write)->may_miss |= moves;
            ks_map_put(&guards, &c->arena, (const void *)&cell->guarded, sizeof(void *), cell);
        }
    }
    ks_each(omitted, &record->omitted) {
        if (!ks_map_get(&guards, (const void *)&omitted->condition, sizeof(void *)))
            continue;
        struct unavailable lost = {omitted->field, expr_and(c, omitted->condition, has_new_key)};
        step = refuse_omitted(c, &lost, step);
    }
    return step;
}
