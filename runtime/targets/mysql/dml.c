/* The server takes an INSERT's rows one by one, each with its triggers and constraints, so one
 * statement serves any run of inserts or upserts. All else is a statement for each row, but for
 * deletes whose order nothing can see.
 *
 * ON DUPLICATE KEY UPDATE cannot name its key: it changes the row that clashes in any unique index.
 * So where another index can clash, the statement first tests that it has met the record's own row.
 * That is exact when the keys are the primary key, which the server tries first. Otherwise the row
 * is updated by its keys, and inserted if it is not there. */
#include "runtime/targets/mysql/dml.h"

#include "runtime/catalogue/obstacle.h"

struct builder {
    struct ks_arena *arena;
    const struct ks_write *write;
    const struct ks_live_table *live;
    const char *table;
    const bool *unchanged, *guarded;
    const char *condition;

    struct ks_buffer text; /* of the piece under way */
    struct ks_mysql_statement statement;
    struct ks_mysql_dml dml;
};

/* Can a row clash with one that has other keys? Not in an index that AUTO_INCREMENT completes. */
static bool has_rival_index(const struct ks_write *write, const struct ks_live_table *live)
{
    if (!live || !write->key_count)
        return false;
    ks_each(key, &live->unique_keys) {
        bool is_rival = ks_keys_among(write, key) < (size_t)write->key_count;
        ks_each(name, key)
            is_rival &= ks_cell_named(write, *name) >= 0 || !ks_live_quirk(live, "sequence", *name);
        if (is_rival)
            return true;
    }
    return ks_live_quirk(live, "other-unique", NULL);
}

static bool keys_are_primary(const struct ks_write *write, const struct ks_live_table *live)
{
    ks_each(column, &live->columns) {
        int cell = ks_cell_named(write, column->name);
        if (column->primary != (cell >= 0 && cell < write->key_count))
            return false;
    }
    return true;
}

/* May a foreign key refuse the row for a value that the stored one would never get? */
static bool may_refuse_in_vain(const struct ks_write *write, const struct ks_live_table *live,
                               bool may_leave_alone)
{
    if (!ks_mysql_table(live) || !ks_mysql_table(live)->checks_parents_first)
        return false;
    ks_each(key, &live->foreign_keys)
        ks_each(name, &key->columns) {
            const struct ks_live_column *column = ks_live_column(live, *name);
            int cell = ks_cell_named(write, *name);
            if (cell < 0 ? !column || column->has_default || column->generated
                         : may_leave_alone && cell >= write->key_count)
                return true;
        }
    return false;
}

/* ON DUPLICATE KEY UPDATE runs the update triggers even for a row that it leaves alone. */
enum ks_sql_method ks_mysql_method(const struct ks_write *write, const struct ks_live_table *live)
{
    enum ks_sql_method method = ks_sql_method(&ks_mysql_dialect, write, live);
    if ((method != KS_SQL_UPSERT && method != KS_SQL_INSERT_NEW) || !write->key_count)
        return method;
    bool may_leave_alone = method == KS_SQL_INSERT_NEW || write->newer_by >= 0;
    if ((has_rival_index(write, live) && !keys_are_primary(write, live)) ||
        may_refuse_in_vain(write, live, may_leave_alone) ||
        (may_leave_alone && ks_mysql_table(live) && ks_mysql_table(live)->trigger_count))
        return method == KS_SQL_UPSERT ? KS_SQL_UPDATE_OR_INSERT : KS_SQL_INSERT_ABSENT;
    return method;
}

static const char *name_of(const struct builder *b, int cell)
{
    return ks_mysql_name(b->arena, ks_cell_column(b->write, cell)->name);
}

static const char *names_of(const struct builder *b, int count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < count; cell++)
        ks_push(b->arena, &names, name_of(b, cell));
    return ks_join(b->arena, &names, ", ");
}

static bool has_value(const struct builder *b, int cell)
{
    return cell >= 0 && !(b->unchanged && b->unchanged[cell]);
}

