/* The Netezza target: default types, and what a table may be. */
#include "compiler/targets/odbc/odbc.h"

#include <string.h>

#include "compiler/plan/indexing.h"
#include "compiler/plan/lowering.h"
#include "runtime/targets/netezza/netezza.h"

enum {
    MOST_DIGITS = 38,
    MOST_INDEXED_COLUMNS = 4,
    MOST_ORGANIZED_DIGITS = 18,

    ROW_BYTES = 65535,
    ROW_HEADER_BYTES = 28, /* its id, its two transactions and its length */
    CHARACTER_BYTES = 4,
    SHORTEST_DEFAULT = 16, /* characters */
};

static const char *decimal_type(struct compilation *c, const struct type *type)
{
    if (type->any_scale || type->scale > MOST_DIGITS)
        return "NUMERIC(38,18)";
    return type->scale > 0 ? ks_format(&c->arena, "NUMERIC(38,%d)", type->scale) : "NUMERIC(38)";
}

static const char *default_type(struct compilation *c, const struct type *type)
{
    static const char *const names[] = {
        [TYPE_ERROR] = "NVARCHAR(1000)",
        [TYPE_NULL] = "NVARCHAR(1000)",
        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_INT8] = "BYTEINT",
        [TYPE_INT16] = "SMALLINT",
        [TYPE_INT32] = "INTEGER",
        [TYPE_INT64] = "BIGINT",
        [TYPE_FLOAT32] = "REAL",
        [TYPE_FLOAT64] = "DOUBLE PRECISION",
        [TYPE_STRING] = "NVARCHAR(1000)",
        [TYPE_BYTES] = "VARBINARY(4000)",
        [TYPE_DATE] = "DATE",
        [TYPE_TIME] = "TIME",
        [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_UUID] = "VARCHAR(36)",
    };
    if (type->kind == TYPE_DECIMAL)
        return decimal_type(c, type);
    return type->kind < KS_COUNT(names) ? names[type->kind] : "JSONB";
}

static const struct odbc_target netezza = {&ks_netezza_dialect, default_type};

ODBC_TARGET_FUNCTIONS(&netezza)

/* The most that a value takes of its row, with its length and padding. */
static long width_of(const struct ks_odbc_type *type)
{
    switch (type->base->kind) {
    case KS_ODBC_TEXT:
        return 4 + (long)type->size * (type->base->traits & KS_ODBC_NATIONAL ? CHARACTER_BYTES : 1);
    case KS_ODBC_BYTES:
    case KS_ODBC_JSON:
        return 4 + type->size;
    case KS_ODBC_DECIMAL:
        return 16;
    default:
        return 8;
    }
}

static long row_width(struct compilation *c, const struct table *table)
{
    long width = 0, count = 0;
    ks_each(column, &table->columns) {
        struct ks_odbc_type type = odbc_column_type(c, &netezza, *column);
        width += (*column)->live ? 0 : width_of(&type);
        count += !(*column)->live;
    }
    if (table->live) {
        ks_each(column, &table->live->columns) {
            struct ks_odbc_type type;
            ks_odbc_type_parse(&c->arena, &netezza.dialect->types, column->type, &type);
            width += width_of(&type);
            count++;
        }
    }
    return ROW_HEADER_BYTES + (count + 15) / 16 * 2 + width; /* a bit for each NULL */
}

/* Default text and bytes give up equal parts of what the row is over. */
static void narrow_defaults(struct compilation *c, struct table *table, long excess)
{
    KS_LIST(struct column *) wide = {0};
    ks_each(column, &table->columns) {
        if (!(*column)->sql_type || !(*column)->defaulted)
            continue;
        enum type_kind kind = (*column)->type->kind;
        if (kind == TYPE_STRING || kind == TYPE_BYTES || kind == TYPE_NULL)
            ks_push(&c->arena, &wide, *column);
    }
    ks_each(column, &wide) {
        struct ks_odbc_type type = odbc_column_type(c, &netezza, *column);
        long unit = type.base->kind == KS_ODBC_TEXT ? CHARACTER_BYTES : 1;
        long size = type.size - (excess / (long)wide.count / unit + 1);
        (*column)->sql_type = ks_format(&c->arena, "%s(%ld)", type.base->name,
                                        size < SHORTEST_DEFAULT ? SHORTEST_DEFAULT : size);
    }
}

