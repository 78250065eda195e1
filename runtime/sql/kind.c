#include "runtime/sql/kind.h"

#include "runtime/catalogue/obstacle.h"
#include "runtime/sql/dialect.h"

static bool keys_are_planned_primary_key(const struct ks_write *write)
{
    const struct ks_table *table = write->table;
    for (int i = 0; i < table->column_count; i++) {
        int cell = ks_cell_named(write, table->columns[i].name);
        bool primary = table->columns[i].flags & KS_COLUMN_KEY;
        if (primary != (cell >= 0 && cell < write->key_count))
            return false;
    }
    return true;
}

const char *ks_sql_lacked_column(const struct ks_write *write, const struct ks_live_table *live)
{
    if (write->partial == KS_NARROWED)
        ks_each(column, &live->columns)
            if (ks_column_required(column) && ks_cell_named(write, column->name) < 0)
                return column->name;
    return NULL;
}

/* ON CONFLICT judges a row as a new one before it looks for a stored one, which would have the
 * columns that this one lacks. */
static bool passes_as_new(const struct ks_write *write, const struct ks_live_table *live)
{
    if (write->partial != KS_NARROWED)
        return !write->partial;
    return !ks_sql_lacked_column(write, live) && !ks_sql_traits(live)->checked &&
           !ks_sql_traits(live)->watched;
}

enum ks_sql_method ks_sql_method(const struct ks_sql_dialect *dialect, const struct ks_write *write,
                                 const struct ks_live_table *live)
{
    bool on_conflict =
        dialect->on_conflict && passes_as_new(write, live) &&
        (live ? ks_keys_are_unique(write, live) : keys_are_planned_primary_key(write));
    const enum ks_sql_method methods[] = {
        [KS_INSERT] = KS_SQL_INSERT,
        [KS_INSERT_IGNORE] =
            on_conflict || !write->key_count ? KS_SQL_INSERT_NEW : KS_SQL_INSERT_ABSENT,
        [KS_UPSERT] = on_conflict ? KS_SQL_UPSERT : KS_SQL_UPDATE_OR_INSERT,
        [KS_UPDATE] = KS_SQL_UPDATE,
        [KS_DELETE] = KS_SQL_DELETE,
        [KS_TRUNCATE] = KS_SQL_TRUNCATE,
    };
    return methods[write->op];
}

static bool is_left_to_sequence(const struct ks_sql_kind *kind, const struct ks_live_column *column)
{
    return ks_sql_column_traits(kind->live, column)->from_sequence &&
           ks_cell_named(kind->write, column->name) < 0;
}

bool ks_sql_draws_from_sequence(const struct ks_sql_kind *kind)
{
    ks_each(column, &kind->live->columns)
        if (is_left_to_sequence(kind, column) ||
            (ks_sql_column_traits(kind->live, column)->from_sequence &&
             ks_sql_cell_varies(kind->write, ks_cell_named(kind->write, column->name))))
            return ks_sql_inserts(kind);
    return false;
}

/* Can two rows with different keys clash in a unique constraint? Not in a surrogate key. */
static bool has_rival_constraint(const struct ks_sql_kind *kind)
{
    size_t keys = (size_t)kind->write->key_count;
    ks_each(constraint, &ks_sql_traits(kind->live)->constraints) {
        bool surrogate = false;
        ks_each(name, constraint)
            surrogate |= is_left_to_sequence(kind, ks_live_column(kind->live, *name));
        if (!surrogate && (!keys || ks_keys_among(kind->write, constraint) < keys))
            return kind->dialect->enforces_keys;
    }
    return false;
}

/* What the rules need to know of a kind's cells, taken together. */
struct survey {
    bool keys_are_opaque;     /* only the server can tell which are equal */
    bool keys_have_spellings; /* equal ones can differ in their bytes */
    bool sets_referenced;     /* a foreign key refers to a column that is no key of the write */
    bool sets_identity;       /* which no update can change, so the first row's value stays */
};

static struct survey survey_cells(const struct ks_sql_kind *kind)
{
    struct survey survey = {0};
    for (int cell = 0; cell < kind->write->column_count; cell++) {
        if (cell < kind->write->key_count) {
            survey.keys_are_opaque |= !kind->comparisons[cell].has_equality;
            survey.keys_have_spellings |= kind->comparisons[cell].put_canonical != NULL;
        } else {
            survey.sets_referenced |=
                ks_sql_column_traits(kind->live, kind->columns[cell])->referenced;
            survey.sets_identity |= kind->columns[cell]->identity;
        }
    }
    ks_each(column, &kind->live->columns) {
        const struct ks_sql_column_traits *traits = ks_sql_column_traits(kind->live, column);
        survey.sets_referenced |= traits->referenced && (column->generated || traits->stamped);
    }
    return survey;
}

