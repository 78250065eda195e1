/* Where a spec replaces a parent's children, nearly every record deletes, and so could take a
 * parent away. related.c would let no row pass such a delete. But these tables mostly share a
 * *root*: the columns, such as an order's id, that every key, unique constraint and foreign key
 * between them includes. The rows that agree in it are a *family*. Two families can neither clash,
 * nor need or cascade to each other's rows, so only each family has to keep its order.
 *
 * A round deletes from the children up, and then writes from the parents down, as a record does.
 * So a batch takes one round, or as many as one family has records in it. */
#include "runtime/base/number_map.h"
#include "runtime/sql/session.h"

#define ROUND (UINT64_C(1) << 32)

struct table {
    const struct ks_live_table *live;
    struct ks_strings root; /* empty while it is in no family */
    struct table *seed;     /* the one whose root has spread to it */
    uint32_t depth;
    int cascades; /* from it, to tables of the batch */

    const struct ks_sql_kind *model; /* of a seed: whose root's types all others must agree with */
};

struct survey {
    struct ks_sql_schedule *schedule;
    KS_LIST(struct table) tables;
    bool refers_outside; /* a family's row may need one of a table that the batch does not write */
};

static struct table *table_with(const struct survey *s, const char *id)
{
    ks_each(table, &s->tables)
        if (strcmp(table->live->id, id) == 0)
            return table;
    return NULL;
}

static int position_in(const struct ks_strings *names, const char *wanted)
{
    ks_each(name, names)
        if (strcmp(*name, wanted) == 0)
            return (int)(name - names->items);
    return -1;
}

static bool includes(const struct ks_strings *all, const struct ks_strings *some)
{
    ks_each(name, some)
        if (position_in(all, *name) < 0)
            return false;
    return true;
}

static bool spread(struct survey *s, struct table *table);

/* Takes the root across a foreign key, whose columns are `here` and `there`. */
static bool cross(struct survey *s, const struct table *from, const struct ks_strings *here,
                  struct table *to, const struct ks_strings *there)
{
    if (from == to || !includes(here, &from->root))
        return false;
    struct ks_strings root = {0};
    ks_each(name, &from->root)
        ks_push(s->schedule->arena, &root, there->items[position_in(here, *name)]);
    if (!to->seed) {
        to->root = root;
        to->seed = from->seed;
        return spread(s, to);
    }
    for (size_t i = 0; i < root.count; i++)
        if (strcmp(root.items[i], to->root.items[i]) != 0)
            return false;
    return true;
}

static bool spread(struct survey *s, struct table *table)
{
    ks_each(child, &s->tables) {
        ks_each(key, &child->live->foreign_keys) {
            struct table *parent = table_with(s, key->parent_id);
            s->refers_outside |= child == table && !parent;
            if (child == table && parent &&
                !cross(s, child, &key->columns, parent, &key->parent_columns))
                return false;
            if (parent != table)
                continue;
            parent->cascades += key->acts_on_delete;
            if (!cross(s, parent, &key->parent_columns, child, &key->columns))
                return false;
        }
    }
    return true;
}

static bool find_roots(struct survey *s)
{
    ks_each(item, &s->schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        struct table *table = table_with(s, kind->live->id);
        if (!kind->write->clears || table->seed)
            continue;
        table->seed = table;
        for (int cell = 0; cell < kind->write->key_count; cell++)
            ks_push(s->schedule->arena, &table->root, kind->columns[cell]->name);
        if (!spread(s, table))
            return false;
    }
    return true;
}

/* Any order is right, so a cycle may end anywhere. */
static void find_depths(struct survey *s)
{
    for (size_t pass = 1; pass < s->tables.count; pass++) {
        ks_each(child, &s->tables) {
            ks_each(key, &child->live->foreign_keys) {
                const struct table *parent = table_with(s, key->parent_id);
                if (parent && parent->depth >= child->depth && parent->depth + 1 < s->tables.count)
                    child->depth = parent->depth + 1;
            }
        }
    }
}

/* A sequence gives each row a value of its own. */
static bool is_surrogate(const struct ks_sql_kind *kind, const struct ks_strings *constraint)
{
    ks_each(name, constraint) {
        const struct ks_live_column *column = ks_live_column(kind->live, *name);
        if (column && ks_sql_column_traits(kind->live, column)->from_sequence &&
            ks_cell_named(kind->write, *name) < 0)
            return true;
    }
    return false;
}

