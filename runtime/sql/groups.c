/* Finds the conflict groups of a batch: the sets of rows that have to stay in order.
 *
 * A scope is a table, or several whose writes can see each other. Its columns are those that every
 * key and every unique constraint in it includes, and a conflict group is its rows that agree in
 * them. Rows of different groups can neither hit the same stored row nor clash, so they commute.
 * With no such column the whole scope is one group, and keeps its order. Tables that foreign keys
 * relate have a scope each, and related.c sees to the order between their groups.
 *
 * A row's values in those columns, end to end, are the name of its group. Names are turned into
 * numbers that ascend with them, so that a radix sort can bring each group together. */
#include <endian.h>
#include <stdlib.h>

#include "runtime/catalogue/quote.h"
#include "runtime/sql/dialect.h"

enum {
    LOOK_AHEAD = 16 /* rows, whose memory is asked for early: they have left the cache */
};

struct ks_sql_scope {
    bool shared;  /* among tables: nothing in it is moved or dropped */
    bool bounded; /* false until some key or constraint relates two rows */
    struct ks_strings columns;
    int kind_count;
    size_t number;
};

/* Each row's values in the columns of its scope. */
struct names {
    struct ks_buffer text;
    uint32_t *starts; /* by row, and then the end of the last */
};

/* Leaves the scope with those of its columns that are among `names`. */
static void narrow(struct ks_arena *arena, struct ks_sql_scope *scope,
                   const struct ks_strings *names)
{
    struct ks_strings kept = {0};
    ks_each(name, names) {
        bool common = !scope->bounded;
        ks_each(column, &scope->columns)
            common |= strcmp(*column, *name) == 0;
        if (common)
            ks_push(arena, &kept, *name);
    }
    scope->columns = kept;
    scope->bounded = true;
}

static struct ks_strings comparable_columns(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                            int cell_count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < cell_count; cell++)
        if (kind->comparisons[cell].has_equality)
            ks_push(arena, &names, kind->columns[cell]->name);
    return names;
}

static void join_scope(struct ks_arena *arena, struct ks_sql_scope *scope, struct ks_sql_kind *kind)
{
    const struct ks_write *write = kind->write;
    kind->scope = scope;
    scope->kind_count++;
    if (scope->shared || ks_sql_draws_from_sequence(kind) || write->op == KS_TRUNCATE)
        narrow(arena, scope, &(struct ks_strings){0});
    if (write->key_count) {
        struct ks_strings keys = comparable_columns(arena, kind, write->key_count);
        narrow(arena, scope, &keys);
    }
    ks_each(constraint, &ks_sql_traits(kind->live)->constraints)
        narrow(arena, scope, constraint);
    kind->may_drop &= !kind->is_related;
    if (scope->shared)
        ks_sql_keep_order(kind);
}

static void assign_scopes(struct ks_sql_schedule *schedule)
{
    struct ks_arena *arena = schedule->arena;
    bool watched = false, parents = false, knows_foreign_keys = true;
    ks_each(table, &schedule->tables) {
        watched |= ks_sql_traits(*table)->watched;
        parents |= ks_sql_may_be_parent(*table);
        knows_foreign_keys &= (*table)->id != NULL;
    }

    struct ks_map scopes = {0};
    ks_each(kind, &schedule->kinds) {
        const struct ks_live_table *live = (*kind)->live;
        const struct ks_sql_traits *table = ks_sql_traits(live);
        /* A cascade can reach a table by way of others that the batch does not write. */
        bool linked = ks_sql_may_be_parent(live) || (table->refers && parents);
        bool shared = watched || (linked && !knows_foreign_keys);
        (*kind)->is_related = linked && !shared && schedule->has_dependencies;
        const char *name = shared ? "" : ks_sql_table(arena, live->schema, live->name);
        struct ks_sql_scope *scope = ks_map_find(&scopes, name);
        if (!scope) {
            scope = ks_new(arena, struct ks_sql_scope);
            scope->shared = shared;
            scope->number = scopes.count;
            ks_map_set(&scopes, arena, name, scope);
        }
        join_scope(arena, scope, *kind);
    }
}

