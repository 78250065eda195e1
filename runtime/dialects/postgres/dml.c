/* In every statement `t` is the table, and `u` the incoming rows, whose cell 3 is u.c3. */
#include "runtime/dialects/postgres/dml.h"

#include "runtime/dialects/postgres/sql.h"

struct builder {
    struct ks_arena *arena;
    const struct ks_pg_rows *rows;
    const struct ks_write *write;
    const char *table;
    struct ks_pg_dml dml;
};

static const char *name_of(const struct builder *b, int cell)
{
    return ks_pg_column(b->write, cell)->name;
}

static bool has_value(const struct builder *b, int cell)
{
    return cell >= 0 && !(b->rows->unchanged && b->rows->unchanged[cell]);
}

/* Values are cast to base types, and assignment does the rest: it refuses what a cast would cut. */
static const char *parameter(const struct builder *b, int cell, int number, bool many)
{
    const char *type = ks_pg_cell_traits(b->rows, cell)->bare;
    const char *format = "$%d::%s AS c%d";
    if (many && ks_pg_travels_as_text(ks_pg_column(b->write, cell)->wire))
        format = "unnest($%d::text[])::%s AS c%d";
    else if (many)
        format = "unnest($%d::%s[]) AS c%d";
    return ks_pg_sql(b->arena, format, number, type, cell);
}

/* In a select list unnest streams; in FROM it would store each array first. */
static const char *incoming(const struct builder *b, const struct ks_pg_statement *statement,
                            bool many)
{
    struct ks_strings list = {0};
    ks_each(cell, &statement->cells)
        ks_push(b->arena, &list, parameter(b, *cell, (int)list.count + 1, many));
    return ks_pg_sql(b->arena, "(SELECT %s) AS u", ks_join(b->arena, &list, ", "));
}

/* `head`, the incoming rows' first `cell_count` cells, and `tail`. */
static struct ks_pg_statement around(const struct builder *b, const char *head, int cell_count,
                                     const char *tail)
{
    struct ks_pg_statement statement = {0};
    for (int cell = 0; cell < cell_count; cell++)
        if (has_value(b, cell))
            ks_push(b->arena, &statement.cells, cell);
    statement.one = ks_pg_sql(b->arena, "%s %s%s", head, incoming(b, &statement, false), tail);
    statement.many = ks_pg_sql(b->arena, "%s %s%s", head, incoming(b, &statement, true), tail);
    return statement;
}

static const char *column_list(const struct builder *b, int cell_count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < cell_count; cell++)
        ks_push(b->arena, &names, ks_pg_sql(b->arena, "%I", name_of(b, cell)));
    return ks_pg_sql(b->arena, "(%s)", ks_join(b->arena, &names, ", "));
}

/* A column, ready to be compared: a domain over an enum has no operators of its own. */
static const char *stored(const struct builder *b, const char *alias, int cell)
{
    const struct ks_pg_column_traits *traits = ks_pg_cell_traits(b->rows, cell);
    return ks_pg_sql(b->arena, traits->domain ? "%s.%I::%s" : "%s.%I", alias, name_of(b, cell),
                     traits->bare);
}

static const char *same_key(const struct builder *b, const char *alias)
{
    struct ks_strings terms = {0};
    for (int cell = 0; cell < b->write->key_count; cell++)
        ks_push(b->arena, &terms, ks_pg_sql(b->arena, "%s = u.c%d", stored(b, alias, cell), cell));
    return ks_join(b->arena, &terms, " AND ");
}

/* Is the stored row no newer than one whose newer_by column holds `version`? NULL is oldest. */
static const char *not_newer(const struct builder *b, const char *alias, const char *version)
{
    const char *column = stored(b, alias, b->write->newer_by);
    return ks_pg_sql(b->arena, "(%s IS NULL OR %s <= %s)", column, column, version);
}

static const char *incoming_version(const struct builder *b)
{
    return ks_pg_sql(b->arena, "u.c%d", b->write->newer_by);
}

/* Is `t` a row that `u` replaces? */
static const char *is_replaced(const struct builder *b)
{
    if (!has_value(b, b->write->newer_by))
        return same_key(b, "t");
    return ks_pg_sql(b->arena, "%s AND %s", same_key(b, "t"),
                     not_newer(b, "t", incoming_version(b)));
}

