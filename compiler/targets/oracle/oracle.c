/* The Oracle target: default types, and what a table may be. */
#include "compiler/targets/odbc/odbc.h"

#include <string.h>

#include "compiler/plan/indexing.h"
#include "compiler/plan/lowering.h"
#include "runtime/targets/oracle/oracle.h"

enum {
    MOST_HASH_COLUMNS = 16,
    MOST_INTERLEAVED_GROUPS = 4,
    MOST_KEY_COLUMNS = 32,
    KEY_BYTES = 6000, /* an index entry may have 6398 in a block of 8 KiB */
    LONGEST_RAW = 2000,
    LONGEST_VARCHAR = 4000,
};

static const char *timestamp_type(struct compilation *c, const struct type *type, const char *zone)
{
    return ks_format(&c->arena, "TIMESTAMP(%d)%s", type->unit == KS_NANOS ? 9 : 6, zone);
}

static const char *default_type(struct compilation *c, const struct type *type)
{
    static const char *const names[] = {
        [TYPE_ERROR] = "VARCHAR2(4000 BYTE)",
        [TYPE_NULL] = "VARCHAR2(4000 BYTE)",
        [TYPE_BOOLEAN] = "NUMBER(1)",
        [TYPE_INT8] = "NUMBER(3)",
        [TYPE_INT16] = "NUMBER(5)",
        [TYPE_INT32] = "NUMBER(10)",
        [TYPE_INT64] = "NUMBER(19)",
        [TYPE_FLOAT32] = "BINARY_FLOAT",
        [TYPE_FLOAT64] = "BINARY_DOUBLE",
        [TYPE_DECIMAL] = "NUMBER",
        [TYPE_STRING] = "VARCHAR2(4000 BYTE)",
        [TYPE_BYTES] = "BLOB",
        [TYPE_DATE] = "DATE",
        [TYPE_TIME] = "VARCHAR2(18 BYTE)", /* Oracle has no time of day */
        [TYPE_UUID] = "VARCHAR2(36 BYTE)",
    };
    if (type->kind == TYPE_TIMESTAMP)
        return timestamp_type(c, type, type->says_instant ? " WITH TIME ZONE" : "");
    return type->kind < KS_COUNT(names) ? names[type->kind] : "BLOB";
}

static const struct odbc_target oracle = {&ks_oracle_dialect, default_type};

ODBC_TARGET_FUNCTIONS(&oracle)

static bool is_key(const struct table *table, const struct column *column)
{
    ks_each(write, &table->writes)
        for (size_t i = 0; i < (*write)->key_count; i++)
            if ((*write)->cells.items[i].column == column)
                return true;
    return false;
}

/* Keys of text or bytes share what one index entry can hold, and a BLOB cannot be a key at all. */
static void narrow_keys(struct compilation *c, struct table *table)
{
    KS_LIST(struct column *) wide = {0};
    ks_each(column, &table->columns) {
        bool is_wide =
            (*column)->sql_type && (*column)->defaulted &&
            ((*column)->type->kind == TYPE_STRING || (*column)->type->kind == TYPE_BYTES);
        if (is_wide && is_key(table, *column))
            ks_push(&c->arena, &wide, *column);
    }
    ks_each(column, &wide) {
        bool is_text = (*column)->type->kind == TYPE_STRING;
        size_t share = KEY_BYTES / wide.count, most = is_text ? LONGEST_VARCHAR : LONGEST_RAW;
        (*column)->sql_type = ks_format(&c->arena, is_text ? "VARCHAR2(%zu BYTE)" : "RAW(%zu)",
                                        share < most ? share : most);
    }
}

static bool distributes(struct compilation *c, const struct plan *plan, const struct column *column)
{
    ks_each(name, &plan->spec->sink.indexing.distribute)
        if (strcmp(column_name(c, plan, name->value), column->name) == 0)
            return true;
    return false;
}

/* No primary key or hash takes WITH TIME ZONE. Oracle's other type of instants suits both. */
static void retype_instants(struct compilation *c, const struct plan *plan, struct table *table)
{
    ks_each(entry, &table->columns) {
        struct column *column = *entry;
        if (column->sql_type && column->defaulted && column->type->says_instant &&
            (is_key(table, column) || distributes(c, plan, column)))
            column->sql_type = timestamp_type(c, column->type, " WITH LOCAL TIME ZONE");
    }
}

