/* A mark finds its row just as a delete does: by the same keys, converted in the same way, in every
 * table that the row may have gone to. So it stays a delete until its cells are bound. */
#include "compiler/plan/soft_delete.h"

static bool marks_with_time(const struct plan *plan)
{
    return plan->spec->sink.soft_delete.type.value == MARK_TIMESTAMP;
}

static void add_unmarked(struct lowering *l, const struct record *record, struct write *write)
{
    struct compilation *c = l->c;
    struct text name = l->plan->spec->sink.soft_delete.column;
    struct column *column = table_column(l, write->table, name.value);
    ks_each(cell, &write->cells)
        if (cell->column == column)
            diag_help(c,
                      diag_error(c, name.node->span, DIAG_COLUMN_CLASH,
                                 "a field and `soft_delete` would both fill column \"%s\"",
                                 column->name),
                      "name another column, or leave the field out: `- replace_field: {exclude: "
                      "[%s]}`",
                      column->field);
    ks_push(&c->arena, &write->cells,
            {.column = column,
             .value = marks_with_time(l->plan) ? expr_null(c, record->timestamp->type)
                                               : expr_boolean(c, false)});
}

const struct step *soft_delete_lower(struct lowering *l, const struct record *record,
                                     struct write *write, const struct step *step)
{
    struct compilation *c = l->c;
    if (write->op != KS_DELETE) {
        add_unmarked(l, record, write);
        return step;
    }
    write->mark = marks_with_time(l->plan) ? record->timestamp : expr_boolean(c, true);
    return step_if(c, (struct span){0}, expr_is_null(c, write->mark),
                   step_refuse(c, "$timestamp", "the record has none to mark its row with"), step);
}

static void make_mark(struct compilation *c, const struct plan *plan, struct write *write,
                      struct column *column)
{
    /* To a delete, a null version is none at all. */
    if (write->newer_by >= 0) {
        struct cell *version = &write->cells.items[write->newer_by];
        const struct expr *none =
            expr_literal(c, version->value->type, (struct ks_value){.null = KS_UNCHANGED});
        version->value = expr_if(c, expr_is_null(c, version->value), none, version->value);
    }
    ks_push(
        &c->arena, &write->cells,
        {.column = column, .value = plan->target->convert(c, write->table, column, write->mark)});
    write->op = KS_UPDATE;
    write->may_miss = write->is_mark = true;
    write->clears = false;
}

void soft_delete_bind(struct compilation *c, const struct plan *plan, struct table *table)
{
    const char *name = plan->spec->sink.soft_delete.column.value;
    struct column *column =
        name ? ks_map_find(&table->column_names, column_name(c, plan, name)) : NULL;
    if (!column || !column->sql_type)
        return;
    if (!marks_with_time(plan) && plan->target->fills_new_columns)
        column->fill = "false";
    ks_each(write, &table->writes)
        if ((*write)->mark)
            make_mark(c, plan, *write, column);
}
