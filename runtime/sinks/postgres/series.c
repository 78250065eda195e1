/* Finds which rows of a batch have to stay in order.
 *
 * A lane is a table, or several whose writes can see each other. Within a lane, a series is the
 * rows that agree in the columns which every key and every unique constraint includes. Rows of
 * different series can neither hit the same stored row nor clash, so they commute. With no such
 * column the whole lane is one series, and keeps its order. */
#include "runtime/sinks/postgres/series.h"

#include <stdlib.h>

#include "runtime/base/sort.h"

struct ks_pg_lane {
    bool shared;  /* among tables: nothing in it is moved or left out */
    bool bounded; /* false until some key or constraint relates two rows */
    struct ks_strings columns;
    int shape_count;
    size_t number;
};

/* A row, named by its values in the columns of its lane. */
struct named_row {
    uint32_t start, end; /* of the name, among all names */
    struct ks_pg_row *row;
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
    }
}

static void put_cell(struct ks_buffer *text, const struct ks_pg_shape *shape, int cell)
{
    ks_pg_put_comparable(text, ks_pg_column(shape->rows.write, cell)->wire, shape->cells[cell]);
}

/* The lane's number ends the name, so that rows of different lanes never have the same. */
static struct named_row name_row(struct ks_buffer *names, struct ks_pg_row *row)
{
    const struct ks_pg_shape *shape = row->shape;
    size_t start = ks_buffer_size(names);
    ks_pg_split(row->bytes, shape->rows.write->column_count, shape->cells);
    row->harmless = shape->liberties.reducible && ks_pg_harmless(shape, row->size);
    for (size_t i = 0; i < shape->lane->columns.count; i++)
        put_cell(names, shape, shape->series_cells[i]);
    ks_put(names, &shape->lane->number, sizeof shape->lane->number);
    return (struct named_row){(uint32_t)start, (uint32_t)ks_buffer_size(names), row};
}

static struct ks_pg_row *row_of(const struct ks_ranked *ranked)
{
    return ((const struct named_row *)ranked->item)->row;
}

/* Of two ranked rows. */
static int compare_names(const void *left, const void *right, void *names)
{
    const struct named_row *a = ((const struct ks_ranked *)left)->item;
    const struct named_row *b = ((const struct ks_ranked *)right)->item;
    uint32_t a_size = a->end - a->start, b_size = b->end - b->start;
    int order = memcmp((const ks_u8 *)names + a->start, (const ks_u8 *)names + b->start,
                       a_size < b_size ? a_size : b_size);
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static size_t shared_prefix(const struct named_row *named, size_t count, const ks_u8 *names)
{
    size_t shared = count ? named->end : 0;
    for (const struct named_row *row = named; row < named + count; row++) {
        size_t same = 0;
        while (same < shared && same < row->end - row->start &&
               names[row->start + same] == names[same])
            same++;
        shared = same;
    }
    return shared;
}

/* A name's rank is its first eight bytes past those that all share. Returns whether equal ranks
 * mean equal names, as they do for most integer keys. */
static bool rank_names(struct ks_ranked *ranked, struct named_row *named, size_t count,
                       const ks_u8 *names)
{
    size_t shared = shared_prefix(named, count, names), tail = shared + sizeof ranked->rank;
    bool decisive = true;
    for (size_t i = 0; i < count; i++) {
        const ks_u8 *name = names + named[i].start;
        size_t size = named[i].end - named[i].start;
        ks_u8 bytes[sizeof ranked->rank] = {0};
        memcpy(bytes, name + shared, size < tail ? size - shared : sizeof bytes);
        ranked[i] = (struct ks_ranked){(uint64_t)ks_pg_get64(bytes), &named[i]};
        decisive = decisive && size == named->end &&
                   (size <= tail || memcmp(name + tail, names + tail, size - tail) == 0);
    }
    return decisive;
}

static void break_ties(struct ks_ranked *ranked, size_t count, ks_u8 *names)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool equal = true;
        while (++end < count && ranked[end].rank == ranked[first].rank)
            equal = equal && !compare_names(&ranked[first], &ranked[end], names);
        if (!equal)
            qsort_r(ranked + first, end - first, sizeof *ranked, compare_names, names);
    }
}

static struct ks_pg_key *key_of(struct ks_arena *arena, const struct ks_pg_row *row,
                                struct ks_buffer *text)
{
    struct ks_pg_shape *shape = row->shape;
    if (ks_pg_keys_name_series(shape))
        return &row->series->only_key;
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

bool ks_pg_keys_name_series(const struct ks_pg_shape *shape)
{
    return shape->lane->columns.count == (size_t)shape->rows.write->key_count;
}

/* One statement for a whole lane keeps its order anyway. */
static bool place_matters(const struct ks_pg_shape *shape)
{
    return shape->lane->bounded && !(shape->lane->shape_count == 1 && shape->liberties.repeats);
}

void ks_pg_find_series(struct ks_pg_schedule *schedule, size_t row_count)
{
    assign_lanes(schedule);
    find_series_cells(schedule);

    struct ks_buffer names = {0}, key = {0};
    struct named_row *named = ks_new_array(schedule->arena, struct named_row, row_count);
    size_t count = 0;
    for (struct ks_pg_row *row = schedule->rows; row < schedule->rows + row_count; row++)
        if (place_matters(row->shape))
            named[count++] = name_row(&names, row);

    struct ks_ranked *ranked = ks_resize(NULL, count * sizeof *ranked);
    bool decisive = rank_names(ranked, named, count, names.start);
    ks_sort_by_rank(ranked, count);
    if (!decisive)
        break_ties(ranked, count, names.start);

    struct ks_pg_series *series = ks_new_array(schedule->arena, struct ks_pg_series, count);
    schedule->series = series;
    for (size_t i = 0; i < count; i++) {
        if (i + KS_PG_LOOK_AHEAD < count)
            __builtin_prefetch(row_of(&ranked[i + KS_PG_LOOK_AHEAD]), 1);
        struct ks_pg_row *row = row_of(&ranked[i]);
        series += i && (ranked[i - 1].rank != ranked[i].rank ||
                        (!decisive && compare_names(&ranked[i - 1], &ranked[i], names.start)));
        row->series = series;
        if (!row->shape->liberties.repeats)
            row->key = key_of(schedule->arena, row, &key);
    }
    free(ranked);
    ks_buffer_free(&names);
    ks_buffer_free(&key);
}
