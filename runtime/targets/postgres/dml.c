/* A statement is spelled twice, around one row and around arrays of them. See spelling.h.
 *
 * No upsert deletes. Without a constraint for ON CONFLICT it updates, and inserts what that did
 * not match. Such a table often has no index on its keys either, so both are one statement, which
 * scans it once. An update finds its unmatched rows in the same way. */
#include "runtime/targets/postgres/dml.h"

#include "runtime/catalogue/obstacle.h"
#include "runtime/targets/postgres/spelling.h"

typedef const char *speller(const struct builder *b, struct incoming u);

/* It takes the rows' first `cell_count` cells. */
static struct ks_pg_statement spelled(const struct builder *b, speller *spell, int cell_count)
{
    struct ks_pg_statement statement = {.has_mask = b->kind->takes_any_cells &&
                                                    cell_count > b->write->key_count};
    for (int cell = 0; cell < cell_count; cell++)
        if (has_value(b, cell))
            ks_push(b->arena, &statement.cells, cell);
    bool numbered = ks_sql_looks_up(b->kind->method) || b->write->one_of_equals;
    statement.one = spell(b, incoming(b, &statement, false, numbered));
    struct builder many = *b;
    many.of_arrays = &statement;
    statement.many = spell(&many, incoming(b, &statement, true, numbered));
    return statement;
}

static struct ks_pg_statement *add(struct builder *b, speller *spell, int cell_count)
{
    return ks_push(b->arena, &b->dml.statements, spelled(b, spell, cell_count));
}

static const char *column_list(const struct builder *b, int cell_count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < cell_count; cell++)
        ks_push(b->arena, &names, quoted_name(b, cell));
    return ks_format(b->arena, "(%s)", ks_join(b->arena, &names, ", "));
}

static const char *is_absent(const struct builder *b, const char *locking)
{
    const char *condition = b->kind->condition;
    return ks_format(b->arena, "NOT EXISTS (SELECT FROM %s AS s WHERE %s%s%s%s)", b->table,
                     same_key(b, "s"), condition ? " AND " : "", condition ? condition : "",
                     locking);
}

/* The cell's value; but `otherwise` for a partial row that lacks it, unless that is NULL. */
static const char *value_or(const struct builder *b, int cell, const char *otherwise)
{
    if (!otherwise || !b->kind->takes_any_cells || !ks_sql_cell_varies(b->write, cell))
        return ks_format(b->arena, "u.c%d", cell);
    return ks_format(b->arena, "CASE get_bit(u.mask, %d) WHEN 0 THEN u.c%d ELSE (%s)::%s END", cell,
                     cell, otherwise, ks_pg_column(b->kind, cell)->bare);
}

/* DEFAULT cannot be chosen row by row, so each column's own expression stands in for it. An
 * identity, a domain and the table beneath a view have defaults that are not at hand like that. */
static bool takes_any_cells(const struct ks_sql_kind *kind)
{
    if (kind->write->partial != KS_PARTIAL || ks_pg_table(kind->live)->is_view)
        return false;
    for (int cell = kind->write->key_count; cell < kind->write->column_count; cell++)
        if (ks_sql_inserts(kind) && kind->columns[cell]->has_default &&
            !ks_pg_column(kind, cell)->fallback)
            return false;
    return true;
}

/* Empty when there is nothing to set. No UPDATE can set a column that is always an identity. */
static const char *assignments(const struct builder *b, bool from_excluded)
{
    struct ks_strings list = {0};
    for (int cell = b->write->key_count; cell < b->write->column_count; cell++) {
        if (!has_value(b, cell) || b->kind->columns[cell]->identity)
            continue;
        const char *name = quoted_name(b, cell);
        ks_push(b->arena, &list,
                from_excluded ? ks_format(b->arena, "%s = excluded.%s", name, name)
                              : ks_format(b->arena, "%s = %s", name,
                                          value_or(b, cell, stored(b, "t", cell))));
    }
    return ks_join(b->arena, &list, ", ");
}