/* Ends the piece. */
static void put_value(struct builder *b, int cell)
{
    size_t size = ks_buffer_size(&b->text);
    ks_push(b->arena, &b->statement.pieces,
            {ks_buffer_finish(&b->text, b->arena), size, cell,
             cell < 0 ? KS_MYSQL_UNKNOWN : ks_cell_column(b->write, cell)->wire});
}

static void put_values(struct builder *b, const char *before, int count, const char *after)
{
    for (int cell = 0; cell < count; cell++) {
        ks_puts(&b->text, cell ? "," : before);
        put_value(b, cell);
    }
    ks_puts(&b->text, after);
}

static void end_statement(struct builder *b, const char *head, const char *tail)
{
    put_value(b, -1);
    b->statement.head = head;
    b->statement.tail = tail;
    ks_push(b->arena, &b->dml.statements, b->statement);
    b->statement = (struct ks_mysql_statement){0};
}

static void put_where_same_key(struct builder *b)
{
    for (int cell = 0; cell < b->write->key_count; cell++) {
        ks_printf(&b->text, " %s %s = ", cell ? "AND" : "WHERE", name_of(b, cell));
        put_value(b, cell);
    }
    if (b->condition)
        ks_printf(&b->text, " AND %s", b->condition);
}

/* The rows with the same key that are no newer. NULL is oldest. */
static void put_where_replaced(struct builder *b)
{
    int version = b->write->newer_by;
    put_where_same_key(b);
    if (!has_value(b, version))
        return;
    ks_printf(&b->text, " AND (%s IS NULL OR %s <= ", name_of(b, version), name_of(b, version));
    put_value(b, version);
    if (b->write->op == KS_DELETE) { /* whose NULL is no version at all */
        ks_puts(&b->text, " OR ");
        put_value(b, version);
        ks_puts(&b->text, " IS NULL");
    }
    ks_putc(&b->text, ')');
}

static void end_query(struct builder *b, enum ks_mysql_finding finding)
{
    b->statement.finding = finding;
    end_statement(b, ks_format(b->arena, "SELECT 1 FROM %s", b->table), " LIMIT 1");
}

static const char *insert_head(const struct builder *b, const char *verb)
{
    return ks_format(b->arena, "INSERT INTO %s (%s) %s ", b->table,
                     names_of(b, b->write->column_count), verb);
}

static void add_insert(struct builder *b, const char *tail)
{
    put_values(b, "(", b->write->column_count, ")");
    b->statement.separator = ",";
    end_statement(b, insert_head(b, "VALUES"), tail);
}

/* MySQL has deprecated VALUES(), and MariaDB has nothing else. */
static bool names_new_row(const struct builder *b)
{
    return ks_mysql_table(b->live) && !ks_mysql_table(b->live)->is_mariadb;
}

static const char *new_value(const struct builder *b, int cell)
{
    return ks_format(b->arena, names_new_row(b) ? "kspec_new.%s" : "VALUES(%s)", name_of(b, cell));
}

static const char *old_value(const struct builder *b, int cell)
{
    return names_new_row(b) ? ks_format(b->arena, "%s.%s", b->table, name_of(b, cell))
                            : name_of(b, cell);
}

/* An expression cannot signal an error, but it can overflow: ~0 is the greatest number. */
static const char *key_test(const struct builder *b)
{
    struct ks_strings differences = {0};
    for (int cell = 0; cell < b->write->key_count; cell++)
        ks_push(b->arena, &differences,
                ks_format(b->arena, "NOT (%s <=> %s)", old_value(b, cell), new_value(b, cell)));
    return ks_format(b->arena, "IF(~0 + (%s), %s, NULL)", ks_join(b->arena, &differences, " OR "),
                     old_value(b, 0));
}

