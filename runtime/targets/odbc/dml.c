#include "runtime/targets/odbc/dml.h"

#include "runtime/base/buffer.h"

/* Text and parameters are appended in step, so each marker meets its cell. */
struct builder {
    struct ks_arena *arena;
    const struct ks_odbc_rows *rows;
    const struct ks_write *write;
    KS_LIST(int) order; /* of the cells in a list of columns */
    struct ks_buffer sql;
    struct ks_odbc_statement statement;
    struct ks_odbc_dml dml;
    bool selected; /* the statement has selected all values but LOBs, as the row s */
};

static const char *quoted_name(const struct builder *b, int cell)
{
    return ks_sql_name(b->arena, ks_cell_column(b->write, cell)->name);
}

static bool has_value(const struct builder *b, int cell)
{
    return cell >= 0 && !(b->rows->unchanged && b->rows->unchanged[cell]);
}

static bool sets_anything(const struct builder *b)
{
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++)
        if (has_value(b, cell))
            return true;
    return false;
}

static struct ks_odbc_type type_of(const struct builder *b, int cell)
{
    struct ks_odbc_type type;
    ks_odbc_type_parse(b->arena, &b->rows->dialect->types, ks_cell_column(b->write, cell)->type,
                       &type);
    return type;
}

static bool is_large(const struct builder *b, int cell)
{
    return type_of(b, cell).base->traits & KS_ODBC_LARGE;
}

/* Oracle takes no parameter that could be long after a LOB's (ORA-24816). So LOBs end every list of
 * columns, and a statement that sets one mentions the other values before its SET. */
static void order_cells(struct builder *b)
{
    for (int large = 0; large <= 1; large++)
        for (int cell = 0; cell < b->write->column_count; cell++)
            if (is_large(b, cell) == large)
                ks_push(b->arena, &b->order, cell);
}

static bool must_end_with_lob(const struct builder *b)
{
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++)
        if (has_value(b, cell) && is_large(b, cell))
            return b->rows->dialect->lobs_last;
    return false;
}

static void put_marker(struct builder *b, int cell)
{
    if (b->selected && !is_large(b, cell)) {
        ks_printf(&b->sql, "s.%s", quoted_name(b, cell));
        return;
    }
    struct ks_odbc_type type = type_of(b, cell);
    ks_puts(&b->sql, b->rows->dialect->marker(b->arena, &type));
    ks_push(b->arena, &b->statement.parameters, {cell, type.base});
}

static void put_names(struct builder *b)
{
    ks_each(cell, &b->order)
        ks_printf(&b->sql, "%s%s", cell == b->order.items ? " (" : ", ", quoted_name(b, *cell));
    ks_putc(&b->sql, ')');
}

static void put_markers(struct builder *b)
{
    ks_each(cell, &b->order) {
        ks_puts(&b->sql, cell == b->order.items ? "" : ", ");
        put_marker(b, *cell);
    }
}

static void put_values(struct builder *b)
{
    put_names(b);
    ks_puts(&b->sql, " VALUES (");
    put_markers(b);
    ks_putc(&b->sql, ')');
}

static void put_same_key(struct builder *b, const char *alias)
{
    for (int cell = 0; cell < b->write->key_count; cell++) {
        ks_printf(&b->sql, "%s%s%s = ", cell ? " AND " : "", alias, quoted_name(b, cell));
        put_marker(b, cell);
    }
}

static void put_assignments(struct builder *b)
{
    const char *before = " SET ";
    ks_each(cell, &b->order) {
        if (*cell < b->write->key_count || !has_value(b, *cell))
            continue;
        ks_printf(&b->sql, "%s%s = ", before, quoted_name(b, *cell));
        put_marker(b, *cell);
        before = ", ";
    }
}

