/* What can be wrong with routes once every schema has been through them. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/plan/fan_out.h"

static bool names_a_record(const struct lowering *l, const struct text *wanted)
{
    ks_each(name, &l->record_names)
        if (type_is_called(*name, wanted->value))
            return true;
    return false;
}

static void report_unknown_record(struct lowering *l, const struct text *wanted)
{
    struct ks_strings choices = {0};
    ks_each(name, &l->record_names) {
        const char *dot = strrchr(*name, '.');
        ks_push(&l->c->arena, &choices, dot && !strchr(wanted->value, '.') ? dot + 1 : *name);
    }
    struct diagnostic *error = diag_error(l->c, wanted->node->span, DIAG_DEAD_ROUTE,
                                          "no schema has a record \"%s\"", wanted->value);
    if (choices.count)
        diag_suggest(l->c, error, wanted->value, &choices);
    else
        diag_help(l->c, error, "this format's records have no names: route them with `when`");
}

static void check_taken(struct lowering *l, const struct route *route)
{
    size_t errors = diag_error_count(l->c);
    ks_each(wanted, &route->spec->record)
        if (!names_a_record(l, wanted))
            report_unknown_record(l, wanted);

    /* A last word that drops whatever else may come is idle on purpose. */
    bool is_catch_all = route->spec->drop.value && !route->when && !route->spec->record.count &&
                        !route->spec->topic.count;
    if (!route->taken && !is_catch_all && diag_error_count(l->c) == errors)
        diag_help(l->c,
                  diag_error(l->c, node_label(route->spec->node), DIAG_DEAD_ROUTE,
                             "%s can never match", route->label),
                  "an earlier route takes all its records, or its `topic` or `when` never holds%s",
                  route->for_each.count ? "\nto write both, give that route `continue: true`" : "");

    /* Each route has other columns, so a filter that is meant for one finds NULLs in the rest. */
    if (route->taken && !route->writes && !route->spec->drop.value && routes_fan_out(&l->routes))
        diag_help(l->c,
                  diag_error(l->c, node_label(route->spec->node), DIAG_DEAD_ROUTE,
                             "a filter turns away every row of %s", route->label),
                  "transforms apply to all routes: make the filter the `when` of the one that it "
                  "is meant for");
}

static const struct cell *cell_of(const struct write *write, const struct column *column)
{
    ks_each(cell, &write->cells)
        if (cell->column == column)
            return cell;
    return NULL;
}

static bool is_extracted(const struct write *write)
{
    return write->route->spec->extract && write->op != KS_DELETE && write->op != KS_TRUNCATE;
}

static void compare(struct lowering *l, const struct column *column, const struct write *first,
                    const struct write *write)
{
    struct compilation *c = l->c;
    const struct cell *model = cell_of(first, column), *cell = cell_of(write, column);
    struct span span = node_label(write->route->spec->extract);
    if (!cell && !l->plan->spec->sink.allow_missing.value)
        diag_help(c,
                  diag_error(c, span, DIAG_ROUTE_LACKS_COLUMN,
                             "%s leaves out column \"%s\", which %s fills", write->route->label,
                             column->name, first->route->label),
                  "extract it here too, or set `allow_missing: true` to leave it NULL");
    if (!cell || cell->value->type->kind == TYPE_NULL ||
        cell->value->type->kind == model->value->type->kind)
        return;
    const struct type *both = type_join(c, model->value->type, cell->value->type);
    diag_help(c,
              diag_error(c, span, DIAG_ROUTES_DISAGREE, "column \"%s\" is %s in %s, but %s in %s",
                         column->name, type_print(c, cell->value->type), write->route->label,
                         type_print(c, model->value->type), first->route->label),
              "make them one type, as in `CAST(... AS %s)`", both ? type_print(c, both) : "string");
}

static void check_column(struct lowering *l, const struct table *table, const struct column *column)
{
    const struct write *first = NULL;
    ks_each(write, &table->writes) {
        const struct cell *cell = is_extracted(*write) ? cell_of(*write, column) : NULL;
        if (cell && cell->value->type->kind != TYPE_NULL && !first)
            first = *write;
    }
    ks_each(write, &table->writes)
        if (first && is_extracted(*write) && (*write)->route != first->route)
            compare(l, column, first, *write);
}

void routes_check(struct lowering *l)
{
    if (!l->plan->spec->routes)
        return;
    if (!l->plan->partial)
        ks_each(route, &l->routes)
            check_taken(l, route);
    ks_each(table, &l->plan->tables)
        ks_each(column, &(*table)->columns)
            check_column(l, *table, *column);
}