/* Keys stay as they are: a NULL finds no row. */
static void let_empty_be_null(struct compilation *c, const struct table *table, struct write *write)
{
    for (size_t i = write->key_count; i < write->cells.count; i++) {
        struct cell *cell = &write->cells.items[i];
        int wire = cell->column->wire;
        if (wire != KS_ODBC_TEXT && wire != KS_ODBC_BYTES)
            continue;
        const struct expr *value = convert(c, table, cell->column, cell->value);
        if (value->type->kind == TYPE_STRING || value->type->kind == TYPE_BYTES)
            value = expr_call(c, cell->column->span, type_nullable(c, value->type, true),
                              "ks_odbc_null_if_empty", value);
        cell->value = value;
        cell->column->flags &= ~KS_COLUMN_NOT_NULL;
    }
}

static bool may_be_scalar(const struct expr *document)
{
    const struct expr *bare = expr_unguarded(document);
    enum type_kind kind = (bare->kind == EXPR_JSON ? bare->args.items[0] : bare)->type->kind;
    return kind != TYPE_NULL && kind != TYPE_ARRAY && kind != TYPE_MAP && kind != TYPE_STRUCT;
}

static void mark_scalars(struct table *table)
{
    ks_each(write, &table->writes)
        ks_each(cell, &(*write)->cells)
            if (cell->value->type->kind >= TYPE_JSON && may_be_scalar(cell->value))
                cell->column->flags |= KS_COLUMN_SCALARS;
}

static void check_columns(struct compilation *c, const struct table *table)
{
    int keys = 0;
    ks_each(entry, &table->columns) {
        const struct column *column = *entry;
        if (strchr(column->name, '"'))
            diag_help(c,
                      diag_error(c, column->span, DIAG_BAD_NAME,
                                 "an Oracle column's name cannot hold a double quote: %s",
                                 column->name),
                      "rename the field with `replace_field`");
        if (column->flags & KS_COLUMN_KEY && ++keys == MOST_KEY_COLUMNS + 1 && !table->live)
            diag_help(c,
                      diag_error(c, column->span, DIAG_TABLE_LIMIT,
                                 "a primary key takes at most %d columns", MOST_KEY_COLUMNS),
                      "name fewer `keys`");
    }
}

static void fit_table(struct compilation *c, const struct plan *plan, struct table *table)
{
    narrow_keys(c, table);
    retype_instants(c, plan, table);
    mark_scalars(table);
    check_columns(c, table);
    odbc_check_keys(c, &oracle, plan, table);
    if (plan->spec->sink.empty_as_null.value)
        ks_each(write, &table->writes)
            let_empty_be_null(c, table, *write);
}

static void refuse_large(struct compilation *c, const struct indexed_columns *columns,
                         const char *what)
{
    ks_each(indexed, columns)
        if (odbc_column_type(c, &oracle, indexed->column).base->traits & KS_ODBC_LARGE)
            indexing_refuse(c, indexed, what, "give it a type with a length under sink.columns");
}

static void check_indexing(struct compilation *c, const struct indexing *indexing)
{
    static const char hash[] = "PARTITION BY HASH", order[] = "CLUSTERING BY INTERLEAVED ORDER";
    indexing_limit(c, &indexing->distribute, MOST_HASH_COLUMNS, hash);
    indexing_limit(c, &indexing->cluster, MOST_INTERLEAVED_GROUPS, order);
    refuse_large(c, &indexing->distribute, hash);
    refuse_large(c, &indexing->cluster, order);
    refuse_large(c, &indexing->zonemap, "a zone map");
    ks_each(indexed, &indexing->distribute) {
        int wire = indexed->column->wire;
        if (wire == KS_ODBC_FLOAT32 || wire == KS_ODBC_FLOAT64 ||
            strcmp(odbc_column_type(c, &oracle, indexed->column).base->name,
                   "TIMESTAMP WITH TIME ZONE") == 0)
            indexing_refuse(c, indexed, hash, "use a NUMBER, VARCHAR2, DATE or TIMESTAMP");
    }
}

const struct target oracle_target = {
    .name = "oracle",
    .sink = "ks_oracle_sink",
    .dynamic = true,
    .takes = TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY | TAKES_EMPTY_AS_NULL,
    .has_tables = true,
    .max_identifier = KS_ODBC_LONGEST_NAME,
    .max_columns = 1000,
    .reserved_columns = (const char *const[]){"ROWID", NULL},
    .default_type = default_type,
    .canonical_type = canonical_type,
    .capacity = capacity,
    .bind = bind,
    .fit_table = fit_table,
    .check_indexing = check_indexing,
    .convert = convert,
    .emit_row = emit_row,
};