/* How many of the first cells it takes to tell. */
static int cells_compared(const struct builder *b)
{
    return b->write->newer_by < b->write->key_count ? b->write->key_count : b->write->newer_by + 1;
}

/* A WHERE clause: no row is stored under the key for which `more` holds too. */
static const char *where_none_stored(const struct builder *b, const char *more)
{
    return ks_pg_sql(b->arena, " WHERE NOT EXISTS (SELECT FROM %s AS s WHERE %s%s)", b->table,
                     same_key(b, "s"), more);
}

/* Empty when there is nothing to set. No UPDATE can set a column that is always an identity. */
static const char *assignments(const struct builder *b, bool from_excluded)
{
    struct ks_strings list = {0};
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++) {
        if (!has_value(b, cell) || ks_pg_live_column(b->rows, cell)->identity)
            continue;
        const char *name = name_of(b, cell);
        ks_push(b->arena, &list,
                from_excluded ? ks_pg_sql(b->arena, "%I = excluded.%I", name, name)
                              : ks_pg_sql(b->arena, "%I = u.c%d", name, cell));
    }
    return ks_join(b->arena, &list, ", ");
}

static void add_insert(struct builder *b, const char *tail)
{
    int count = b->write->column_count;
    const char *head =
        ks_pg_sql(b->arena, "INSERT INTO %s AS t %s OVERRIDING SYSTEM VALUE SELECT * FROM",
                  b->table, column_list(b, count));
    ks_push(b->arena, &b->dml.statements, around(b, head, count, tail));
}

static void add_insert_on_conflict(struct builder *b, const char *action)
{
    int keys = b->write->key_count;
    add_insert(
        b, ks_pg_sql(b->arena, " ON CONFLICT %s DO %s", keys ? column_list(b, keys) : "", action));
}

static void add_upsert(struct builder *b)
{
    const char *set = assignments(b, true);
    const char *action = *set ? ks_pg_sql(b->arena, "UPDATE SET %s", set) : "NOTHING";
    if (*set && has_value(b, b->write->newer_by))
        action = ks_pg_sql(b->arena, "%s WHERE %s", action,
                           not_newer(b, "t", stored(b, "excluded", b->write->newer_by)));
    add_insert_on_conflict(b, action);
}

static void add_update(struct builder *b)
{
    const char *set = assignments(b, false);
    if (!*set)
        return;
    const char *head = ks_pg_sql(b->arena, "UPDATE %s AS t SET %s FROM", b->table, set);
    const char *tail = ks_pg_sql(b->arena, " WHERE %s", is_replaced(b));
    ks_push(b->arena, &b->dml.statements, around(b, head, b->write->column_count, tail));
}

/* `where` is empty, or a WHERE clause that picks among the incoming rows by their other cells. */
static void add_delete(struct builder *b, const char *where)
{
    const char *head = ks_pg_sql(b->arena, "DELETE FROM %s AS t USING", b->table);
    const char *tail =
        ks_pg_sql(b->arena, "%s %s %s", where, *where ? "AND" : "WHERE", same_key(b, "t"));
    int cell_count = *where ? b->write->column_count : b->write->key_count;
    ks_push(b->arena, &b->dml.statements, around(b, head, cell_count, tail));
}

/* A delete whose version is NULL has none, and takes any row. */
static void add_versioned_delete(struct builder *b)
{
    const char *head = ks_pg_sql(b->arena, "DELETE FROM %s AS t USING", b->table);
    const char *version = incoming_version(b);
    const char *tail = ks_pg_sql(b->arena, " WHERE %s AND (%s IS NULL OR %s)", same_key(b, "t"),
                                 version, not_newer(b, "t", version));
    ks_push(b->arena, &b->dml.statements, around(b, head, b->write->column_count, tail));
}

static void add_replace(struct builder *b)
{
    const char *where = "";
    if (has_value(b, b->write->newer_by))
        where = where_none_stored(
            b, ks_pg_sql(b->arena, " AND %s IS NOT TRUE", not_newer(b, "s", incoming_version(b))));
    add_delete(b, where);
    add_insert(b, where);
}

/* TRUNCATE refuses any table that a foreign key refers to, even from an empty one. */
static void add_truncate(struct builder *b)
{
    bool referenced = ks_pg_traits(b->rows->live)->referenced;
    const char *sql = ks_pg_sql(b->arena, referenced ? "DELETE FROM %s" : "TRUNCATE %s", b->table);
    ks_push(b->arena, &b->dml.statements, {.one = sql, .many = sql});
}