static bool sets_anything(const struct builder *b)
{
    return *assignments(b, false);
}

static const char *insert(const struct builder *b, struct incoming u)
{
    struct ks_strings cells = {0};
    for (int cell = 0; cell < b->write->column_count; cell++)
        ks_push(b->arena, &cells, value_or(b, cell, ks_pg_column(b->kind, cell)->fallback));
    return ks_format(b->arena, "INSERT INTO %s AS t %s OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
                     b->table, column_list(b, b->write->column_count),
                     ks_join(b->arena, &cells, ", "), u.from);
}

static const char *insert_on_conflict(const struct builder *b, struct incoming u)
{
    int keys = b->write->key_count;
    const char *sql =
        ks_format(b->arena, "%s ON CONFLICT %s DO", insert(b, u), keys ? column_list(b, keys) : "");
    if (b->write->op != KS_UPSERT || !sets_anything(b))
        return ks_format(b->arena, "%s NOTHING", sql);
    sql = ks_format(b->arena, "%s UPDATE SET %s", sql, assignments(b, true));
    if (!has_version(b))
        return sql;
    return ks_format(b->arena, "%s WHERE %s", sql,
                     not_newer(b, stored(b, "excluded", b->write->newer_by)));
}

static const char *update(const struct builder *b, struct incoming u)
{
    return ks_format(b->arena, "UPDATE %s AS t SET %s FROM %s WHERE %s", b->table,
                     assignments(b, false), u.from, is_replaced(b));
}

/* What becomes of rows whose keys are not stored: an update lists them, and others insert them.
 * A join may shuffle them, which a sequence would record. */
static const char *unmatched_where(const struct builder *b, struct incoming u, const char *where)
{
    if (b->write->op == KS_UPDATE)
        return ks_format(b->arena, "SELECT u.n FROM %s WHERE %s", u.from, where);
    return ks_format(b->arena, "%s WHERE %s%s", insert(b, u), where,
                     ks_sql_draws_from_sequence(b->kind) ? " ORDER BY u.n" : "");
}

static const char *unmatched(const struct builder *b, struct incoming u)
{
    return unmatched_where(b, u, is_absent(b, ""));
}

/* If every row has matched, a count saves going through them again. The planner cannot guess how
 * many will: NOT IN over DISTINCT is a hash table anyway, where NOT EXISTS could be a
 * nested loop. */
static const char *update_then_unmatched(const struct builder *b, struct incoming u)
{
    const char *where = ks_format(
        b->arena,
        "(SELECT count(%s) FROM updated) < %s AND u.n NOT IN (SELECT DISTINCT n FROM updated)",
        ks_keys_are_unique(b->write, b->kind->live) ? "*" : "DISTINCT n", u.count);
    if (has_version(b)) /* a newer row is not updated, but it is there */
        where = ks_format(b->arena, "%s AND %s", where, is_absent(b, ""));
    return ks_format(b->arena, "WITH updated AS (%s RETURNING u.n) %s", update(b, u),
                     unmatched_where(b, u, where));
}

/* Locking applies the policies for UPDATE, so a row that they hide counts as missing. */
static const char *missing(const struct builder *b, struct incoming u)
{
    const char *locking = ks_pg_table(b->kind->live)->rewritten ? " FOR NO KEY UPDATE" : "";
    return ks_format(b->arena, "SELECT FROM %s WHERE %s LIMIT 1", u.from, is_absent(b, locking));
}

/* Unlike IS NOT NULL, num_nonnulls does not look inside a composite value. */
static const char *overwritten(const struct builder *b, struct incoming u)
{
    struct ks_strings cases = {0};
    for (int cell = 0; cell < b->write->column_count; cell++)
        if (b->kind->guarded[cell])
            ks_push(b->arena, &cases,
                    ks_format(b->arena, "WHEN num_nonnulls(t.%s) = 1 THEN %d", quoted_name(b, cell),
                              cell));
    const char *found = ks_format(b->arena, "CASE %s END", ks_join(b->arena, &cases, " "));
    return ks_format(b->arena, "SELECT %s FROM %s AS t, %s WHERE %s AND %s IS NOT NULL", found,
                     b->table, u.from, is_replaced(b), found);
}