/* An insert has no keys, so it may lack a column that the rest of its scope goes by. */
static void find_group_cells(struct ks_sql_schedule *schedule)
{
    struct ks_arena *arena = schedule->arena;
    ks_each(item, &schedule->kinds) {
        struct ks_sql_kind *kind = *item;
        if (!kind->scope->bounded)
            continue;
        struct ks_strings own = comparable_columns(arena, kind, kind->write->column_count);
        narrow(arena, kind->scope, &own);
    }
    ks_each(item, &schedule->kinds) {
        struct ks_sql_kind *kind = *item;
        const struct ks_strings *columns = &kind->scope->columns;
        kind->group_cells = ks_new_array(arena, int, columns->count);
        for (size_t i = 0; i < columns->count; i++)
            kind->group_cells[i] = ks_cell_named(kind->write, columns->items[i]);
        kind->keys_name_group = columns->count == (size_t)kind->write->key_count;
        /* One step for a whole scope keeps its order anyway. */
        bool is_one_step =
            kind->scope->kind_count == 1 && kind->keys_may_repeat && !kind->is_related;
        kind->grouped = kind->scope->bounded && !is_one_step;
    }
}

/* Appends bytes that are the same for two values whenever the server calls them equal. The size
 * comes last, so that keys sort much as their index does. */
static void put_cell(struct ks_buffer *text, const struct ks_sql_kind *kind, int index)
{
    struct ks_sql_cell cell = kind->cells[index];
    size_t start = ks_buffer_size(text);
    if (cell.size > 0 && kind->comparisons[index].put_canonical)
        kind->comparisons[index].put_canonical(text, cell);
    else if (cell.size > 0)
        ks_put(text, cell.bytes, (size_t)cell.size);
    int32_t size = cell.size < 0 ? cell.size : (int32_t)(ks_buffer_size(text) - start);
    bool is_short = size >= 0 && size < UINT8_MAX;
    if (!is_short)
        ks_put(text, &size, sizeof size);
    ks_putc(text, is_short ? size : UINT8_MAX);
}

/* Would neither NOT NULL nor an index refuse the row that is in kind->cells? */
static bool is_droppable(const struct ks_sql_kind *kind, size_t row_size)
{
    size_t safe_size = kind->dialect->safe_index_size, indexed = 0;
    for (int cell = 0; cell < kind->write->column_count; cell++) {
        int32_t size = kind->cells[cell].size;
        bool is_kept = size == KS_SQL_UNCHANGED_CELL &&
                       !(ks_sql_inserts(kind) && ks_column_required(kind->columns[cell]));
        if (size < 0 && !is_kept && kind->columns[cell]->not_null)
            return false;
        if (row_size > safe_size && size > 0 &&
            ks_sql_column_traits(kind->live, kind->columns[cell])->indexed)
            indexed += (size_t)size;
    }
    return indexed <= safe_size;
}

/* The scope's number ends the name, so that rows of different scopes never have the same. */
static void name_row(struct ks_sql_schedule *schedule, struct ks_buffer *text, size_t index)
{
    const struct ks_sql_row *row = &schedule->rows[index];
    const struct ks_sql_kind *kind = row->kind;
    kind->dialect->split(row->bytes, kind->write->column_count, kind->cells);
    if (kind->may_drop && is_droppable(kind, row->size))
        schedule->entries[index].note |= KS_SQL_DROPPABLE;
    for (size_t i = 0; i < kind->scope->columns.count; i++)
        put_cell(text, kind, kind->group_cells[i]);
    if (schedule->tables.count > 1)
        ks_put(text, &kind->scope->number, sizeof kind->scope->number);
}

static const ks_u8 *name_of(const struct names *names, size_t index, size_t *size)
{
    *size = names->starts[index + 1] - names->starts[index];
    return names->text.start + names->starts[index];
}