/* Otherwise related.c keeps a row out of the step that provides its parent. */
void ks_sql_keep_order(struct ks_sql_kind *kind)
{
    kind->may_drop = false;
    kind->keeps_order = true;
    if (ks_sql_traits(kind->live)->own_parent && !kind->one_by_one && !kind->singly)
        kind->singly = "its foreign key to itself is checked only when a statement ends";
}

/* An INSERT takes its rows in order, and each sees those before it. UPDATE and DELETE take theirs
 * in the order of a join, and a subquery sees none of the statement's own. */
static const char *why_singly(const struct ks_sql_kind *kind, struct survey survey)
{
    const struct ks_sql_traits *table = ks_sql_traits(kind->live);
    enum ks_sql_method method = kind->method;
    bool updates = method == KS_SQL_UPDATE || method == KS_SQL_UPDATE_OR_INSERT;
    if (kind->guarded && table->row_triggers)
        return "a trigger may set a value that a later row must not replace";
    if (table->checked_late)
        return "a constraint is checked only when a statement ends";
    if (table->checks_read && method != KS_SQL_DELETE && method != KS_SQL_TRUNCATE)
        return "a CHECK calls a function that is not IMMUTABLE";
    /* It is checked when the statement ends, and is content if another row has the value
     * by then. */
    if (method == KS_SQL_UPSERT && survey.sets_referenced)
        return "a foreign key refers to a column that changes";
    if ((updates || method == KS_SQL_DELETE) && table->row_triggers)
        return "a trigger sees their order";
    if (updates && has_rival_constraint(kind))
        return "a second unique constraint sees their order";
    if (ks_sql_looks_up(method) && survey.keys_are_opaque)
        return "only the server can compare such keys";
    return NULL;
}

static void set_rules(struct ks_sql_kind *kind)
{
    const struct ks_write *write = kind->write;
    struct survey survey = survey_cells(kind);
    bool first_leaves_trace =
        ks_sql_draws_from_sequence(kind) ||
        (ks_sql_inserts(kind) && write->op == KS_UPSERT && survey.sets_identity);
    bool refusable =
        ks_sql_traits(kind->live)->checked || has_rival_constraint(kind) || kind->defies_validation;

    kind->keys_may_repeat =
        kind->one_by_one || (kind->method != KS_SQL_UPSERT && !ks_sql_looks_up(kind->method));
    kind->may_drop = !write->one_of_equals && !survey.keys_are_opaque && !first_leaves_trace &&
                     (kind->method == KS_SQL_DELETE || !refusable);
    kind->last_wins = write->op != KS_INSERT_IGNORE && write->newer_by < 0 &&
                      !survey.keys_have_spellings && !write->partial;
    kind->singly = kind->one_by_one ? NULL : why_singly(kind, survey);
    kind->is_barrier = ks_sql_may_be_parent(kind->live) &&
                       (ks_sql_removes(kind) || (ks_sql_updates(kind) && survey.sets_referenced));
    if (kind->is_barrier || ks_sql_traits(kind->live)->watched)
        ks_sql_keep_order(kind);
}

struct ks_sql_kind *ks_sql_kind(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                const struct ks_write *write, const struct ks_live_table *live,
                                const bool *unchanged, const bool *guarded)
{
    struct ks_sql_kind *kind = ks_new(arena, struct ks_sql_kind);
    *kind = (struct ks_sql_kind){
        .dialect = dialect,
        .write = write,
        .live = live,
        .unchanged = unchanged,
        .guarded = guarded,
        /* A row that leaves a value out cannot be inserted: nobody knows that value. */
        .method = unchanged ? KS_SQL_UPDATE : ks_sql_method(dialect, write, live),
        .columns = ks_new_array(arena, const struct ks_live_column *, write->column_count),
        .comparisons = ks_new_array(arena, struct ks_sql_comparison, write->column_count),
        .cells = ks_new_array(arena, struct ks_sql_cell, 2 * write->column_count),
    };
    for (int cell = 0; cell < write->column_count; cell++) {
        const struct ks_column *column = ks_cell_column(write, cell);
        kind->columns[cell] = ks_live_column(live, column->name);
        const struct ks_sql_column_traits *traits = ks_sql_column_traits(live, kind->columns[cell]);
        if (!traits->folds && !traits->stamped)
            kind->comparisons[cell] = dialect->comparison(column->wire);
    }
    dialect->prepare(arena, kind);
    kind->one_by_one &= write->partial != KS_PARTIAL; /* partial.c may reorder a step */
    set_rules(kind);
    return kind;
}

