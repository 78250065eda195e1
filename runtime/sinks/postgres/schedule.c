/* A pass backwards leaves out the rows that later ones make pointless. A pass forwards gives each
 * of the rest the lowest level that its series allows. A step is the rows of one level and shape.
 */
#include "runtime/sinks/postgres/schedule.h"

#include <stdlib.h>

#include "runtime/base/sort.h"
#include "runtime/sinks/postgres/series.h"

/* The level of a row that is left out. Vetting these thus comes first. */
enum {
    LEFT_OUT = -1
};

static struct ks_pg_shape *new_shape(struct ks_pg_schedule *schedule, struct ks_pg_rows rows)
{
    struct ks_pg_shape *shape = ks_pg_shape(schedule->arena, rows);
    shape->number = (int)schedule->shapes.count;
    ks_push(schedule->arena, &schedule->shapes, shape);
    ks_each(table, &schedule->tables)
        if (*table == rows.live)
            return shape;
    ks_push(schedule->arena, &schedule->tables, rows.live);
    return shape;
}

/* A shape is a target, and for a partial row also the cells that it leaves unchanged. */
static struct ks_pg_shape *shape_of(struct ks_pg_schedule *schedule, struct ks_map *shapes,
                                    const struct ks_batch_row *row, const ks_u8 *bytes)
{
    const struct ks_target *target = row->target;
    int count = row->partial ? target->write->column_count : 0;
    struct ks_pg_cell cells[count + 1];
    ks_pg_split(bytes, count, cells);
    ks_u8 name[sizeof target + count];
    memcpy(name, (const void *)&target, sizeof target);
    ks_u8 *unchanged = name + sizeof target;
    for (int cell = 0; cell < count; cell++)
        unchanged[cell] = cells[cell].size == KS_PG_UNCHANGED_CELL;

    struct ks_pg_shape *shape = ks_map_get(shapes, name, sizeof name);
    if (shape)
        return shape;
    struct ks_pg_rows rows = {target->write, target->live, NULL};
    if (count)
        rows.unchanged = ks_copy(schedule->arena, unchanged, (size_t)count);
    shape = new_shape(schedule, rows);
    ks_map_put(shapes, schedule->arena, name, sizeof name, shape);
    return shape;
}

/* As a batch of plain inserts is. It then needs no pass at all, and keeps the batch's order. */
static bool is_one_statement(const struct ks_pg_schedule *schedule)
{
    return schedule->shapes.count == 1 && schedule->shapes.items[0]->liberties.repeats;
}

struct ks_pg_schedule ks_pg_schedule(struct ks_arena *arena, const struct ks_batch *batch)
{
    size_t count = batch->rows.count;
    struct ks_pg_schedule schedule = {
        .arena = arena,
        .rows = ks_new_array(arena, struct ks_pg_row, count),
        .order = ks_new_array(arena, struct ks_pg_row *, count),
    };
    struct ks_map shapes = {0};
    struct ks_pg_shape *shape = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct ks_batch_row *row = &batch->rows.items[i];
        const ks_u8 *bytes = batch->bytes + row->start;
        if (!i || row->target != row[-1].target || row->partial || row[-1].partial)
            shape = shape_of(&schedule, &shapes, row, bytes);
        schedule.rows[i] = (struct ks_pg_row){.shape = shape, .bytes = bytes, .size = row->size};
    }
    if (!is_one_statement(&schedule))
        ks_pg_find_series(&schedule, count);
    return schedule;
}

/* Neighbouring rows have series that lie far apart, so a pass asks for them before it gets there.
 * Unless this is inlined, gcc drops it as having no effect. */
__attribute__((always_inline)) static inline void
look_ahead(const struct ks_pg_row *row, ptrdiff_t rows_left, ptrdiff_t direction)
{
    if (rows_left > KS_PG_LOOK_AHEAD)
        __builtin_prefetch(row[direction * KS_PG_LOOK_AHEAD].series, 1);
}

/* Forgets what earlier passes have seen of the row's series and key. */
static void visit(const struct ks_pg_row *row, int pass)
{
    if (row->series->pass != pass)
        *row->series = (struct ks_pg_series){.pass = pass};
    if (row->key && row->key->pass != pass)
        *row->key = (struct ks_pg_key){.pass = pass};
}

/* The pass's last row with this one's key, if the two would share a statement. */
static struct ks_pg_row *twin_of(const struct ks_pg_row *row)
{
    bool same_turn =
        row->key && row->series->shape == row->shape && row->key->turn == row->series->turn;
    return same_turn ? row->key->row : NULL;
}

