/* There are no round trips to save, so each row has prepared statements to itself, and is checked
 * as if it were alone. Only a plain run of inserts or upserts shares a statement, which spares
 * SQLite from opening the table for each. */
#include "runtime/targets/sqlite/dml.h"

#include "runtime/catalogue/quote.h"

struct builder {
    struct ks_arena *arena;
    const struct ks_write *write;
    const struct ks_live_table *live;
    const char *table;
    const bool *unchanged, *guarded;
    const char *condition;
    struct ks_sqlite_dml dml;
};

#define TEXT(...) ks_format(b->arena, __VA_ARGS__)

static struct ks_sqlite_statement *add(struct builder *b, enum ks_sqlite_finding finding,
                                       const char *sql)
{
    return ks_push(b->arena, &b->dml.statements, {sql, finding, 0});
}

static const char *name_of(const struct builder *b, int cell)
{
    return ks_sql_name(b->arena, ks_cell_column(b->write, cell)->name);
}

static bool has_value(const struct builder *b, int cell)
{
    return cell >= 0 && !(b->unchanged && b->unchanged[cell]);
}

static bool has_triggers(const struct builder *b)
{
    const struct ks_sqlite_table *table = ks_sqlite_table(b->live);
    return table && table->traits.row_triggers;
}

/* A statement's own clause overrides the table's, but also those in its triggers' statements. FAIL
 * leaves the undoing to the engine's savepoint, and so needs no journal of its own. */
static const char *verb_of(const struct builder *b, const char *verb)
{
    if (!has_triggers(b))
        return TEXT("%s OR FAIL", verb);
    return ks_sqlite_table(b->live)->has_conflict_clause ? TEXT("%s OR ABORT", verb) : verb;
}

static const char *collation_of(const struct builder *b, int cell)
{
    int wire = ks_cell_column(b->write, cell)->wire;
    bool is_decimal = wire == KS_SQLITE_DECIMAL || wire == KS_SQLITE_DECIMAL_KEY;
    return is_decimal ? " COLLATE " KS_SQLITE_BY_VALUE : "";
}

static const char *where_same_key(const struct builder *b)
{
    struct ks_buffer text = {0};
    for (int cell = 0; cell < b->write->key_count; cell++)
        ks_printf(&text, " %s %s = ?%d", cell ? "AND" : "WHERE", name_of(b, cell), cell + 1);
    if (b->condition)
        ks_printf(&text, " AND %s", b->condition);
    return ks_buffer_finish(&text, b->arena);
}

/* NULL is oldest. */
static const char *is_no_newer(const struct builder *b, const char *version)
{
    const char *stored = TEXT("%s.%s", b->table, name_of(b, b->write->newer_by));
    return TEXT("%s IS NULL OR %s <= %s%s", stored, stored, version,
                collation_of(b, b->write->newer_by));
}

/* A delete's NULL is no version at all. */
static const char *where_replaced(const struct builder *b)
{
    if (!has_value(b, b->write->newer_by))
        return where_same_key(b);
    const char *version = TEXT("?%d", b->write->newer_by + 1);
    return TEXT("%s AND (%s%s)", where_same_key(b), is_no_newer(b, version),
                b->write->op == KS_DELETE ? TEXT(" OR %s IS NULL", version) : "");
}

static const char *query(const struct builder *b, const char *where)
{
    return TEXT("SELECT 1 FROM %s%s", b->table, where);
}

static const char *names_of(struct ks_arena *arena, const struct ks_write *write, int count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < count; cell++)
        ks_push(arena, &names, ks_sql_name(arena, ks_cell_column(write, cell)->name));
    return ks_join(arena, &names, ", ");
}

static const char *markers(struct ks_arena *arena, int count)
{
    struct ks_strings list = {0};
    while (count--)
        ks_push(arena, &list, "?");
    return ks_join(arena, &list, ", ");
}

