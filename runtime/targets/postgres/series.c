/* Finds which rows of a batch have to stay in order.
 *
 * A lane is a table, or several whose writes can see each other. Within a lane, a series is the
 * rows that agree in the columns which every key and every unique constraint includes. Rows of
 * different series can neither hit the same stored row nor clash, so they commute. With no such
 * column the whole lane is one series, and keeps its order. */
#include "runtime/targets/postgres/series.h"

#include <stdlib.h>

struct ks_pg_lane {
    bool shared;  /* among tables: nothing in it is moved or left out */
    bool bounded; /* false until some key or constraint relates two rows */
    struct ks_strings columns;
    int shape_count;
    size_t number;
};

/* Each row's values in the columns of its lane. */
struct names {
    struct ks_buffer text;
    uint32_t *starts; /* by row, and then the end of the last */
};

/* Leaves the lane with those of its columns that are among `names`. */
static void narrow(struct ks_arena *arena, struct ks_pg_lane *lane, const struct ks_strings *names)
{
    struct ks_strings kept = {0};
    ks_each(name, names) {
        bool common = !lane->bounded;
        ks_each(column, &lane->columns)
            common |= strcmp(*column, *name) == 0;
        if (common)
            ks_push(arena, &kept, *name);
    }
    lane->columns = kept;
    lane->bounded = true;
}

static struct ks_strings comparable_columns(struct ks_arena *arena, const struct ks_pg_shape *shape,
                                            int cell_count)
{
    struct ks_strings names = {0};
    for (int cell = 0; cell < cell_count; cell++)
        if (ks_pg_comparable(&shape->rows, cell))
            ks_push(arena, &names, shape->columns[cell]->name);
    return names;
}

static void join_lane(struct ks_arena *arena, struct ks_pg_lane *lane, struct ks_pg_shape *shape)
{
    const struct ks_write *write = shape->rows.write;
    shape->lane = lane;
    lane->shape_count++;
    if (lane->shared || shape->liberties.counts || write->op == KS_TRUNCATE)
        narrow(arena, lane, &(struct ks_strings){0});
    if (write->key_count) {
        struct ks_strings keys = comparable_columns(arena, shape, write->key_count);
        narrow(arena, lane, &keys);
    }
    ks_each(constraint, &ks_pg_traits(shape->rows.live)->constraints)
        narrow(arena, lane, constraint);
    shape->liberties.reducible &= !lane->shared;
}

static void assign_lanes(struct ks_pg_schedule *schedule)
{
    struct ks_arena *arena = schedule->arena;
    bool watched = false, parents = false;
    ks_each(table, &schedule->tables) {
        watched |= ks_pg_traits(*table)->watched;
        parents |= ks_pg_traits(*table)->referenced;
    }

    struct ks_map lanes = {0};
    ks_each(shape, &schedule->shapes) {
        const struct ks_pg_traits *table = ks_pg_traits((*shape)->rows.live);
        bool shared = watched || table->referenced || (table->refers && parents);
        int64_t id = shared ? 0 : table->oid;
        struct ks_pg_lane *lane = ks_map_get(&lanes, &id, sizeof id);
        if (!lane) {
            lane = ks_new(arena, struct ks_pg_lane);
            lane->shared = shared;
            lane->number = lanes.count;
            ks_map_put(&lanes, arena, &id, sizeof id, lane);
        }
        join_lane(arena, lane, *shape);
    }
}

/* An insert has no keys, so it may lack a column that the rest of its lane goes by. */
static void find_series_cells(struct ks_pg_schedule *schedule)
{
    struct ks_arena *arena = schedule->arena;
    ks_each(item, &schedule->shapes) {
        struct ks_pg_shape *shape = *item;
        if (!shape->lane->bounded)
            continue;
        struct ks_strings own = comparable_columns(arena, shape, shape->rows.write->column_count);
        narrow(arena, shape->lane, &own);
    }
    ks_each(item, &schedule->shapes) {
        struct ks_pg_shape *shape = *item;
        const struct ks_strings *columns = &shape->lane->columns;
        shape->series_cells = ks_new_array(arena, int, columns->count);
        for (size_t i = 0; i < columns->count; i++)
            shape->series_cells[i] = ks_pg_cell_of(shape->rows.write, columns->items[i]);
        shape->keys_name_series = columns->count == (size_t)shape->rows.write->key_count;
        /* One statement for a whole lane keeps its order anyway. */
        shape->in_series =
            shape->lane->bounded && !(shape->lane->shape_count == 1 && shape->liberties.repeats);
    }
}

static void put_cell(struct ks_buffer *text, const struct ks_pg_shape *shape, int cell)
{
    ks_pg_put_comparable(text, ks_pg_column(shape->rows.write, cell)->wire, shape->cells[cell]);
}