static const char *assignment(const struct builder *b, int cell)
{
    int version = b->write->newer_by;
    const char *value = new_value(b, cell);
    if (version >= 0)
        value = ks_format(b->arena, "IF(%s IS NULL OR %s <= %s, %s, %s)", old_value(b, version),
                          old_value(b, version), new_value(b, version), value, old_value(b, cell));
    return ks_format(b->arena, "%s = %s", name_of(b, cell), value);
}

/* Each assignment sees those before it, so the version's comes last. */
static void add_upsert(struct builder *b)
{
    const struct ks_write *write = b->write;
    int count = write->op == KS_UPSERT ? write->column_count : 0;
    struct ks_strings assignments = {0};
    b->statement.tests_key = has_rival_index(write, b->live);
    if (b->statement.tests_key || count <= write->key_count)
        ks_push(b->arena, &assignments,
                ks_format(b->arena, "%s = %s", name_of(b, 0),
                          b->statement.tests_key ? key_test(b) : old_value(b, 0)));
    for (int cell = write->key_count; cell < count; cell++)
        if (cell != write->newer_by)
            ks_push(b->arena, &assignments, assignment(b, cell));
    if (count && write->newer_by >= write->key_count)
        ks_push(b->arena, &assignments, assignment(b, write->newer_by));
    add_insert(b, ks_format(b->arena, "%s ON DUPLICATE KEY UPDATE %s",
                            names_new_row(b) ? " AS kspec_new" : "",
                            ks_join(b->arena, &assignments, ", ")));
}

static void add_insert_absent(struct builder *b)
{
    put_values(b, "", b->write->column_count, " FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM ");
    ks_puts(&b->text, b->table);
    put_where_same_key(b);
    end_statement(b, insert_head(b, "SELECT"), ")");
}

/* An UPDATE's count does not tell a newer row from none. */
static void add_update(struct builder *b)
{
    KS_LIST(int) set = {0};
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++)
        if (has_value(b, cell))
            ks_push(b->arena, &set, cell);
    bool must_ask = !set.count || has_value(b, b->write->newer_by);
    if (ks_counts_misses(b->write) && must_ask) {
        put_where_same_key(b);
        end_query(b, KS_MYSQL_COUNTS_MISSES);
    }
    if (!set.count)
        return;
    ks_each(cell, &set) {
        ks_printf(&b->text, "%s%s = ", cell == set.items ? " SET " : ", ", name_of(b, *cell));
        put_value(b, *cell);
    }
    put_where_replaced(b);
    if (ks_counts_misses(b->write) && !must_ask)
        b->statement.finding = KS_MYSQL_COUNTS_MISSES;
    end_statement(b, ks_format(b->arena, "UPDATE %s", b->table), "");
}

static bool is_late(const struct builder *b, int cell)
{
    const struct ks_column *column = ks_cell_column(b->write, cell);
    const struct ks_live_column *live = b->live ? ks_live_column(b->live, column->name) : NULL;
    return column->flags & KS_COLUMN_NO_HISTORY && !(live && live->not_null);
}

/* The first test can use an index, and the second tells apart what a collation does not. */
static void put_same_value(struct builder *b, int cell)
{
    const struct ks_mysql_table *table = ks_mysql_table(b->live);
    const char *name = name_of(b, cell);
    ptrdiff_t index = table ? ks_live_column(b->live, ks_cell_column(b->write, cell)->name) -
                                  b->live->columns.items
                            : 0;
    bool parses_json = table && table->columns[index].parses_json;
    ks_printf(&b->text, "%s <=> %s", name, parses_json ? "CAST(" : "");
    put_value(b, cell);
    ks_puts(&b->text, parses_json ? " AS JSON)" : "");
    if (!table || !table->traits.columns[index].folds)
        return;
    ks_printf(&b->text, " AND CAST(CONVERT(%s USING utf8mb4) AS BINARY) <=> CAST(", name);
    put_value(b, cell);
    ks_puts(&b->text, " AS BINARY)");
}

/* A column that the source added with a computed default is NULL here in the rows of that time. One
 * of those goes only if no row is equal in all its values. */