static void keep(struct ks_pg_row *row, bool new_turn)
{
    struct ks_pg_series *series = row->series;
    series->turn += new_turn;
    series->shape = row->shape;
    if (row->key)
        *row->key = (struct ks_pg_key){row, series->turn, series->pass};
}

/* This row, or its later twin, or NULL. */
static struct ks_pg_row *pointless(struct ks_pg_row *row)
{
    const struct ks_pg_shape *shape = row->shape;
    /* A partial row is refused if its key is not stored, and only its twin would be too. */
    if (row->series->deleted && !shape->rows.unchanged)
        return row;
    struct ks_pg_row *twin = twin_of(row);
    if (twin && shape->last_always_wins)
        return row;
    const ks_u8 *overruled = twin ? ks_pg_overruled(shape, row->bytes, twin->bytes) : NULL;
    if (!overruled)
        return NULL;
    return overruled == row->bytes ? row : twin;
}

static void reduce(struct ks_pg_row *row, int pass)
{
    visit(row, pass);
    const struct ks_pg_shape *shape = row->shape;
    struct ks_pg_row *loser = shape->liberties.reducible ? pointless(row) : NULL;
    if (loser && loser->harmless)
        loser->level = LEFT_OUT;
    if (row->level == LEFT_OUT)
        return;
    keep(row, row->series->shape != shape);
    row->series->deleted = shape->liberties.reducible && shape->dml.method == KS_PG_DELETE &&
                           ks_pg_keys_name_series(shape);
}

static void place(struct ks_pg_row *row, int pass)
{
    visit(row, pass);
    const struct ks_pg_shape *before = row->series->shape;
    keep(row, (before && before != row->shape) || twin_of(row));
    row->level = row->series->turn;
}

/* By level and shape. Within those, keyed rows go in about the order of their index, which then
 * stays in the processor's cache. */
static size_t put_in_order(struct ks_pg_schedule *schedule, struct ks_pg_row *first,
                           struct ks_pg_row *end)
{
    struct ks_ranked *ranked = ks_resize(NULL, (size_t)(end - first) * sizeof *ranked);
    size_t count = 0;
    for (struct ks_pg_row *row = first; row < end; row++)
        if (row->level != LEFT_OUT || (row->shape->dml.vet && !row->refusal))
            ranked[count++] =
                (struct ks_ranked){row->key ? (uint64_t)(row->series - schedule->series) : 0, row};
    ks_sort_by_rank(ranked, count);

    for (size_t i = 0; i < count; i++) {
        const struct ks_pg_row *row = ranked[i].item;
        ranked[i].rank = (uint64_t)(row->level - LEFT_OUT) << 32 | (uint32_t)row->shape->number;
    }
    ks_sort_by_rank(ranked, count);

    for (size_t i = 0; i < count; i++)
        schedule->order[i] = ranked[i].item;
    free(ranked);
    return count;
}

static void assign_levels(struct ks_pg_schedule *schedule, struct ks_pg_row *first,
                          struct ks_pg_row *last)
{
    schedule->pass++;
    for (struct ks_pg_row *row = last; row > first;) {
        row--;
        look_ahead(row, row + 1 - first, -1);
        row->level = row->refusal ? LEFT_OUT : 0;
        if (row->series && !row->refusal)
            reduce(row, schedule->pass);
    }
    schedule->pass++;
    for (struct ks_pg_row *row = first; row < last; row++) {
        look_ahead(row, last - row, 1);
        if (row->series && row->level != LEFT_OUT)
            place(row, schedule->pass);
    }
}

const struct ks_pg_steps *ks_pg_steps(struct ks_pg_schedule *schedule, size_t start, size_t end)
{
    struct ks_pg_row *first = schedule->rows + start, *last = schedule->rows + end;
    schedule->steps.count = 0;
    if (is_one_statement(schedule)) {
        struct ks_pg_step step = {.shape = first->shape, .rows = schedule->order};
        for (struct ks_pg_row *row = first; row < last; row++)
            if (!row->refusal)
                step.rows[step.count++] = row;
        if (step.count)
            ks_push(schedule->arena, &schedule->steps, step);
        return &schedule->steps;
    }
    assign_levels(schedule, first, last);
    size_t count = put_in_order(schedule, first, last);
    struct ks_pg_step *step = NULL;
    for (struct ks_pg_row **at = schedule->order; at < schedule->order + count; at++) {
        const struct ks_pg_row *row = *at;
        if (!step || step->shape != row->shape || step->rows[0]->level != row->level)
            step = ks_push(schedule->arena, &schedule->steps,
                           {.shape = row->shape, .rows = at, .vet = row->level == LEFT_OUT});
        step->count++;
    }
    return &schedule->steps;
}