/* Items with ids of their own can move to another family. If one upsert writes the whole of each,
 * and nothing refers to them, nobody can tell whether the old parent's delete had come first. Then
 * only the rows of one id have to keep their order. Returns that upsert, or NULL. */
static const struct ks_sql_kind *mover_of(const struct survey *s, const struct ks_live_table *live)
{
    const struct ks_sql_kind *mover = NULL;
    bool is_cleared = false;
    ks_each(item, &s->schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        is_cleared |= kind->live == live && kind->write->clears;
        if (kind->live != live || kind->write->clears)
            continue;
        if (mover || kind->method != KS_SQL_UPSERT || kind->keys_may_repeat || kind->guarded ||
            kind->write->newer_by >= 0 || (size_t)kind->write->column_count < live->columns.count)
            return NULL;
        mover = kind;
    }
    return is_cleared && !ks_sql_may_be_parent(live) ? mover : NULL;
}

/* A cascade into a table outside the batch could take a row there which another family needs. None
 * may start from children that are replaced, so that need not be known of those. */
static bool leaves_family(const struct survey *s, const struct table *table,
                          const struct ks_sql_kind *kind)
{
    const struct ks_sql_traits *traits = ks_sql_traits(kind->live);
    bool is_confined = kind->method == KS_SQL_DELETE && traits->cascades <= table->cascades &&
                       (!traits->may_be_referenced || kind->write->clears);
    return kind->is_barrier && s->refers_outside && !is_confined;
}

static bool keeps_to_root(const struct survey *s, const struct table *table,
                          const struct ks_sql_kind *kind)
{
    const struct ks_sql_traits *traits = ks_sql_traits(kind->live);
    if (traits->watched || traits->checks_read || kind->method == KS_SQL_TRUNCATE ||
        kind->write->one_of_equals)
        return false;
    const struct ks_sql_kind *mover = mover_of(s, kind->live);
    ks_each(constraint, &traits->constraints) {
        bool is_by_id =
            mover && ks_keys_among(mover->write, constraint) == (size_t)mover->write->key_count;
        if (!is_by_id && !includes(constraint, &table->root) && !is_surrogate(kind, constraint))
            return false;
        if (mover && !is_by_id && ks_keys_among(mover->write, &table->root) < table->root.count)
            return false; /* a row that moves frees a value of its old family */
    }
    return true;
}

static bool shows_root(const struct survey *s, struct table *table, struct ks_sql_kind *kind)
{
    size_t count = table->root.count;
    kind->root_cells = ks_sql_comparable_cells(s->schedule->arena, kind, &table->root);
    kind->root_count = count;
    if (!kind->root_cells || (kind->method != KS_SQL_INSERT && kind != mover_of(s, kind->live) &&
                              ks_keys_among(kind->write, &table->root) < count))
        return false;
    if (!table->seed->model)
        table->seed->model = kind;
    const struct ks_sql_kind *model = table->seed->model;
    for (size_t i = 0; i < count; i++)
        if (!ks_sql_cells_compare(kind, kind->root_cells[i], model, model->root_cells[i]))
            return false;
    for (int cell = 0; cell < kind->write->key_count && !kind->keys_may_repeat; cell++)
        if (!kind->comparisons[cell].has_equality)
            return false;
    return true;
}

/* Without foreign keys or a sequence, conflict groups do as well, and drop rows too. */
static bool are_families(struct survey *s)
{
    bool is_worthwhile = false;
    ks_each(item, &s->schedule->kinds) {
        struct ks_sql_kind *kind = *item;
        struct table *table = table_with(s, kind->live->id);
        bool fits = table->seed ? keeps_to_root(s, table, kind) && shows_root(s, table, kind)
                                : !kind->is_related && !ks_sql_traits(kind->live)->watched;
        if (!fits)
            return false;
        is_worthwhile |= table->seed && (kind->is_related || ks_sql_draws_from_sequence(kind));
    }
    return is_worthwhile;
}