bool ks_sql_versions_compare(const struct ks_sql_kind *kind)
{
    int cell = kind->write->newer_by;
    return cell >= 0 && kind->comparisons[cell].is_greater && !kind->columns[cell]->identity;
}

bool ks_sql_is_newer(const struct ks_sql_kind *kind, struct ks_sql_cell a, struct ks_sql_cell b)
{
    if (a.size < 0 || b.size < 0)
        return a.size >= 0;
    return kind->comparisons[kind->write->newer_by].is_greater(a, b);
}

const int *ks_sql_comparable_cells(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                   const struct ks_strings *columns)
{
    int *cells = ks_new_array(arena, int, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        int cell = cells[i] = ks_cell_named(kind->write, columns->items[i]);
        if (cell < 0 || !kind->comparisons[cell].has_equality ||
            ks_sql_cell_varies(kind->write, cell) || (kind->unchanged && kind->unchanged[cell]))
            return NULL;
    }
    return cells;
}

bool ks_sql_cells_compare(const struct ks_sql_kind *a, int a_cell, const struct ks_sql_kind *b,
                          int b_cell)
{
    struct ks_sql_comparison first = a->comparisons[a_cell], second = b->comparisons[b_cell];
    return ks_cell_column(a->write, a_cell)->wire == ks_cell_column(b->write, b_cell)->wire ||
           (first.integer && second.integer) || (first.is_text && second.is_text);
}

bool ks_sql_hash_cells(struct ks_buffer *text, uint64_t salt, const struct ks_sql_kind *kind,
                       const struct ks_sql_cell *row, const int *cells, size_t count,
                       uint64_t *hash)
{
    ks_buffer_truncate(text, 0);
    ks_put(text, &salt, sizeof salt);
    for (size_t i = 0; i < count; i++) {
        struct ks_sql_cell cell = row[cells[i]];
        const struct ks_sql_comparison *comparison = &kind->comparisons[cells[i]];
        if (cell.size < 0)
            return false;
        if (comparison->integer)
            ks_put(text, &(int64_t){comparison->integer(cell)}, sizeof(int64_t));
        else if (comparison->put_canonical && cell.size)
            comparison->put_canonical(text, cell);
        else
            ks_put(text, cell.bytes, (size_t)cell.size);
        ks_put(text, &(uint32_t){(uint32_t)ks_buffer_size(text)}, sizeof(uint32_t));
    }
    *hash = ks_hash(text->start, ks_buffer_size(text));
    return true;
}

const char *ks_sql_missing_row(struct ks_arena *arena, const struct ks_sql_kind *kind)
{
    if (kind->write->one_of_equals)
        return ks_format(
            arena,
            "table \"%s\" has no row that equals the event's old row, so it differs from "
            "its source, or the events came twice or out of order: give the source "
            "table a key, or its topic one partition, and copy it again",
            kind->live->name);
    const char *lacked = ks_sql_lacked_column(kind->write, kind->live);
    if (lacked)
        return ks_format(
            arena, "column \"%s\": the record lacks it, and a new row of table \"%s\" needs it",
            lacked, kind->live->name);
    const bool *left_out = kind->unchanged ? kind->unchanged : kind->guarded;
    int cell = 0;
    while (!left_out[cell])
        cell++;
    return ks_format(arena,
                     "column \"%s\": the source left its value out as unchanged, but table \"%s\" "
                     "has no row with this key to keep it from: take a snapshot, or give the "
                     "source table REPLICA IDENTITY FULL",
                     kind->columns[cell]->name, kind->live->name);
}

const char *ks_sql_guard_refusal(struct ks_arena *arena, const struct ks_sql_kind *kind, int cell)
{
    return ks_format(
        arena,
        "column \"%s\": the source sends NULL for a large value that is unchanged, and "
        "this NULL would replace a value in table \"%s\": give the source table "
        "REPLICA IDENTITY FULL",
        kind->columns[cell]->name, kind->live->name);
}