static void add_delete_of_one(struct builder *b)
{
    struct ks_strings late = {0};
    for (int cell = 0; cell < b->write->column_count; cell++) {
        ks_puts(&b->text, cell ? " AND (" : " WHERE (");
        put_same_value(b, cell);
        if (is_late(b, cell))
            ks_printf(
                &b->text, " OR %s",
                *ks_push(b->arena, &late, ks_format(b->arena, "%s IS NULL", name_of(b, cell))));
        ks_putc(&b->text, ')');
    }
    b->statement.finding = b->write->may_miss ? KS_MYSQL_NOTHING : KS_MYSQL_MUST_FIND;
    end_statement(b, ks_format(b->arena, "DELETE FROM %s", b->table),
                  ks_format(b->arena, "%s%s LIMIT 1", late.count ? " ORDER BY " : "",
                            ks_join(b->arena, &late, ", ")));
}

/* MariaDB does as well with an array, unless each of its rows would scan the table. */
static bool deletes_by_list(const struct builder *b)
{
    const struct ks_mysql_table *table = ks_mysql_table(b->live);
    if (!table || table->traits.watched || b->write->op != KS_DELETE || b->write->newer_by >= 0)
        return false;
    const struct ks_live_column *key = ks_live_column(b->live, ks_cell_column(b->write, 0)->name);
    return !table->is_mariadb || !ks_sql_column_traits(b->live, key)->indexed;
}

/* Without keys, of every row: TRUNCATE would commit. The hint keeps MySQL from scanning a small
 * table, and so from waiting for the rows that other workers have locked. */
static void add_delete(struct builder *b)
{
    if (!deletes_by_list(b)) {
        put_where_replaced(b);
        end_statement(b, ks_format(b->arena, "DELETE FROM %s", b->table), "");
        return;
    }
    put_values(b, "(", b->write->key_count, ")");
    b->statement.separator = ",";
    end_statement(b,
                  ks_format(b->arena, "DELETE %sFROM %s%s WHERE (%s) IN (",
                            names_new_row(b) ? "/*+ INDEX(t) */ " : "", b->table,
                            names_new_row(b) ? " AS t" : "", names_of(b, b->write->key_count)),
                  ")");
}

/* A partial row cannot be inserted, since nobody knows the values that it leaves out. Returns
 * whether the row is such. */
static bool add_guards(struct builder *b)
{
    for (int cell = 0; b->guarded && cell < b->write->column_count; cell++) {
        if (!b->guarded[cell])
            continue;
        put_where_replaced(b);
        ks_printf(&b->text, " AND %s IS NOT NULL", name_of(b, cell));
        b->statement.cell = cell;
        end_query(b, KS_MYSQL_MUST_NOT_FIND);
    }
    /* An INSERT that lacks a required column fails even if it selects no row. */
    bool is_partial = b->unchanged || (b->guarded && b->write->may_miss) ||
                      ks_sql_lacked_column(b->write, b->live);
    if (b->write->op != KS_UPSERT || !is_partial)
        return false;
    put_where_same_key(b);
    end_query(b, KS_MYSQL_MUST_FIND);
    return true;
}

static void build(struct builder *b, enum ks_sql_method method)
{
    if (add_guards(b))
        method = KS_SQL_UPDATE;
    if (method == KS_SQL_INSERT)
        add_insert(b, "");
    if (method == KS_SQL_INSERT_NEW || method == KS_SQL_UPSERT)
        add_upsert(b);
    if (method == KS_SQL_UPDATE || method == KS_SQL_UPDATE_OR_INSERT)
        add_update(b);
    if (method == KS_SQL_INSERT_ABSENT || method == KS_SQL_UPDATE_OR_INSERT)
        add_insert_absent(b);
    if (b->write->one_of_equals)
        add_delete_of_one(b);
    else if (method == KS_SQL_DELETE || method == KS_SQL_TRUNCATE)
        add_delete(b);
}