/* The lane's number ends the name, so that rows of different lanes never have the same. */
static void name_row(struct ks_pg_schedule *schedule, struct ks_buffer *text, size_t index)
{
    const struct ks_pg_row *row = &schedule->rows[index];
    const struct ks_pg_shape *shape = row->shape;
    ks_pg_split(row->bytes, shape->rows.write->column_count, shape->cells);
    if (shape->liberties.reducible && ks_pg_harmless(shape, row->size))
        schedule->places[index].note |= KS_PG_HARMLESS;
    for (size_t i = 0; i < shape->lane->columns.count; i++)
        put_cell(text, shape, shape->series_cells[i]);
    if (schedule->tables.count > 1)
        ks_put(text, &shape->lane->number, sizeof shape->lane->number);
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

static int compare_places(const void *a, const void *b, void *names)
{
    return compare_names(names, a, b);
}

/* Eight bytes of a name, from this one on, with zeros past its end. The text has room for that. */
static uint64_t rank_from(const ks_u8 *name, size_t size, size_t start)
{
    if (start >= size)
        return 0;
    uint64_t rank = (uint64_t)ks_pg_get64(name + start);
    return size - start < sizeof rank ? rank & ~(UINT64_MAX >> 8 * (size - start)) : rank;
}

/* How many bytes all names start with. Rows that are in no series have none, and do not count. */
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
static bool rank_names(struct ks_ranked *places, const struct names *names, size_t count)
{
    size_t shared = shared_prefix(names, count), shortest = SIZE_MAX, longest = 0, size;
    for (size_t i = 0; i < count; i++) {
        const ks_u8 *name = name_of(names, i, &size);
        places[i].rank = rank_from(name, size, shared);
        shortest = size && size < shortest ? size : shortest;
        longest = size > longest ? size : longest;
    }
    bool of_one_size = shortest >= longest;
    return of_one_size && longest <= shared + sizeof places->rank;
}

/* Sorts places of one rank by name. Returns whether they have several. */
static bool break_tie(struct ks_ranked *places, size_t count, struct names *names)
{
    for (size_t i = 1; i < count; i++)
        if (compare_names(names, places, &places[i])) {
            qsort_r(places, count, sizeof *places, compare_places, names);
            return true;
        }
    return false;
}

/* Gives each name a rank of its own. */
static void number_names(struct ks_ranked *places, struct names *names, size_t count)
{
    struct ks_ranked *sorted = ks_resize(NULL, count * sizeof *sorted);
    memcpy(sorted, places, count * sizeof *sorted);
    ks_sort_by_rank(sorted, count);
    uint64_t number = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].rank == sorted[first].rank)
            end++;
        bool differ = break_tie(sorted + first, end - first, names);
        for (size_t i = first; i < end; i++) {
            number += i == first || (differ && compare_names(names, &sorted[i - 1], &sorted[i]));
            places[sorted[i].index].rank = number;
        }
    }
    free(sorted);
}

static void rank_series(struct ks_pg_schedule *schedule, size_t count)
{
    struct names names = {.starts = ks_resize(NULL, (count + 1) * sizeof *names.starts)};
    names.starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ks_pg_shape *shape = schedule->rows[i].shape;
        schedule->places[i] =
            (struct ks_ranked){.index = (uint32_t)i, .note = (uint32_t)shape->number};
        if (shape->in_series)
            name_row(schedule, &names.text, i);
        names.starts[i + 1] = (uint32_t)ks_buffer_size(&names.text);
    }
    ks_buffer_room(&names.text, sizeof(uint64_t));
    if (!rank_names(schedule->places, &names, count))
        number_names(schedule->places, &names, count);
    ks_buffer_free(&names.text);
    free(names.starts);
}

static struct ks_pg_key *key_of(struct ks_arena *arena, const struct ks_pg_row *row,
                                struct ks_buffer *text)
{
    struct ks_pg_shape *shape = row->shape;
    ks_pg_split(row->bytes, shape->rows.write->key_count, shape->cells);
    ks_buffer_truncate(text, 0);
    for (int cell = 0; cell < shape->rows.write->key_count; cell++)
        put_cell(text, shape, cell);
    struct ks_pg_key *key = ks_map_get(&shape->keys, text->start, ks_buffer_size(text));
    if (!key) {
        key = ks_new(arena, struct ks_pg_key);
        ks_map_put(&shape->keys, arena, text->start, ks_buffer_size(text), key);
    }
    return key;
}

static void find_keys(struct ks_pg_schedule *schedule, size_t count)
{
    struct ks_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const struct ks_pg_shape *shape = schedule->rows[i].shape;
        if (!shape->in_series || shape->liberties.repeats || shape->keys_name_series)
            continue;
        if (!schedule->keys)
            schedule->keys = ks_new_array(schedule->arena, struct ks_pg_key *, count);
        schedule->keys[i] = key_of(schedule->arena, &schedule->rows[i], &text);
    }
    ks_buffer_free(&text);
}

void ks_pg_find_series(struct ks_pg_schedule *schedule, size_t row_count)
{
    assign_lanes(schedule);
    find_series_cells(schedule);
    schedule->places = ks_take(schedule->arena, row_count * sizeof *schedule->places);
    rank_series(schedule, row_count);
    find_keys(schedule, row_count);
}