const char *ks_sqlite_insert_head(struct ks_arena *arena, const char *verb, const char *table,
                                  const struct ks_write *write)
{
    return ks_format(arena, "%s INTO %s (%s)", verb, table,
                     names_of(arena, write, write->column_count));
}

const char *ks_sqlite_insert_of(struct ks_arena *arena, const char *head, const char *tail,
                                int column_count, int row_count)
{
    struct ks_strings rows = {0};
    for (const char *row = markers(arena, column_count); row_count--;)
        ks_push(arena, &rows, row);
    return ks_format(arena, "%s VALUES (%s)%s", head, ks_join(arena, &rows, "), ("), tail);
}

static const char *insert_head(const struct builder *b)
{
    return ks_sqlite_insert_head(b->arena, verb_of(b, "INSERT"), b->table, b->write);
}

/* Foreign keys are checked when a statement ends, by when a later row may have mended an earlier
 * one. An upsert can take a parent away only if the table has a second unique key. */
static void add_insert(struct builder *b, const char *tail)
{
    const struct ks_sqlite_table *table = ks_sqlite_table(b->live);
    const char *head = insert_head(b);
    add(b, KS_SQLITE_NOTHING, ks_sqlite_insert_of(b->arena, head, tail, b->write->column_count, 1));
    if (!table || table->traits.watched || b->guarded)
        return;
    if (b->write->op != KS_UPSERT ||
        (!table->traits.refers && table->traits.constraints.count == 1)) {
        b->dml.head = head;
        b->dml.tail = tail;
    }
}

static const char *on_conflict(const struct builder *b)
{
    const struct ks_write *write = b->write;
    if (!write->key_count)
        return " ON CONFLICT DO NOTHING";
    struct ks_strings assignments = {0};
    for (int cell = write->key_count; write->op == KS_UPSERT && cell < write->column_count; cell++)
        ks_push(b->arena, &assignments,
                TEXT("%s = excluded.%s", name_of(b, cell), name_of(b, cell)));
    const char *keys = names_of(b->arena, write, write->key_count);
    if (!assignments.count)
        return TEXT(" ON CONFLICT (%s) DO NOTHING", keys);
    const char *condition =
        write->newer_by < 0
            ? ""
            : TEXT(" WHERE %s", is_no_newer(b, TEXT("excluded.%s", name_of(b, write->newer_by))));
    return TEXT(" ON CONFLICT (%s) DO UPDATE SET %s%s", keys, ks_join(b->arena, &assignments, ", "),
                condition);
}

/* An UPDATE's count does not tell a missing row from a newer one, or one that a trigger spares. */
static void add_update(struct builder *b, bool inserts_too)
{
    struct ks_strings assignments = {0};
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++)
        if (has_value(b, cell))
            ks_push(b->arena, &assignments, TEXT("%s = ?%d", name_of(b, cell), cell + 1));
    bool must_ask = !assignments.count || has_value(b, b->write->newer_by) || has_triggers(b);
    enum ks_sqlite_finding finding = inserts_too ? KS_SQLITE_SUFFICES : KS_SQLITE_NOTHING;
    if (ks_counts_misses(b->write) && must_ask)
        add(b, KS_SQLITE_COUNTS_MISSES, query(b, where_same_key(b)));
    else if (ks_counts_misses(b->write))
        finding = KS_SQLITE_COUNTS_MISSES;
    if (assignments.count)
        add(b, finding,
            TEXT("%s %s SET %s%s", verb_of(b, "UPDATE"), b->table,
                 ks_join(b->arena, &assignments, ", "), where_replaced(b)));
}

/* A column that the source added with a computed default is NULL here in the rows of that time. One
 * of those goes only if no row is equal in all its values. */