void ks_sql_find_families(struct ks_sql_schedule *schedule)
{
    struct survey s = {.schedule = schedule};
    bool clears = false;
    ks_each(kind, &schedule->kinds)
        clears |= (*kind)->write->clears;
    ks_each(live, &schedule->tables) {
        if (!clears || !(*live)->id)
            return;
        ks_push(schedule->arena, &s.tables, {.live = *live});
    }
    schedule->has_families = find_roots(&s) && are_families(&s);
    if (!schedule->has_families)
        return;

    find_depths(&s);
    uint32_t kinds = (uint32_t)schedule->kinds.count, middle = (uint32_t)s.tables.count;
    ks_each(item, &schedule->kinds) {
        struct ks_sql_kind *kind = *item;
        const struct table *table = table_with(&s, kind->live->id);
        if (!table->seed)
            continue;
        uint32_t place = ks_sql_removes(kind) ? middle - table->depth : middle + 1 + table->depth;
        kind->order = place * kinds + (uint32_t)kind->number;
        kind->leaves_family = leaves_family(&s, table, kind);
        kind->is_related = true;
        kind->grouped = false;
    }
}

/* A step is known by the rank of its rows, as in related.c. The maps go by hashes: two families or
 * keys that share one only cost a round. */
struct pass {
    struct ks_number_map families, keys; /* the last step of each */
    uint64_t drawn;                      /* that of the last row which drew from a sequence */
    struct ks_buffer text;
};

static uint64_t step_from(uint64_t step, const struct ks_sql_kind *kind)
{
    uint64_t same_round = step / ROUND * ROUND + kind->order;
    return same_round >= step ? same_round : same_round + ROUND;
}

/* Rows with a NULL there all count as equal. */
static uint64_t *last_step(struct pass *pass, struct ks_number_map *map, uint64_t salt,
                           const struct ks_sql_kind *kind, const int *cells, size_t count)
{
    uint64_t hash = 0;
    ks_sql_hash_cells(&pass->text, salt, kind, kind->cells, cells, count, &hash);
    return ks_number_map_at(map, hash);
}

static uint64_t place_row(struct pass *pass, const struct ks_sql_row *row, uint64_t step,
                          bool draws)
{
    const struct ks_sql_kind *kind = row->kind;
    size_t key_count = (size_t)kind->write->key_count;
    kind->dialect->split(row->bytes, kind->write->column_count, kind->cells);
    uint64_t *family =
        last_step(pass, &pass->families, 0, kind, kind->root_cells, kind->root_count);
    step = *family > step ? *family : step;
    step = step_from(draws && pass->drawn > step ? pass->drawn : step, kind);
    if (!kind->keys_may_repeat) {
        int cells[key_count];
        for (size_t cell = 0; cell < key_count; cell++)
            cells[cell] = (int)cell;
        uint64_t *key =
            last_step(pass, &pass->keys, (uint64_t)kind->number, kind, cells, key_count);
        *key = step = *key >= step ? step_from(*key + 1, kind) : step;
    }
    if (draws)
        pass->drawn = step;
    return *family = step;
}

void ks_sql_place_families(struct ks_sql_schedule *schedule, struct ks_ranked *entries,
                           size_t count, int first_round)
{
    struct pass pass = {.families.value_size = sizeof(uint64_t),
                        .keys.value_size = sizeof(uint64_t)};
    bool *draws = ks_new_array(schedule->arena, bool, schedule->kinds.count);
    ks_each(kind, &schedule->kinds)
        draws[(*kind)->number] = ks_sql_draws_from_sequence(*kind);
    uint64_t earliest = (uint64_t)first_round * ROUND, last = earliest;
    for (struct ks_ranked *entry = entries; entry < entries + count; entry++) {
        const struct ks_sql_row *row = &schedule->rows[entry->index];
        const struct ks_sql_kind *kind = row->kind;
        entry->rank =
            place_row(&pass, row, kind->leaves_family ? last + 1 : earliest, draws[kind->number]);
        last = entry->rank > last ? entry->rank : last;
        if (kind->leaves_family) /* no row passes it */
            earliest = last + 1;
    }
    ks_number_map_free(&pass.families);
    ks_number_map_free(&pass.keys);
    ks_buffer_free(&pass.text);
}