static int compare_names(const struct names *names, const struct ks_ranked *a,
                         const struct ks_ranked *b)
{
    size_t a_size, b_size;
    const ks_u8 *a_name = name_of(names, a->index, &a_size),
                *b_name = name_of(names, b->index, &b_size);
    int order = memcmp(a_name, b_name, a_size < b_size ? a_size : b_size);
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static int compare_entries(const void *a, const void *b, void *names)
{
    return compare_names(names, a, b);
}

/* Eight bytes of a name, from this one on, with zeros past its end. The text has room for that. */
static uint64_t rank_from(const ks_u8 *name, size_t size, size_t start)
{
    if (start >= size)
        return 0;
    uint64_t rank;
    memcpy(&rank, name + start, sizeof rank);
    rank = be64toh(rank);
    return size - start < sizeof rank ? rank & ~(UINT64_MAX >> 8 * (size - start)) : rank;
}

/* How many bytes all names start with. Rows that are in no group have none, and do not count. */
static size_t shared_prefix(const struct names *names, size_t count)
{
    size_t first = 0, first_size, size;
    while (first + 1 < count && !names->starts[first + 1])
        first++;
    const ks_u8 *first_name = name_of(names, first, &first_size);
    for (size_t shared = 0; shared < first_size; shared += sizeof(uint64_t)) {
        uint64_t model = rank_from(first_name, first_size, shared), varying = 0;
        for (size_t i = first; i < count; i++) {
            const ks_u8 *name = name_of(names, i, &size);
            varying |= size ? rank_from(name, size, shared) ^ model : 0;
        }
        if (varying)
            return shared + (size_t)__builtin_clzll(varying) / 8;
    }
    return first_size;
}

/* A name's rank is its first eight bytes past those that all share. Returns whether equal ranks
 * mean equal names, as they do for most integer keys. */
static bool rank_names(struct ks_ranked *entries, const struct names *names, size_t count)
{
    size_t shared = shared_prefix(names, count), shortest = SIZE_MAX, longest = 0, size;
    for (size_t i = 0; i < count; i++) {
        const ks_u8 *name = name_of(names, i, &size);
        entries[i].rank = rank_from(name, size, shared);
        shortest = size && size < shortest ? size : shortest;
        longest = size > longest ? size : longest;
    }
    bool of_one_size = shortest >= longest;
    return of_one_size && longest <= shared + sizeof entries->rank;
}

/* Sorts entries of one rank by name. Returns whether they have several. */
static bool break_tie(struct ks_ranked *entries, size_t count, struct names *names)
{
    for (size_t i = 1; i < count; i++)
        if (compare_names(names, entries, &entries[i])) {
            qsort_r(entries, count, sizeof *entries, compare_entries, names);
            return true;
        }
    return false;
}

/* Gives each name a rank of its own. */
static void number_names(struct ks_ranked *entries, struct names *names, size_t count)
{
    struct ks_ranked *sorted = ks_resize(NULL, count * sizeof *sorted);
    memcpy(sorted, entries, count * sizeof *sorted);
    ks_sort_by_rank(sorted, count);
    uint64_t number = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].rank == sorted[first].rank)
            end++;
        bool differ = break_tie(sorted + first, end - first, names);
        for (size_t i = first; i < end; i++) {
            number += i == first || (differ && compare_names(names, &sorted[i - 1], &sorted[i]));
            entries[sorted[i].index].rank = number;
        }
    }
    free(sorted);
}

static void rank_groups(struct ks_sql_schedule *schedule, size_t count)
{
    struct names names = {.starts = ks_resize(NULL, (count + 1) * sizeof *names.starts)};
    names.starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ks_sql_kind *kind = schedule->rows[i].kind;
        schedule->entries[i] =
            (struct ks_ranked){.index = (uint32_t)i, .note = (uint32_t)kind->number};
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(schedule->rows[i + LOOK_AHEAD].bytes);
        if (kind->grouped)
            name_row(schedule, &names.text, i);
        names.starts[i + 1] = (uint32_t)ks_buffer_size(&names.text);
    }
    ks_buffer_room(&names.text, sizeof(uint64_t));
    if (!rank_names(schedule->entries, &names, count))
        number_names(schedule->entries, &names, count);
    ks_buffer_free(&names.text);
    free(names.starts);
}

static struct ks_sql_key *key_of(struct ks_arena *arena, const struct ks_sql_row *row,
                                 struct ks_buffer *text)
{
    struct ks_sql_kind *kind = row->kind;
    kind->dialect->split(row->bytes, kind->write->key_count, kind->cells);
    ks_buffer_truncate(text, 0);
    for (int cell = 0; cell < kind->write->key_count; cell++)
        put_cell(text, kind, cell);
    struct ks_sql_key *key = ks_map_get(&kind->keys, text->start, ks_buffer_size(text));
    if (!key) {
        key = ks_new(arena, struct ks_sql_key);
        ks_map_put(&kind->keys, arena, text->start, ks_buffer_size(text), key);
    }
    return key;
}

static void find_keys(struct ks_sql_schedule *schedule, size_t count)
{
    struct ks_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const struct ks_sql_kind *kind = schedule->rows[i].kind;
        if (!kind->grouped || kind->keys_may_repeat || kind->keys_name_group)
            continue;
        if (!schedule->keys)
            schedule->keys = ks_new_array(schedule->arena, struct ks_sql_key *, count);
        schedule->keys[i] = key_of(schedule->arena, &schedule->rows[i], &text);
    }
    ks_buffer_free(&text);
}

void ks_sql_find_groups(struct ks_sql_schedule *schedule, size_t row_count)
{
    assign_scopes(schedule);
    find_group_cells(schedule);
    ks_sql_find_families(schedule);
    schedule->entries = ks_take(schedule->arena, row_count * sizeof *schedule->entries);
    rank_groups(schedule, row_count);
    find_keys(schedule, row_count);
}