static void add_delete_of_one(struct builder *b)
{
    struct ks_strings tests = {0}, late = {0};
    for (int cell = 0; cell < b->write->column_count; cell++) {
        const struct ks_column *column = ks_cell_column(b->write, cell);
        const struct ks_live_column *live = b->live ? ks_live_column(b->live, column->name) : NULL;
        const char *name = name_of(b, cell);
        const char *test = TEXT("%s IS ?%d%s", name, cell + 1, collation_of(b, cell));
        /* The first test can use an index, and the second tells apart what that does not. */
        if (ks_sqlite_table(b->live) && live && ks_sql_column_traits(b->live, live)->folds)
            test = TEXT("%s AND %s IS ?%d COLLATE BINARY", test, name, cell + 1);
        if (column->flags & KS_COLUMN_NO_HISTORY && !(live && live->not_null))
            test = TEXT("(%s OR %s)", test, *ks_push(b->arena, &late, TEXT("%s IS NULL", name)));
        ks_push(b->arena, &tests, test);
    }
    add(b, b->write->may_miss ? KS_SQLITE_NOTHING : KS_SQLITE_MUST_FIND,
        TEXT("DELETE FROM %s WHERE %s%s%s LIMIT 1", b->table, ks_join(b->arena, &tests, " AND "),
             late.count ? " ORDER BY " : "", ks_join(b->arena, &late, ", ")));
}

/* A partial row cannot be inserted, since nobody knows the values that it leaves out. Returns
 * whether the row is such. */
static bool add_guards(struct builder *b)
{
    for (int cell = 0; b->guarded && cell < b->write->column_count; cell++)
        if (b->guarded[cell])
            add(b, KS_SQLITE_MUST_NOT_FIND,
                query(b, TEXT("%s AND %s IS NOT NULL", where_replaced(b), name_of(b, cell))))
                ->cell = cell;
    bool is_partial = b->unchanged || (b->guarded && b->write->may_miss);
    if (b->write->op != KS_UPSERT || !is_partial)
        return false;
    add(b, KS_SQLITE_MUST_FIND, query(b, where_same_key(b)));
    return true;
}

static void build(struct builder *b, enum ks_sql_method method)
{
    if (add_guards(b))
        method = KS_SQL_UPDATE;
    if (method == KS_SQL_INSERT)
        add_insert(b, "");
    if (method == KS_SQL_INSERT_NEW || method == KS_SQL_UPSERT)
        add_insert(b, on_conflict(b));
    if (method == KS_SQL_UPDATE || method == KS_SQL_UPDATE_OR_INSERT)
        add_update(b, method == KS_SQL_UPDATE_OR_INSERT);
    if (method == KS_SQL_INSERT_ABSENT || method == KS_SQL_UPDATE_OR_INSERT)
        add(b, KS_SQLITE_NOTHING,
            TEXT("%s SELECT %s WHERE NOT EXISTS (%s)", insert_head(b),
                 markers(b->arena, b->write->column_count), query(b, where_same_key(b))));
    if (b->write->one_of_equals)
        add_delete_of_one(b);
    else if (method == KS_SQL_DELETE || method == KS_SQL_TRUNCATE)
        add(b, KS_SQLITE_NOTHING, TEXT("DELETE FROM %s%s", b->table, where_replaced(b)));
}

void ks_sqlite_prepare(struct ks_arena *arena, struct ks_sql_kind *kind)
{
    struct builder b = {arena,
                        kind->write,
                        kind->live,
                        ks_sql_name(arena, kind->live->name),
                        kind->unchanged,
                        .guarded = kind->guarded,
                        .condition = kind->condition};
    build(&b, kind->method);
    kind->statements = ks_copy(arena, &b.dml, sizeof b.dml);
    kind->one_by_one = true;
}

const char *ks_sqlite_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                              const struct ks_write *write, const struct ks_live_table *live)
{
    struct builder b = {arena, write, live,
                        .table = ks_sql_name(arena, live ? live->name : write->table->name)};
    build(&b, ks_sql_method(dialect, write, live));
    struct ks_strings lines = {0};
    ks_each(statement, &b.dml.statements)
        ks_push(arena, &lines, statement->sql);
    return lines.count ? ks_join(arena, &lines, "\n  then ") : "nothing to update but the keys";
}
