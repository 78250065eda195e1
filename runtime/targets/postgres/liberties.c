#include "runtime/targets/postgres/liberties.h"

#include "runtime/targets/postgres/types.h"

bool ks_pg_comparable(const struct ks_pg_rows *rows, int cell)
{
    int wire = ks_pg_column(rows->write, cell)->wire;
    return !(wire & (KS_PG_ARRAY | KS_PG_BY_TEXT)) && wire != KS_PG_JSON && wire != KS_PG_JSONB &&
           !ks_pg_cell_traits(rows, cell)->folds;
}

static bool keys_comparable(const struct ks_pg_rows *rows)
{
    for (int cell = 0; cell < rows->write->key_count; cell++)
        if (!ks_pg_comparable(rows, cell))
            return false;
    return true;
}

static bool left_to_sequence(const struct ks_pg_rows *rows, const struct ks_live_column *column)
{
    return ks_pg_column_traits(rows->live, column)->counts &&
           ks_pg_cell_of(rows->write, column->name) < 0;
}

static bool draws_from_sequence(const struct ks_pg_rows *rows)
{
    ks_each(column, &rows->live->columns)
        if (left_to_sequence(rows, column))
            return true;
    return false;
}

/* No update can change it, so it keeps the value of the row that was inserted. */
static bool fills_identity(const struct ks_pg_rows *rows)
{
    for (int cell = rows->write->key_count; cell < rows->write->column_count; cell++)
        if (ks_pg_live_column(rows, cell)->identity)
            return true;
    return false;
}

/* Can two rows with different keys clash in this constraint? Not in a surrogate key. */
static bool is_rival(const struct ks_pg_rows *rows, const struct ks_strings *constraint)
{
    ks_each(name, constraint)
        if (left_to_sequence(rows, ks_live_column(rows->live, *name)))
            return false;
    int keys = rows->write->key_count;
    return !keys || ks_pg_keys_among(rows->write, constraint) < keys;
}

static bool has_rival_constraint(const struct ks_pg_rows *rows)
{
    ks_each(constraint, &ks_pg_traits(rows->live)->constraints)
        if (is_rival(rows, constraint))
            return true;
    return false;
}

/* A foreign key is checked when the statement ends, and is content if another row has the value
 * by then. */
static bool sets_referenced_column(const struct ks_pg_rows *rows)
{
    for (int cell = rows->write->key_count; cell < rows->write->column_count; cell++)
        if (ks_pg_cell_traits(rows, cell)->referenced)
            return true;
    return false;
}

/* The cast that vets such a value may cut it where storing it would be refused. */
static bool has_unvettable_column(const struct ks_pg_rows *rows)
{
    for (int cell = 0; cell < rows->write->column_count; cell++)
        if (ks_pg_column(rows->write, cell)->wire & KS_PG_BY_TEXT &&
            ks_pg_cell_traits(rows, cell)->modified)
            return true;
    return false;
}

/* INSERT takes its rows in order, and each sees those before it. UPDATE and DELETE take theirs in
 * the order of a join, and a subquery sees none of the statement's own. */
static const char *why_singly(const struct ks_pg_rows *rows, enum ks_pg_method method)
{
    const struct ks_pg_traits *table = ks_pg_traits(rows->live);
    bool joins = method == KS_PG_UPDATE || method == KS_PG_UPDATE_OR_INSERT;
    if (rows->guarded && table->row_triggers)
        return "a trigger may set a value that a later row must not replace";
    if (table->checked_late)
        return "a constraint is checked only when a statement ends";
    if (table->peeks && method != KS_PG_DELETE && method != KS_PG_TRUNCATE)
        return "a CHECK calls a function that is not IMMUTABLE";
    if (method == KS_PG_UPSERT && sets_referenced_column(rows))
        return "a foreign key refers to a column that changes";
    if ((joins || method == KS_PG_DELETE) && table->row_triggers)
        return "a trigger sees their order";
    if (joins && has_rival_constraint(rows))
        return "a second unique constraint sees their order";
    if (ks_pg_looks_up(method) && !keys_comparable(rows))
        return "only the server can compare such keys";
    return NULL;
}

struct ks_pg_liberties ks_pg_liberties(const struct ks_pg_rows *rows, enum ks_pg_method method)
{
    bool inserts = method != KS_PG_UPDATE && method != KS_PG_DELETE && method != KS_PG_TRUNCATE;
    bool counts = inserts && draws_from_sequence(rows);
    bool first_counts = counts || (inserts && rows->write->op == KS_UPSERT && fills_identity(rows));
    bool refusable = ks_pg_traits(rows->live)->checked || has_rival_constraint(rows) ||
                     has_unvettable_column(rows);
    return (struct ks_pg_liberties){
        .counts = counts,
        .repeats = method != KS_PG_UPSERT && !ks_pg_looks_up(method),
        .reducible =
            keys_comparable(rows) && !first_counts && (method == KS_PG_DELETE || !refusable),
        .singly = why_singly(rows, method),
    };
}
