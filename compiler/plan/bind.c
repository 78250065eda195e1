/* plan_bind: gives each column its SQL type, from the live table, the spec or the default mapping,
 * and converts each cell to it. */
#include "compiler/plan/lowering.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/written.h"
#include "compiler/plan/clock.h"
#include "compiler/plan/defaults.h"
#include "compiler/plan/evolution.h"
#include "compiler/plan/existing.h"
#include "compiler/plan/indexing.h"
#include "compiler/plan/null_keys.h"
#include "compiler/plan/renaming.h"
#include "compiler/plan/soft_delete.h"
#include "compiler/plan/strip_nul.h"
#include "compiler/plan/widening.h"
#include "compiler/zone/tzif.h"

static bool fills_columns(const struct write *write)
{
    return write->op != KS_DELETE && write->op != KS_TRUNCATE;
}

static const struct pair *override_of(struct compilation *c, const struct plan *plan,
                                      const struct column *column)
{
    ks_each(pair, &plan->spec->sink.columns)
        if (strcmp(column_name(c, plan, pair->name.value), column->name) == 0)
            return pair;
    return NULL;
}

static void check_overrides(struct compilation *c, const struct plan *plan)
{
    struct ks_strings names = {0};
    struct ks_map known = {0};
    ks_each(table, &plan->tables)
        ks_each(column, &(*table)->columns)
            ks_map_set(&known, &c->arena, *ks_push(&c->arena, &names, (*column)->name), *column);

    ks_each(pair, &plan->spec->sink.columns)
        if (!ks_map_find(&known, column_name(c, plan, pair->name.value)))
            diag_suggest(c,
                         diag_error(c, pair->name.node->span, DIAG_UNKNOWN_COLUMN,
                                    "no record fills a column \"%s\"", pair->name.value),
                         pair->name.value, &names);
}

static void widen(struct compilation *c, const struct plan *plan, struct column *column,
                  const struct type *type)
{
    const struct type *joined = column->type ? type_join(c, column->type, type) : type;
    if (joined) {
        column->type = joined;
        return;
    }
    /* With an SQL type chosen already, each version only has to convert to that. */
    if (column->live || override_of(c, plan, column))
        return;
    diag_help(c,
              diag_error(c, column->span, DIAG_VERSIONS_DISAGREE,
                         "column \"%s\" would have to hold both %s and %s", column->name,
                         type_print(c, column->type), type_print(c, type)),
              "`cast` the field to one type; if the older versions are gone from the topic, set "
              "`min_version`");
    column->type = type_of(TYPE_ERROR);
}

/* How many of a table's writes do something with one column. */
struct uses {
    size_t named, never_null, as_key;
};

static void count_uses(struct compilation *c, const struct plan *plan, const struct write *write,
                       struct uses *uses)
{
    c->at_version = write->version ? write->version->label : NULL;
    for (size_t i = 0; i < write->cells.count; i++) {
        const struct cell *cell = &write->cells.items[i];
        struct uses *use = &uses[cell->column->index];
        use->named++;
        use->as_key += i < write->key_count;
        cell->column->from_key |=
            i < write->key_count && plan->spec->sink.keys_from.value == KEYS_FROM_KEY;
        bool stays = !write->is_partial && cell->unchanged && expr_is_true(cell->unchanged);
        use->never_null +=
            i < write->key_count || stays ||
            (!cell->value->type->nullable && !(write->is_partial && cell->unchanged) &&
             !evolution_is_default(cell->value));
        widen(c, plan, cell->column, cell->value->type);
    }
    c->at_version = NULL;
}

/* Works out each column's logical type and flags. Keys make a primary key only where all writes
 * agree on them, and not with `indexing`, whose point is to do without a B-tree. */