struct ks_mysql_statement ks_mysql_plain_insert(struct ks_arena *arena, const char *table,
                                                const struct ks_write *write)
{
    struct builder b = {arena, write, .table = table};
    add_insert(&b, "");
    return b.dml.statements.items[0];
}

/* An array has one count of rows found, which tells the misses only if each key has at most one.
 * Older servers run a trigger's statements wrongly under an array. */
static bool takes_arrays(const struct builder *b, enum ks_sql_method method)
{
    const struct ks_mysql_table *table = ks_mysql_table(b->live);
    const struct ks_mysql_statement *only = b->dml.statements.items;
    if (!table->is_mariadb || table->trigger_count || b->dml.statements.count != 1 || b->unchanged)
        return false;
    if (method == KS_SQL_UPDATE && only->finding)
        return b->write->column_count > b->write->key_count &&
               ks_keys_are_unique(b->write, b->live);
    if (method == KS_SQL_DELETE)
        return !only->separator && !b->write->one_of_equals;
    return method != KS_SQL_TRUNCATE && method != KS_SQL_INSERT_ABSENT &&
           method != KS_SQL_UPDATE_OR_INSERT;
}

/* A key may always come twice in a step. Saying otherwise has the scheduler sort the rows, and drop
 * those that are overwritten, which is worth it only where it can do both. */
static bool is_worth_grouping(const struct ks_sql_kind *kind)
{
    const struct ks_sql_traits *table = ks_sql_traits(kind->live);
    for (int cell = 0; cell < kind->write->key_count; cell++)
        if (!kind->comparisons[cell].has_equality)
            return false;
    return kind->method == KS_SQL_UPSERT && !kind->guarded && !kind->defies_validation &&
           !table->checked && !table->watched && table->constraints.count == 1 &&
           !ks_sql_draws_from_sequence(kind);
}

void ks_mysql_prepare(struct ks_arena *arena, struct ks_sql_kind *kind)
{
    const struct ks_live_table *live = kind->live;
    struct builder b = {.arena = arena,
                        .write = kind->write,
                        .live = live,
                        .table = ks_mysql_qualified(arena, live->schema, live->name),
                        .unchanged = kind->unchanged,
                        .guarded = kind->guarded,
                        .condition = kind->condition};
    if (!kind->unchanged)
        kind->method = ks_mysql_method(kind->write, live);
    build(&b, kind->method);
    b.dml.takes_arrays = takes_arrays(&b, kind->method);
    kind->statements = ks_copy(arena, &b.dml, sizeof b.dml);
    for (int cell = 0; cell < kind->write->column_count; cell++)
        kind->defies_validation |= ks_mysql_cell_column(kind, cell)->may_refuse;
    kind->one_by_one = !is_worth_grouping(kind);
}

void ks_mysql_put_markers(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                          size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        ks_puts(out, row ? statement->separator : statement->head);
        ks_each(piece, &statement->pieces) {
            ks_put(out, piece->text, piece->size);
            ks_puts(out, piece->cell < 0 ? "" : "?");
        }
    }
    ks_puts(out, statement->tail);
}

const char *ks_mysql_with_markers(struct ks_arena *arena,
                                  const struct ks_mysql_statement *statement)
{
    struct ks_buffer text = {0};
    ks_mysql_put_markers(&text, statement, 1);
    return ks_buffer_finish(&text, arena);
}

const char *ks_mysql_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                             const struct ks_write *write, const struct ks_live_table *live)
{
    struct builder b = {
        .arena = arena,
        .write = write,
        .live = live,
        .table = live ? ks_sql_qualified(arena, dialect, live->schema, live->name)
                      : ks_sql_qualified(arena, dialect, write->table->schema, write->table->name),
    };
    build(&b, ks_mysql_method(write, live));
    struct ks_strings lines = {0};
    ks_each(statement, &b.dml.statements)
        ks_push(arena, &lines, ks_mysql_with_markers(arena, statement));
    return lines.count ? ks_join(arena, &lines, "\n  then ") : "nothing to update but the keys";
}