/* The rows with the same key that are no newer. NULL is oldest. */
static void put_where_replaced(struct builder *b)
{
    int version = b->write->newer_by;
    ks_puts(&b->sql, " WHERE ");
    put_same_key(b, "");
    if (!has_value(b, version))
        return;
    ks_printf(&b->sql, " AND (%s IS NULL OR %s <= ", quoted_name(b, version),
              quoted_name(b, version));
    put_marker(b, version);
    if (b->write->op == KS_DELETE) { /* whose NULL is no version at all */
        ks_puts(&b->sql, " OR ");
        put_marker(b, version);
        ks_puts(&b->sql, " IS NULL");
    }
    ks_putc(&b->sql, ')');
}

static void put_key_query(struct builder *b)
{
    ks_printf(&b->sql, "SELECT 1 FROM %s WHERE ", b->rows->table);
    put_same_key(b, "");
}

static void end_statement(struct builder *b)
{
    b->statement.sql = ks_buffer_finish(&b->sql, b->arena);
    ks_push(b->arena, &b->dml, b->statement);
    b->statement = (struct ks_odbc_statement){0};
    b->selected = false;
}

static void add_insert(struct builder *b)
{
    ks_printf(&b->sql, "INSERT INTO %s", b->rows->table);
    put_values(b);
    b->statement.always_inserts = true;
    end_statement(b);
}

static void add_update(struct builder *b)
{
    if (!sets_anything(b))
        return;
    if (must_end_with_lob(b)) {
        /* By name, since * would leave out invisible columns. A key that is set has two cells. */
        ks_each(cell, &b->order)
            if (ks_cell_named(b->write, ks_cell_column(b->write, *cell)->name) == *cell)
                ks_printf(&b->sql, "%s%s", cell == b->order.items ? "UPDATE (SELECT " : ", ",
                          quoted_name(b, *cell));
        ks_printf(&b->sql, " FROM %s", b->rows->table);
        put_where_replaced(b);
        ks_puts(&b->sql, ") t");
        put_assignments(b);
    } else {
        ks_printf(&b->sql, "UPDATE %s", b->rows->table);
        put_assignments(b);
        put_where_replaced(b);
    }
    end_statement(b);
}

/* Without keys, of every row: TRUNCATE would commit on Oracle. */
static void add_delete(struct builder *b)
{
    ks_printf(&b->sql, "DELETE FROM %s", b->rows->table);
    if (b->write->op != KS_TRUNCATE)
        put_where_replaced(b);
    end_statement(b);
}

/* Oracle takes no LOB in a select list. */
static void put_selection(struct builder *b)
{
    ks_each(cell, &b->order) {
        if (is_large(b, *cell))
            break;
        ks_puts(&b->sql, cell == b->order.items ? "(SELECT " : ", ");
        put_marker(b, *cell);
        ks_printf(&b->sql, " AS %s", quoted_name(b, *cell));
    }
    ks_printf(&b->sql, " FROM %s) s", b->rows->dialect->dual);
    b->selected = true;
}
static void add_merge(struct builder *b, bool updates)
{
    ks_printf(&b->sql, "MERGE INTO %s t USING ", b->rows->table);
    if (updates && must_end_with_lob(b))
        put_selection(b);
    else
        ks_puts(&b->sql, b->rows->dialect->dual);
    ks_puts(&b->sql, " ON (");
    put_same_key(b, "t.");
    ks_putc(&b->sql, ')');
    if (updates) {
        ks_puts(&b->sql, " WHEN MATCHED THEN UPDATE");
        put_assignments(b);
    }
    ks_puts(&b->sql, " WHEN NOT MATCHED THEN INSERT");
    put_values(b);
    end_statement(b);
}

static void add_insert_absent(struct builder *b)
{
    if (b->rows->dialect->dual) {
        add_merge(b, false);
        return;
    }
    ks_printf(&b->sql, "INSERT INTO %s", b->rows->table);
    put_names(b);
    ks_puts(&b->sql, " SELECT ");
    put_markers(b);
    ks_puts(&b->sql, " WHERE NOT EXISTS (");
    put_key_query(b);
    ks_putc(&b->sql, ')');
    end_statement(b);
}

/* Neither way needs a constraint on the keys. */
static void add_upsert(struct builder *b)
{
    if (b->rows->dialect->dual && b->write->newer_by < 0) {
        add_merge(b, sets_anything(b));
    } else {
        add_update(b);
        add_insert_absent(b);
    }
}