static void fit_row(struct compilation *c, const struct plan *plan, struct table *table)
{
    bool grows = false;
    ks_each(column, &table->columns)
        grows |= !(*column)->live;
    if (!grows || row_width(c, table) <= ROW_BYTES)
        return;
    narrow_defaults(c, table, row_width(c, table) - ROW_BYTES);
    if (row_width(c, table) > ROW_BYTES)
        diag_help(c,
                  diag_error(c, spec_span(plan->spec, "sink.columns"), DIAG_TABLE_LIMIT,
                             "a row could take %ld bytes, and Netezza's hold %d",
                             row_width(c, table), ROW_BYTES),
                  "give narrower types under sink.columns: JSONB counts 64000 bytes, and NVARCHAR "
                  "four for each character");
}

static void check_update(struct compilation *c, const struct plan *plan, const struct write *write)
{
    for (size_t i = write->key_count; i < write->cells.count; i++)
        ks_each(name, &plan->spec->sink.indexing.distribute)
            if (strcmp(column_name(c, plan, name->value), write->cells.items[i].column->name) == 0)
                diag_help(c,
                          diag_error(c, name->node->span, DIAG_INDEXING,
                                     "no update can set \"%s\", by which rows are distributed",
                                     name->value),
                          "distribute by columns of `keys`");
}

static void fit_table(struct compilation *c, const struct plan *plan, struct table *table)
{
    fit_row(c, plan, table);
    odbc_check_keys(c, &netezza, plan, table);
    ks_each(write, &table->writes)
        if ((*write)->op == KS_UPDATE || (*write)->op == KS_UPSERT)
            check_update(c, plan, *write);
}

static void check_indexing(struct compilation *c, const struct indexing *indexing)
{
    static const char help[] = "use a column of integers, text or times";
    indexing_limit(c, &indexing->distribute, MOST_INDEXED_COLUMNS, "DISTRIBUTE ON");
    indexing_limit(c, &indexing->cluster, MOST_INDEXED_COLUMNS, "ORGANIZE ON");
    ks_each(indexed, &indexing->distribute)
        if (indexed->column->wire == KS_ODBC_JSON)
            indexing_refuse(c, indexed, "DISTRIBUTE ON", help);
    ks_each(indexed, &indexing->cluster) {
        struct ks_odbc_type type = odbc_column_type(c, &netezza, indexed->column);
        enum ks_odbc_kind kind = type.base->kind;
        if (kind == KS_ODBC_JSON || kind == KS_ODBC_BYTES)
            indexing_refuse(c, indexed, "ORGANIZE ON", help);
        if (kind == KS_ODBC_DECIMAL && type.size > MOST_ORGANIZED_DIGITS)
            indexing_refuse(c, indexed, "ORGANIZE ON", "give it at most 18 digits in sink.columns");
    }
    ks_each(indexed, &indexing->zonemap) {
        int wire = indexed->column->wire;
        bool mapped = wire == KS_ODBC_INTEGER || wire == KS_ODBC_DATE || wire == KS_ODBC_TIMESTAMP;
        ks_each(organized, &indexing->cluster)
            mapped |= organized->column == indexed->column;
        if (!mapped)
            indexing_refuse(c, indexed, "an automatic zone map",
                            "those cover integers, dates and timestamps: `cluster` by it instead");
    }
}

const struct target netezza_target = {
    .name = "netezza",
    .sink = "ks_netezza_sink",
    .dynamic = true,
    .takes = TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY,
    .has_tables = true,
    .max_identifier = KS_ODBC_LONGEST_NAME,
    .max_columns = 1600,
    .reserved_columns =
        (const char *const[]){"ROWID", "DATASLICEID", "CREATEXID", "DELETEXID", "TABLEOID", "OID",
                              "CTID", "XMIN", "XMAX", "CMIN", "CMAX", NULL},
    .default_type = default_type,
    .canonical_type = canonical_type,
    .capacity = capacity,
    .bind = bind,
    .fit_table = fit_table,
    .check_indexing = check_indexing,
    .convert = convert,
    .emit_row = emit_row,
};
