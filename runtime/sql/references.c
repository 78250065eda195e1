/* Matches the foreign keys of a batch's tables to its kinds of row. A row *needs* the parent that
 * it names, and one that may be inserted *provides* a parent to others. Both ends name that parent
 * by the same bytes, or else the end's rows count as naming any parent at all. */
#include "runtime/sql/schedule.h"

/* Does a row of the kind put anything but NULL in the column, or change it? */
static bool may_fill(const struct ks_sql_kind *kind, const char *name)
{
    const struct ks_live_column *column = ks_live_column(kind->live, name);
    int cell = ks_cell_named(kind->write, name);
    if (cell >= 0 && !(kind->unchanged && kind->unchanged[cell]))
        return true;
    return !column || column->generated || ks_sql_column_traits(kind->live, column)->stamped ||
           (column->has_default && ks_sql_inserts(kind));
}

/* The first end that shows its values sets their types for the others. */
static struct ks_sql_reference end_of(struct ks_arena *arena, struct ks_sql_parent_key *key,
                                      const struct ks_sql_kind *kind,
                                      const struct ks_strings *columns)
{
    const int *cells = ks_sql_comparable_cells(arena, kind, columns);
    if (cells && !key->model) {
        key->model = kind;
        key->model_cells = cells;
    }
    for (size_t i = 0; cells && i < columns->count; i++)
        if (!ks_sql_cells_compare(kind, cells[i], key->model, key->model_cells[i]))
            cells = NULL;
    return (struct ks_sql_reference){.key = key, .cells = cells};
}

static bool have_same_names(const struct ks_strings *a, const struct ks_strings *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

/* What is known of one table that foreign keys refer to. */
struct parent {
    KS_LIST(struct ks_sql_parent_key *) keys;
    KS_LIST(struct ks_sql_kind *) providers;
};

static struct parent *parent_with(struct ks_arena *arena, struct ks_map *parents, const char *id)
{
    struct parent *parent = ks_map_find(parents, id);
    if (!parent) {
        parent = ks_new(arena, struct parent);
        ks_map_set(parents, arena, id, parent);
    }
    return parent;
}

static struct ks_sql_parent_key *key_in(struct ks_sql_schedule *schedule, struct parent *parent,
                                        const struct ks_strings *columns)
{
    ks_each(key, &parent->keys)
        if (have_same_names((*key)->columns, columns))
            return *key;
    struct ks_sql_parent_key *key = ks_new(schedule->arena, struct ks_sql_parent_key);
    *key = (struct ks_sql_parent_key){.columns = columns, .number = schedule->parent_key_count++};
    return *ks_push(schedule->arena, &parent->keys, key);
}

static void find_needs(struct ks_sql_schedule *schedule, struct ks_map *parents,
                       struct ks_sql_kind *kind)
{
    struct ks_arena *arena = schedule->arena;
    ks_each(foreign_key, &kind->live->foreign_keys) {
        bool filled = false;
        ks_each(name, &foreign_key->columns)
            filled |= may_fill(kind, *name);
        if (!filled)
            continue;
        struct ks_sql_parent_key *key =
            key_in(schedule, parent_with(arena, parents, foreign_key->parent_id),
                   &foreign_key->parent_columns);
        ks_push(arena, &kind->needs, end_of(arena, key, kind, &foreign_key->columns))->foreign_key =
            foreign_key;
    }
}

/* Not if they have been renamed since the child was described, or only a partition is
 * referred to. */
static bool are_referenced(const struct ks_live_table *live, const struct ks_strings *names)
{
    ks_each(name, names) {
        const struct ks_live_column *column = ks_live_column(live, *name);
        if (!column || !ks_sql_column_traits(live, column)->referenced)
            return false;
    }
    return true;
}

static void find_provisions(struct ks_sql_schedule *schedule, struct parent *parent,
                            struct ks_sql_kind *kind)
{
    struct ks_arena *arena = schedule->arena;
    if (ks_sql_inserts(kind))
        ks_push(arena, &parent->providers, kind);
    ks_each(item, &parent->keys) {
        struct ks_sql_parent_key *key = *item;
        bool is_known = are_referenced(kind->live, key->columns);
        kind->is_barrier |= !is_known && ks_sql_updates(kind);
        if (!ks_sql_inserts(kind))
            continue;
        ks_push(arena, &kind->provides,
                is_known ? end_of(arena, key, kind, key->columns)
                         : (struct ks_sql_reference){.key = key});
        key->is_provided = true;
    }
}

/* Parents first. Any order is right, as one in a cycle must be: a poor one only takes
 * more rounds. */
static void order_kind(const struct ks_map *parents, struct ks_sql_kind *kind, uint32_t *last)
{
    if (kind->order)
        return;
    kind->order = UINT32_MAX;
    ks_each(need, &kind->needs) {
        const struct parent *parent = ks_map_find(parents, need->foreign_key->parent_id);
        ks_each(provider, &parent->providers)
            order_kind(parents, *provider, last);
    }
    kind->order = ++*last;
}

void ks_sql_find_references(struct ks_sql_schedule *schedule)
{
    struct ks_map parents = {0};
    bool has_children = false;
    ks_each(table, &schedule->tables)
        has_children |= ks_sql_traits(*table)->refers;
    ks_each(kind, &schedule->kinds)
        if (!ks_sql_removes(*kind))
            find_needs(schedule, &parents, *kind);
    ks_each(kind, &schedule->kinds) {
        const char *id = (*kind)->live->id;
        struct parent *parent = id ? ks_map_find(&parents, id) : NULL;
        if (parent)
            find_provisions(schedule, parent, *kind);
        (*kind)->is_barrier &= has_children || ks_sql_traits((*kind)->live)->referenced;
        schedule->has_dependencies |= (*kind)->is_barrier || (*kind)->provides.count;
    }
    /* Other kinds go by their numbers, which these must not meet. */
    uint32_t last = (uint32_t)schedule->kinds.count;
    ks_each(kind, &schedule->kinds)
        order_kind(&parents, *kind, &last);
}
