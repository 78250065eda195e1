/* The SQLite target: what a table may be, and one call of an encoder for each cell. */
#include "compiler/targets/sqlite/types.h"

#include <strings.h>

#include "compiler/emit/emit.h"
#include "compiler/plan/lowering.h"
#include "compiler/zone/tzif.h"
#include "runtime/codecs/number.h"

enum {
    MOST_COLUMNS = 2000,
    EXACT_DIGITS = 15, /* of a literal that SQLite is sure to read as the same double */
};

static void check_options(struct compilation *c, const struct spec *spec)
{
    const char *const options[][2] = {{"user", spec->sink.user.value},
                                      {"password", spec->sink.password.value},
                                      {"schema", spec->sink.schema.value}};
    for (size_t i = 0; i < KS_COUNT(options); i++)
        if (options[i][1])
            diag_error(c, spec_span(spec, ks_format(&c->arena, "sink.%s", options[i][0])),
                       DIAG_OPTION_CONFLICT, "the dialect sqlite takes no \"%s\"", options[i][0])
                ->help = "remove it; a file has no logins and no schemas";
}

/* Code that has seen only tombstones has to spell their keys as the rows have them. */
static void bind_by_key(struct compilation *c, const struct table *table, struct column *column)
{
    ks_each(write, &table->writes)
        ks_each(cell, &(*write)->cells)
            if (cell->column == column && cell->value->type->kind != TYPE_BYTES) {
                struct column typed = *column;
                typed.type = cell->value->type;
                sqlite_bind(c, &typed);
                column->wire = typed.wire;
            }
}

static bool finds_rows(struct compilation *c, const struct plan *plan, const struct table *table,
                       const struct column *column)
{
    ks_each(name, &plan->spec->sink.delete_keys)
        if (strcmp(column_name(c, plan, name->value), column->name) == 0)
            return true;
    return table_compares(table, column) || (column->live && column->live->primary);
}

/* The fewest digits of that double, or NULL unless they are few and plain. */
static const char *short_real(struct compilation *c, const char *fill)
{
    char text[KS_NUMBER_TEXT];
    double number;
    if (ks_parse_float64(fill, strlen(fill), &number))
        return NULL;
    fill = ks_strndup(&c->arena, text, ks_print_float64(text, number));
    bool is_plain =
        strlen(fill) <= EXACT_DIGITS && !strpbrk(fill, "NIe") && strcmp(fill, "-0") != 0;
    return is_plain ? fill : NULL;
}

/* Leaves only a default of which SQLite makes what kspec makes of the value. */
static void check_fill(struct compilation *c, struct column *column)
{
    bool is_exact = column->defaulted && column->wire != KS_SQLITE_BLOB;
    if (!column->fill)
        return;
    if (column->wire == KS_SQLITE_REAL) {
        column->fill = short_real(c, column->fill);
        is_exact &= column->fill && column->type->kind == TYPE_FLOAT64;
    }
    if (column->wire == KS_SQLITE_TIMESTAMP)
        is_exact &= !c->time_zone || column->type->zoning == ZONING_LOCAL;
    if (!is_exact) {
        column->fill = NULL;
        column->flags |= KS_COLUMN_NO_HISTORY;
    }
}

static void check_name(struct compilation *c, const struct table *table,
                       const struct column *column)
{
    for (short i = 0; i < column->index; i++)
        if (strcasecmp(table->columns.items[i]->name, column->name) == 0)
            diag_error(c, column->span, DIAG_BAD_NAME,
                       "SQLite takes \"%s\" and \"%s\" for the same column",
                       table->columns.items[i]->name, column->name)
                ->help = "rename the field with `replace_field`";
}

static void fit_table(struct compilation *c, const struct plan *plan, struct table *table)
{
    ks_each(entry, &table->columns) {
        struct column *column = *entry;
        check_name(c, table, column);
        if (!column->sql_type)
            continue;
        /* When the clocks go back, two instants have one local time. */
        if (column->defaulted && column->type->says_instant && c->time_zone &&
            !c->time_zone->is_fixed && table_compares(table, column))
            column->sql_type = "TIMESTAMPTZ";
        if (column->type->kind == TYPE_NULL)
            bind_by_key(c, table, column);
        /* 1.0 and 1.00 are one key, so they have to be one text. */
        if (sqlite_is_decimal_text(column->sql_type) && finds_rows(c, plan, table, column))
            column->wire = KS_SQLITE_DECIMAL_KEY;
        check_fill(c, column);
    }
}

/* An index takes any column. */
static void check_indexing(struct compilation *c, const struct indexing *indexing)
{
    (void)c, (void)indexing;
}

static const char *arguments_for(struct compilation *c, const struct cell *cell)
{
    switch (cell->column->wire) {
    case KS_SQLITE_REAL:
    case KS_SQLITE_JSON:
    case KS_SQLITE_TEXT:
        return sqlite_is_numeric(cell->column->sql_type) ? ", 1" : ", 0";
    case KS_SQLITE_MILLIS:
    case KS_SQLITE_TIME:
    case KS_SQLITE_TIMESTAMP:
        return ks_format(&c->arena, ", %s", expr_unit(c, cell->value->type->unit)->name);
    default:
        return "";
    }
}

static void emit_row(struct emitter *e, const struct write *write)
{
    static const char *const encoders[] = {
        [KS_SQLITE_BOOLEAN] = "integer",     [KS_SQLITE_INTEGER] = "integer",
        [KS_SQLITE_MILLIS] = "millis",       [KS_SQLITE_REAL] = "real",
        [KS_SQLITE_NUMBER] = "number",       [KS_SQLITE_BLOB] = "blob",
        [KS_SQLITE_DECIMAL] = "decimal",     [KS_SQLITE_DECIMAL_KEY] = "decimal_key",
        [KS_SQLITE_JSON] = "text",           [KS_SQLITE_TEXT] = "text",
        [KS_SQLITE_DATE] = "date",           [KS_SQLITE_TIME] = "time",
        [KS_SQLITE_TIMESTAMP] = "timestamp",
    };
    ks_each(cell, &write->cells) {
        const char *name = emit_value(e, cell->value), *origin = expr_origin(cell->value);
        if (cell->value->kind == EXPR_NULL || cell->value->type->kind == TYPE_NULL)
            emit_line(e, "ks_sqlite_null(rec, &%s);", name);
        else
            emit_step(e, KS_STAGE_WRITE, origin ? origin : cell->column->name,
                      "ks_sqlite_%s(rec, &%s%s)", encoders[cell->column->wire], name,
                      arguments_for(e->c, cell));
    }
}

const struct target sqlite_target = {
    .name = "sqlite",
    .sink = "ks_sqlite_sink",
    .takes = TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY,
    .check_options = check_options,
    .has_tables = true,
    .max_identifier = KS_SQLITE_LONGEST_NAME,
    .max_columns = MOST_COLUMNS,
    .default_type = sqlite_default_type,
    .canonical_type = sqlite_canonical_type,
    .capacity = sqlite_capacity,
    .widen = sqlite_widen,
    .fills_new_columns = true,
    .deletes_one_of_equals = true,
    .bind = sqlite_bind,
    .fit_table = fit_table,
    .check_indexing = check_indexing,
    .convert = sqlite_convert,
    .emit_row = emit_row,
};