static void add_full_rows(struct builder *b)
{
    switch (b->dml.method) {
    case KS_PG_COPY:
        b->dml.copy = ks_pg_sql(b->arena, "COPY %s %s FROM STDIN (FORMAT binary)", b->table,
                                column_list(b, b->write->column_count));
        /* fall through */
    case KS_PG_INSERT:
        add_insert(b, "");
        break;
    case KS_PG_INSERT_NEW:
        add_insert_on_conflict(b, "NOTHING");
        break;
    case KS_PG_INSERT_ABSENT:
        add_insert(b, where_none_stored(b, ""));
        break;
    case KS_PG_UPSERT:
        add_upsert(b);
        break;
    case KS_PG_REPLACE:
        add_replace(b);
        break;
    case KS_PG_UPDATE:
        add_update(b);
        break;
    case KS_PG_DELETE:
        if (has_value(b, b->write->newer_by))
            add_versioned_delete(b);
        else
            add_delete(b, "");
        break;
    case KS_PG_TRUNCATE:
        add_truncate(b);
        break;
    }
}

/* A partial row cannot be inserted: nobody knows the values that it leaves out. */
static void add_partial_rows(struct builder *b)
{
    b->dml.method = KS_PG_UPDATE;
    if (b->write->op == KS_UPSERT) {
        const char *tail = ks_pg_sql(b->arena, "%s LIMIT 1", where_none_stored(b, ""));
        ks_push(b->arena, &b->dml.statements, around(b, "SELECT FROM", b->write->key_count, tail))
            ->finds = KS_PG_MISSING;
    }
    add_update(b);
}

/* Unlike IS NOT NULL, num_nonnulls does not look inside a composite value. */
static void add_guard(struct builder *b)
{
    struct ks_strings cases = {0};
    for (int cell = 0; cell < b->write->column_count; cell++)
        if (b->rows->guarded[cell])
            ks_push(
                b->arena, &cases,
                ks_pg_sql(b->arena, "WHEN num_nonnulls(t.%I) = 1 THEN %d", name_of(b, cell), cell));
    const char *found = ks_pg_sql(b->arena, "CASE %s END", ks_join(b->arena, &cases, " "));
    const char *head = ks_pg_sql(b->arena, "SELECT %s FROM %s AS t,", found, b->table);
    const char *tail = ks_pg_sql(b->arena, " WHERE %s AND %s IS NOT NULL", is_replaced(b), found);
    ks_push(b->arena, &b->dml.statements, around(b, head, cells_compared(b), tail))->finds =
        KS_PG_OVERWRITTEN;
}

static const struct ks_pg_statement *vet(const struct builder *b)
{
    struct ks_strings counts = {0};
    for (int cell = 0; cell < b->write->column_count; cell++) {
        int wire = ks_pg_column(b->write, cell)->wire, element = wire & KS_PG_ELEMENT;
        bool fallible = ks_pg_cell_traits(b->rows, cell)->domain || wire & KS_PG_BY_TEXT ||
                        element == KS_PG_ENUM || element == KS_PG_JSON || element == KS_PG_JSONB;
        if (fallible && has_value(b, cell))
            ks_push(b->arena, &counts,
                    ks_pg_sql(b->arena, "count(u.c%d::%s)", cell,
                              ks_pg_live_column(b->rows, cell)->type));
    }
    if (!counts.count)
        return NULL;
    const char *head = ks_pg_sql(b->arena, "SELECT %s FROM", ks_join(b->arena, &counts, ", "));
    struct ks_pg_statement statement = around(b, head, b->write->column_count, "");
    return ks_copy(b->arena, &statement, sizeof statement);
}

struct ks_pg_dml ks_pg_dml(struct ks_arena *arena, const struct ks_pg_rows *rows)
{
    struct builder b = {
        .arena = arena,
        .rows = rows,
        .write = rows->write,
        .table = ks_pg_sql(arena, "%T", rows->live->schema, rows->live->name),
        .dml.method = ks_pg_method(rows->write, rows->live),
    };
    if (rows->guarded)
        add_guard(&b);
    if (rows->unchanged)
        add_partial_rows(&b);
    else
        add_full_rows(&b);
    b.dml.vet = vet(&b);
    return b.dml;
}