static void survey_writes(struct compilation *c, const struct plan *plan, struct table *table)
{
    size_t writes = 0;
    struct uses *uses = ks_new_array(&c->arena, struct uses, table->columns.count);
    /* Code that has yet to see a key has no write for tombstones. */
    table->deletes = plan->spec->sink.tombstones.value == TOMBSTONES_DELETE;
    ks_each(write, &table->writes) {
        table->deletes |= !fills_columns(*write);
        if (!fills_columns(*write))
            continue;
        writes++;
        table->inserts |= (*write)->op != KS_UPDATE;
        count_uses(c, plan, *write, uses);
    }

    const struct spec_indexing *indexing = &plan->spec->sink.indexing;
    bool has_primary_key =
        !indexing->distribute.count && !indexing->cluster.count && !indexing->zonemap.count;
    for (size_t i = 0; i < table->columns.count; i++)
        has_primary_key &= !uses[i].as_key || uses[i].as_key == writes;
    for (size_t i = 0; i < table->columns.count && writes; i++)
        table->columns.items[i]->flags = (uses[i].named == writes ? KS_COLUMN_ALWAYS : 0) |
                                         (uses[i].never_null == writes ? KS_COLUMN_NOT_NULL : 0) |
                                         (uses[i].as_key && has_primary_key ? KS_COLUMN_KEY : 0);
}

static const char *chosen_type(struct compilation *c, const struct plan *plan,
                               const struct table *table, struct column *column)
{
    const struct pair *pair = override_of(c, plan, column);
    column->defaulted = !pair && !column->live;
    column->is_chosen = pair != NULL;
    if (!pair) {
        widening_apply(c, plan, table, column, NULL);
        return column->live ? column->live->type : plan->target->default_type(c, column->type);
    }

    column->span = pair->value.node->span;
    const char *wanted = plan->target->canonical_type(c, pair->value.value, column->span);
    if (!wanted || !column->live)
        return wanted;
    widening_apply(c, plan, table, column, wanted);
    if (strcmp(wanted, column->live->type) != 0)
        diag_help(c,
                  diag_warning(c, column->span, DIAG_COLUMN_OVERRULED,
                               "column \"%s\" exists already, as %s", column->name,
                               column->live->type),
                  "kspec retypes a column only to widen it: alter the table, or remove this entry");
    return column->live->type;
}

/* When the clocks go back, two instants have one local time. So a new column by which rows are
 * compared holds the instants themselves. */
static void keep_instants_apart(struct compilation *c, const struct table *table,
                                struct column *column)
{
    bool may_be_instant = column->type && column->type->kind == TYPE_TIMESTAMP &&
                          column->type->zoning != ZONING_LOCAL;
    bool clocks_change = c->time_zone && !c->time_zone->is_fixed;
    if (column->live || !may_be_instant || !clocks_change || !table_compares(table, column))
        return;
    struct type *type = type_copy(c, column->type);
    type->says_instant = true;
    column->type = type;
}

static void bind_column(struct compilation *c, const struct plan *plan, const struct table *table,
                        struct column *column)
{
    if (!column->type && !column->live && !plan->partial) {
        const char *option = plan->spec->sink.delete_keys.count ? "sink.delete_keys" : "sink.keys";
        diag_help(c,
                  diag_error(c, spec_span(plan->spec, option), DIAG_UNKNOWN_COLUMN,
                             "deletes go by column \"%s\", which no record fills", column->name),
                  "name columns of the row in `delete_keys`");
        return;
    }
    if (!column->type)
        column->type = type_of(TYPE_NULL);
    column->sql_type =
        column->type->kind == TYPE_ERROR ? NULL : chosen_type(c, plan, table, column);
    if (!column->sql_type)
        return;
    plan->target->bind(c, column);
    widening_check(c, plan, table, column);
}

/* A tombstone's key is often text, or plain bytes, where the column is a number or a uuid. */
static const struct expr *as_delete_key(struct compilation *c, const struct cell *cell)
{
    const struct expr *value = cell->value;
    const struct type *wanted = cell->column->type;
    if (value->type->kind == TYPE_BYTES && wanted->kind != TYPE_BYTES)
        value = expr_retype(c, value, type_of(TYPE_STRING));
    bool differs = value->type->kind != wanted->kind && wanted->kind != TYPE_NULL;
    const struct expr *cast = differs ? cast_try(c, value, wanted, cell->column->span) : NULL;
    return cast ? cast : value;
}

/* One of Debezium's times goes into an integer column as the count that it came as. */
static const struct expr *as_counted(struct compilation *c, const struct plan *plan,
                                     const struct column *column, const struct expr *value)
{
    const struct expr *ticks = plan->target->capacity ? written_ticks(c, value) : NULL;
    return ticks && plan->target->capacity(c, column->sql_type).kind == CAPACITY_INTEGER ? ticks
                                                                                         : value;
}

