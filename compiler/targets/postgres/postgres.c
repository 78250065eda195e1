/* The PostgreSQL target: one call of an encoder for each cell. */
#include "compiler/targets/postgres/postgres.h"

#include <string.h>

#include "compiler/emit/emit.h"

static const char *canonical_type(struct compilation *c, const char *text, struct span span)
{
    struct ks_pg_type type;
    const char *why = ks_pg_type_parse(&c->arena, text, &type);
    if (!why)
        return type.name;

    struct diagnostic *error =
        diag_error(c, span, DIAG_BAD_SQL_TYPE, "\"%s\" cannot be a column's type: %s", text, why);
    diag_help(c, error, "write a type alone, such as uuid, timestamptz or \"numeric(10,2)\"");
    return NULL;
}

static void bind(struct compilation *c, struct column *column)
{
    column->wire = postgres_column_type(c, column).wire;
}

/* Where a cell goes. An array's elements go to the same, without the array flag. */
struct destination {
    const char *field;
    struct ks_pg_type type;
};

static const char *const encoders[] = {
    [KS_PG_BOOLEAN] = "boolean", [KS_PG_INT2] = "smallint",       [KS_PG_INT4] = "integer",
    [KS_PG_INT8] = "bigint",     [KS_PG_FLOAT4] = "real",         [KS_PG_FLOAT8] = "double",
    [KS_PG_NUMERIC] = "numeric", [KS_PG_TEXT] = "text",           [KS_PG_VARCHAR] = "text",
    [KS_PG_BPCHAR] = "text",     [KS_PG_BYTEA] = "bytea",         [KS_PG_DATE] = "date",
    [KS_PG_TIME] = "time",       [KS_PG_TIMESTAMP] = "timestamp", [KS_PG_TIMESTAMPTZ] = "timestamp",
    [KS_PG_UUID] = "uuid",       [KS_PG_JSON] = "text",           [KS_PG_JSONB] = "jsonb",
    [KS_PG_ENUM] = "text",
};

#define emit_write(e, to, ...) emit_step((e), KS_STAGE_WRITE, (to)->field, __VA_ARGS__)

static void emit_scalar(struct emitter *e, const struct destination *to, const struct expr *value)
{
    const char *name = emit_value(e, value);
    int wire = to->type.wire & KS_PG_ELEMENT, precision = to->type.precision;

    if (wire == KS_PG_TIME || wire == KS_PG_TIMESTAMP || wire == KS_PG_TIMESTAMPTZ) {
        const char *unit = expr_unit(e->c, value->type->unit)->name;
        if (precision >= 0)
            emit_write(e, to, "ks_pg_check_fraction(rec, &%s, %s, %d)", name, unit, precision);
        emit_write(e, to, "ks_pg_%s(rec, &%s, %s)", encoders[wire], name, unit);
    } else if (wire == KS_PG_NUMERIC && precision >= 0) {
        emit_write(e, to, "ks_pg_fixed_numeric(rec, &%s, %d, %d)", name, precision, to->type.scale);
    } else if ((wire == KS_PG_VARCHAR || wire == KS_PG_BPCHAR) && precision >= 0) {
        emit_write(e, to, "ks_pg_varchar(rec, &%s, %d)", name, precision);
    } else if (strcmp(encoders[wire], "text") == 0) {
        emit_step_in_series(e, KS_STAGE_WRITE, to->field, "ks_pg_text", "rec", name);
    } else {
        emit_write(e, to, "ks_pg_%s(rec, &%s)", encoders[wire], name);
    }
}

static void emit_element(struct emitter *e, const struct expr *key, const struct expr *item,
                         void *destination)
{
    (void)key;
    emit_scalar(e, destination, item);
}

static void emit_array(struct emitter *e, struct destination *to, const struct expr *array)
{
    const char *name = emit_value(e, array), *start = c_local(e, "start");

    emit_open(e, "if (%s.null)", name);
    emit_line(e, "ks_pg_null(rec, &%s);", name);
    emit_else(e, "else");
    emit_line(e, "ks_size %s = ks_pg_array_begin(rec, %u);", start,
              ks_pg_element_oid(to->type.wire));
    emit_each(e, array, emit_element, to);
    emit_write(e, to, "ks_pg_array_end(rec, %s)", start);
    emit_close(e);
}

void postgres_emit_cell(struct emitter *e, const struct cell *cell)
{
    const char *origin = expr_origin(cell->value);
    struct destination to = {origin ? origin : cell->column->name,
                             postgres_column_type(e->c, cell->column)};

    if (cell->value->kind == EXPR_NULL)
        emit_line(e, "ks_pg_null(rec, &%s);", emit_value(e, cell->value));
    else if (to.type.wire & KS_PG_ARRAY)
        emit_array(e, &to, cell->value);
    else
        emit_scalar(e, &to, cell->value);
}

static void emit_row(struct emitter *e, const struct write *write)
{
    emit_line(e, "ks_pg_row(rec, %zu);", write->cells.count);
    ks_each(cell, &write->cells)
        postgres_emit_cell(e, cell);
}

const struct target postgres_target = {
    .name = "postgres",
    .sink = "ks_postgres_sink",
    .takes = TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY | TAKES_RDS,
    .has_tables = true,
    .standard_schema = "public",
    .max_identifier = 63,
    .max_columns = 1600,
    .reserved_columns =
        (const char *const[]){"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid", NULL},
    .default_type = postgres_default_type,
    .canonical_type = canonical_type,
    .capacity = postgres_capacity,
    .widen = postgres_widen,
    .fills_new_columns = true,
    .deletes_one_of_equals = true,
    .bind = bind,
    .check_indexing = postgres_check_indexing,
    .convert = postgres_convert,
    .emit_row = emit_row,
    .emit_one_pass = postgres_emit_one_pass,
};
