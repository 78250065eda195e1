/* Finds which rows of a batch have to stay in order.
 *
 * A lane is a table, or several whose writes can see each other. Within a lane, a series is the
 * rows that agree in the columns which every key and every unique constraint includes. Rows of
 * different series can neither hit the same stored row nor clash, so they commute. With no such
 * column the whole lane is one series, and keeps its order. */
#include "runtime/sinks/postgres/series.h"

struct ks_pg_lane {
    bool shared;  /* among tables: nothing in it is moved or left out */
    bool bounded; /* false until some key or constraint relates two rows */
    struct ks_strings columns;
    int shape_count;
    struct ks_map series;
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

static struct ks_pg_series *series_of(struct ks_arena *arena, const struct ks_pg_shape *shape,
                                      struct ks_buffer *text)
{
    struct ks_pg_lane *lane = shape->lane;
    ks_buffer_truncate(text, 0);
    for (size_t i = 0; i < lane->columns.count; i++)
        put_cell(text, shape, shape->series_cells[i]);
    size_t size = ks_buffer_size(text);
    struct ks_pg_series *series = ks_map_get(&lane->series, ks_buffer_text(text), size);
    if (!series) {
        series = ks_alloc(arena, sizeof *series + size);
        series->size = size;
        memcpy(series->name, text->start, size);
        ks_map_put(&lane->series, arena, text->start, size, series);
    }
    return series;
}

static struct ks_pg_key *key_of(struct ks_arena *arena, struct ks_pg_shape *shape,
                                struct ks_buffer *text)
{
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

void ks_pg_find_series(struct ks_pg_schedule *schedule, size_t row_count)
{
    assign_lanes(schedule);
    find_series_cells(schedule);
    struct ks_buffer text = {0};
    for (struct ks_pg_row *row = schedule->rows; row < schedule->rows + row_count; row++) {
        struct ks_pg_shape *shape = row->shape;
        /* One statement for a whole lane keeps its order anyway. */
        if (!shape->lane->bounded || (shape->lane->shape_count == 1 && shape->liberties.repeats))
            continue;
        ks_pg_split(row->bytes, shape->rows.write->column_count, shape->cells);
        row->series = series_of(schedule->arena, shape, &text);
        if (!shape->liberties.repeats)
            row->key = ks_pg_keys_name_series(shape) ? &row->series->only_key
                                                     : key_of(schedule->arena, shape, &text);
    }
    ks_buffer_free(&text);
}