/* A partial row cannot be inserted: nobody knows the values that it leaves out. */
static void add_partial_upsert(struct builder *b, int unchanged)
{
    put_key_query(b);
    b->statement.must_find = true;
    b->statement.cell = unchanged;
    end_statement(b);
    add_update(b);
}

static void add_guard(struct builder *b, int cell)
{
    ks_printf(&b->sql, "SELECT 1 FROM %s", b->rows->table);
    put_where_replaced(b);
    ks_printf(&b->sql, " AND %s IS NOT NULL", quoted_name(b, cell));
    b->statement.must_not_find = true;
    b->statement.cell = cell;
    end_statement(b);
}

struct ks_odbc_dml ks_odbc_dml(struct ks_arena *arena, const struct ks_odbc_rows *rows)
{
    static void (*const adders[])(struct builder *) = {
        [KS_INSERT] = add_insert, [KS_INSERT_IGNORE] = add_insert_absent,
        [KS_UPSERT] = add_upsert, [KS_UPDATE] = add_update,
        [KS_DELETE] = add_delete, [KS_TRUNCATE] = add_delete,
    };
    struct builder b = {.arena = arena, .rows = rows, .write = rows->write};
    order_cells(&b);
    int unchanged = -1;
    for (int cell = 0; cell < b.write->column_count; cell++) {
        bool guarded = rows->guarded && rows->guarded[cell];
        if (guarded)
            add_guard(&b, cell);
        if (unchanged < 0 && (!has_value(&b, cell) || (guarded && b.write->may_miss)))
            unchanged = cell;
    }
    if (unchanged >= 0 && b.write->op == KS_UPSERT)
        add_partial_upsert(&b, unchanged);
    else
        adders[b.write->op](&b);
    return b.dml;
}

/* One pass over the table, in SQL that needs no table of the keys. */
struct ks_odbc_statement ks_odbc_presence(struct ks_arena *arena, const struct ks_odbc_rows *rows,
                                          int count)
{
    struct builder b = {.arena = arena, .rows = rows, .write = rows->write};
    for (int row = 0; row < count; row++) {
        ks_puts(&b.sql, row ? ", COUNT(CASE WHEN " : "SELECT COUNT(CASE WHEN ");
        put_same_key(&b, "");
        ks_puts(&b.sql, " THEN 1 END)");
    }
    ks_printf(&b.sql, " FROM %s WHERE ", rows->table);
    for (int row = 0; row < count; row++) {
        ks_puts(&b.sql, row ? " OR " : "");
        put_same_key(&b, "");
    }
    for (size_t i = 0; i < b.statement.parameters.count; i++)
        b.statement.parameters.items[i].cell = (int)i % (count * b.write->key_count);
    end_statement(&b);
    return b.dml.items[0];
}

/* A parameter array is a statement for each row, in order. Partial rows are sent one at a time. */
void ks_odbc_prepare(struct ks_arena *arena, struct ks_sql_kind *kind)
{
    struct ks_odbc_rows rows = ks_odbc_rows(arena, kind);
    struct ks_odbc_dml dml = ks_odbc_dml(arena, &rows);
    kind->statements = ks_copy(arena, &dml, sizeof dml);
    kind->one_by_one = dml.count <= 1 || kind->unchanged || kind->guarded;
}

const char *ks_odbc_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                            const struct ks_write *write, const struct ks_live_table *live)
{
    struct ks_odbc_rows rows = {
        .dialect = ks_odbc_dialect(dialect),
        .table = live ? ks_sql_table(arena, live->schema, live->name)
                      : ks_sql_table(arena, write->table->schema, write->table->name),
        .write = write,
    };
    struct ks_odbc_dml dml = ks_odbc_dml(arena, &rows);
    struct ks_strings lines = {0};
    ks_each(statement, &dml)
        ks_push(arena, &lines, statement->sql);
    return lines.count ? ks_join(arena, &lines, "\n  then ") : "nothing to update but the keys";
}