static int by_column_order(const void *a, const void *b)
{
    return ((const struct cell *)a)->column->index - ((const struct cell *)b)->column->index;
}

/* Where the condition holds, the cell is a null that the sink has to look at. */
static void mark(struct compilation *c, struct cell *cell, const struct expr *condition,
                 enum ks_null null)
{
    const struct expr *marker = expr_literal(c, cell->value->type, (struct ks_value){.null = null});
    cell->value = expr_if(c, condition, marker, cell->value);
}

static void bind_write(struct compilation *c, const struct plan *plan, struct write *write)
{
    c->at_version = write->version ? write->version->label : NULL;
    ks_each(cell, &write->cells) {
        if (!cell->column->sql_type)
            continue;
        bool is_key = write->op == KS_DELETE && !write->one_of_equals;
        const struct expr *value =
            as_counted(c, plan, cell->column, is_key ? as_delete_key(c, cell) : cell->value);
        const struct expr *converted = plan->target->convert(c, write->table, cell->column, value);
        converted = strip_nul(c, plan, converted);
        cell->value = fills_columns(write) ? widening_watch(c, plan, cell, converted) : converted;
        if (cell->guarded)
            mark(c, cell, expr_if(c, cell->guarded, expr_is_null(c, value), expr_boolean(c, false)),
                 KS_GUARDED);
        if (cell->unchanged)
            mark(c, cell, cell->unchanged, KS_UNCHANGED);
    }
    c->at_version = NULL;

    if (write->is_cleared)
        write->op = KS_INSERT;
    if (write->op == KS_INSERT && write->cells.count) {
        qsort(write->cells.items, write->cells.count, sizeof(struct cell), by_column_order);
        write->key_count = 0;
    }
}

static bool has_columns(struct compilation *c, const struct plan *plan, const struct table *table)
{
    struct span span = spec_span(plan->spec, "source.value");
    if (table->columns.count > plan->target->max_columns) {
        diag_help(c,
                  diag_error(c, span, DIAG_NO_COLUMNS, "the row has %zu columns, and %s takes %zu",
                             table->columns.count, plan->target->name, plan->target->max_columns),
                  "exclude fields with `replace_field`, or keep nested ones whole");
        return false;
    }
    ks_each(write, &table->writes) {
        if (fills_columns(*write) && !(*write)->cells.count) {
            diag_help(c, diag_error(c, span, DIAG_NO_COLUMNS, "the row has no columns"),
                      "check the transforms, or set `coordinates: true`");
            return false;
        }
    }
    return true;
}

static void bind_table(struct compilation *c, const struct plan *plan, struct table *table)
{
    if (!has_columns(c, plan, table))
        return;
    if (table->live)
        ks_each(column, &table->columns)
            (*column)->live = ks_live_column(table->live, (*column)->name);
    renaming_bind(c, plan, table);

    survey_writes(c, plan, table);
    defaults_bind(c, plan, table);
    null_keys_bind(table);
    if (!plan->spec->sink.partial.value)
        evolution_clear_columns(c, plan, table);
    ks_each(column, &table->columns) {
        keep_instants_apart(c, table, *column);
        bind_column(c, plan, table, *column);
    }
    if (plan->target->fit_table)
        plan->target->fit_table(c, plan, table);
    indexing_bind(c, plan, table);
    if (table->live)
        existing_check(c, plan, table);
    ks_each(write, &table->writes)
        bind_write(c, plan, *write);
    soft_delete_bind(c, plan, table);
    existing_check_writes(c, plan, table);
}

bool plan_bind(struct compilation *c, struct plan *plan)
{
    if (!plan->target->has_tables) {
        if (plan->target->finish)
            plan->target->finish(c, plan);
        return !diag_error_count(c);
    }
    if (!plan->partial)
        check_overrides(c, plan);
    ks_each(table, &plan->tables)
        bind_table(c, plan, *table);
    if (!diag_error_count(c))
        clock_mark(c, plan);
    return !diag_error_count(c);
}