static const char *deletion(const struct builder *b, struct incoming u)
{
    if (b->write->one_of_equals)
        return ks_pg_delete_equals(b->arena, b->kind, u.from);
    return ks_format(b->arena, "DELETE FROM %s AS t USING %s WHERE %s", b->table, u.from,
                     is_replaced(b));
}

/* A WITH cannot hold an UPDATE that rules rewrite, and a trigger may skip a row that is there. */
static bool update_tells_matches(const struct builder *b)
{
    return sets_anything(b) && !ks_sql_traits(b->kind->live)->watched;
}

static void add_update(struct builder *b)
{
    if (sets_anything(b))
        add(b, update, b->write->column_count);
}

static void add_counted_update(struct builder *b)
{
    if (update_tells_matches(b)) {
        add(b, update_then_unmatched, b->write->column_count)->finds = KS_PG_UNMATCHED;
    } else {
        add(b, unmatched, b->write->key_count)->finds = KS_PG_UNMATCHED;
        add_update(b);
    }
}

static void add_update_or_insert(struct builder *b)
{
    if (update_tells_matches(b)) {
        add(b, update_then_unmatched, b->write->column_count);
    } else {
        add_update(b);
        add(b, unmatched, b->write->column_count);
    }
}

/* A partial row cannot be inserted: nobody knows the values that it leaves out. */
static void add_partial_upsert(struct builder *b)
{
    add(b, missing, b->write->key_count)->finds = KS_PG_MISSING;
    add_update(b);
}

/* TRUNCATE refuses any table that a foreign key refers to, even from an empty one; and views. */
static void add_truncate(struct builder *b)
{
    bool deletes = b->write->by_delete || ks_sql_traits(b->kind->live)->referenced ||
                   ks_pg_table(b->kind->live)->is_view;
    const char *sql = ks_format(b->arena, deletes ? "DELETE FROM %s" : "TRUNCATE %s", b->table);
    ks_push(b->arena, &b->dml.statements, {.one = sql, .many = sql});
}

static bool can_copy(const struct ks_write *write, const struct ks_live_table *live)
{
    for (int cell = 0; cell < write->column_count; cell++)
        if (ks_cell_column(write, cell)->wire & KS_PG_BY_TEXT)
            return false;
    return !live || !live->detail || !ks_pg_table(live)->rewritten;
}

static void add_writes(struct builder *b)
{
    int all = b->write->column_count;
    switch (b->kind->method) {
    case KS_SQL_INSERT:
        if (can_copy(b->write, b->kind->live))
            b->dml.copy = ks_format(b->arena, "COPY %s %s FROM STDIN (FORMAT binary)", b->table,
                                    column_list(b, all));
        add(b, insert, all);
        break;
    case KS_SQL_INSERT_NEW:
    case KS_SQL_UPSERT:
        add(b, insert_on_conflict, all);
        break;
    case KS_SQL_INSERT_ABSENT:
        add(b, unmatched, all);
        break;
    case KS_SQL_UPDATE_OR_INSERT:
        add_update_or_insert(b);
        break;
    case KS_SQL_UPDATE:
        if (b->write->op == KS_UPSERT)
            add_partial_upsert(b);
        else if (ks_counts_misses(b->write))
            add_counted_update(b);
        else
            add_update(b);
        break;
    case KS_SQL_DELETE:
        add(b, deletion, all)->finds = b->write->one_of_equals ? KS_PG_MISSING : KS_PG_NOTHING;
        break;
    case KS_SQL_TRUNCATE:
        add_truncate(b);
        break;
    }
}

/* A select list that casts each value which its type may refuse; empty if none may. */
static const char *fallible_casts(const struct builder *b)
{
    struct ks_strings counts = {0};
    for (int cell = 0; cell < b->write->column_count; cell++) {
        int wire = ks_cell_column(b->write, cell)->wire, element = wire & KS_PG_ELEMENT;
        bool fallible = ks_pg_column(b->kind, cell)->domain || wire & KS_PG_BY_TEXT ||
                        element == KS_PG_ENUM || element == KS_PG_JSON || element == KS_PG_JSONB;
        if (fallible && has_value(b, cell))
            ks_push(b->arena, &counts,
                    ks_format(b->arena, "count(u.c%d::%s)", cell, b->kind->columns[cell]->type));
    }
    return ks_join(b->arena, &counts, ", ");
}

static const char *validation(const struct builder *b, struct incoming u)
{
    return ks_format(b->arena, "SELECT %s FROM %s", fallible_casts(b), u.from);
}

void ks_pg_prepare(struct ks_arena *arena, struct ks_sql_kind *kind)
{
    const struct ks_write *write = kind->write;
    struct builder b = builder_for(arena, kind);
    kind->takes_any_cells = takes_any_cells(kind);
    int compared = write->newer_by < write->key_count ? write->key_count : write->newer_by + 1;
    if (kind->guarded)
        add(&b, overwritten, compared)->finds = KS_PG_OVERWRITTEN;
    if (kind->guarded && write->may_miss && kind->method != KS_SQL_UPDATE)
        add(&b, missing, write->key_count)->finds = KS_PG_MISSING;
    add_writes(&b);

    kind->needs_validation = *fallible_casts(&b);
    if (kind->needs_validation) {
        struct ks_pg_statement statement = spelled(&b, validation, write->column_count);
        b.dml.validation = ks_copy(arena, &statement, sizeof statement);
    }
    /* A cast from text may cut a value where storing it would be refused. */
    for (int cell = 0; cell < write->column_count; cell++)
        kind->defies_validation |=
            ks_cell_column(write, cell)->wire & KS_PG_BY_TEXT && ks_pg_column(kind, cell)->modified;
    kind->statements = ks_copy(arena, &b.dml, sizeof b.dml);
}

const char *ks_pg_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                          const struct ks_write *write, const struct ks_live_table *live)
{
    static const char *const formats[] = {
        [KS_SQL_INSERT] = "INSERT from arrays",
        [KS_SQL_INSERT_NEW] = "INSERT from arrays, ON CONFLICT%s DO NOTHING",
        [KS_SQL_INSERT_ABSENT] = "INSERT from arrays where no row has the same%s",
        [KS_SQL_UPSERT] = "INSERT from arrays, ON CONFLICT%s DO UPDATE",
        [KS_SQL_UPDATE_OR_INSERT] =
            "UPDATE from arrays, by%s, and INSERT of what it does not match",
        [KS_SQL_UPDATE] = "UPDATE from arrays, by%s",
        [KS_SQL_DELETE] = "DELETE from arrays, by%s",
        [KS_SQL_TRUNCATE] = "TRUNCATE",
    };
    const struct builder b = {arena, .write = write};
    const char *keys =
        write->key_count ? ks_format(arena, " %s", column_list(&b, write->key_count)) : "";
    const char *line = write->op == KS_INSERT && can_copy(write, live)
                           ? "binary COPY"
                           : ks_format(arena, formats[ks_sql_method(dialect, write, live)], keys);
    if (write->by_delete)
        line = "DELETE of all rows, for a truncate";
    if (write->one_of_equals)
        line = "DELETE of one row that equals the old one, as the table has no key";
    if (write->newer_by >= 0)
        line = ks_format(arena, "%s, unless the stored %s is greater", line,
                         quoted_name(&b, write->newer_by));

    /* The rules are known only for a table that was read from the database, and needs
     * no evolving. */
    bool is_known = live && live->detail;
    for (int cell = 0; cell < write->column_count && is_known; cell++)
        is_known = ks_live_column(live, ks_cell_column(write, cell)->name);
    const char *singly =
        is_known ? ks_sql_kind(arena, dialect, write, live, NULL, NULL)->singly : NULL;
    return singly ? ks_format(arena, "%s; but a row at a time, since %s", line, singly) : line;
}
