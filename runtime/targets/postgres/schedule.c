/* In each series, a pass backwards leaves out the rows that later ones make pointless, and a pass
 * forwards gives each of the rest the lowest level that it can have. A step is the rows of one
 * level and shape. */
#include "runtime/targets/postgres/schedule.h"

#include <stdlib.h>

#include "runtime/targets/postgres/series.h"

/* Levels. Rows that are left out are vetted first. */
enum {
    LEFT_OUT,
    FIRST_LEVEL
};

/* What a pass has seen of one series. */
struct pass {
    const struct ks_pg_schedule *schedule;
    int number;
    const struct ks_pg_shape *shape; /* of the last row kept */
    int turn;                        /* counts the changes of statement */
    const struct ks_ranked *delete;  /* that row, if it is a delete of the whole series */
    struct ks_pg_key only_key;       /* for shapes whose keys name the series */
};

static struct ks_pg_shape *new_shape(struct ks_pg_schedule *schedule, struct ks_pg_rows rows)
{
    struct ks_pg_shape *shape = ks_pg_shape(schedule->arena, rows);
    shape->number = (int)schedule->shapes.count;
    ks_push(schedule->arena, &schedule->shapes, shape);
    schedule->has_updates |= ks_counts_misses(rows.write);
    ks_each(table, &schedule->tables)
        if (*table == rows.live)
            return shape;
    ks_push(schedule->arena, &schedule->tables, rows.live);
    return shape;
}

static const bool *flags_if_any(struct ks_arena *arena, const ks_u8 *flags, int count)
{
    return memchr(flags, true, (size_t)count) ? ks_copy(arena, flags, (size_t)count) : NULL;
}

/* A shape is a target, and for a partial row also the cells that are unchanged or guarded. */
static struct ks_pg_shape *shape_of(struct ks_pg_schedule *schedule, struct ks_map *shapes,
                                    const struct ks_batch_row *row, const ks_u8 *bytes)
{
    const struct ks_target *target = row->target;
    int count = row->partial ? target->write->column_count : 0;
    struct ks_pg_cell cells[count + 1];
    ks_pg_split(bytes, count, cells);
    ks_u8 name[sizeof target + 2 * (size_t)count];
    memcpy(name, (const void *)&target, sizeof target);
    ks_u8 *unchanged = name + sizeof target, *guarded = unchanged + count;
    for (int cell = 0; cell < count; cell++) {
        unchanged[cell] = cells[cell].size == KS_PG_UNCHANGED_CELL;
        guarded[cell] = cells[cell].size == KS_PG_GUARDED_CELL;
    }

    struct ks_pg_shape *shape = ks_map_get(shapes, name, sizeof name);
    if (shape)
        return shape;
    struct ks_pg_rows rows = {target->write, target->live,
                              flags_if_any(schedule->arena, unchanged, count),
                              flags_if_any(schedule->arena, guarded, count)};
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
        .rows = ks_take(arena, count * sizeof(struct ks_pg_row)),
        .order = (struct ks_pg_row **)ks_take(arena, count * sizeof(struct ks_pg_row *)),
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
    if (count && !is_one_statement(&schedule))
        ks_pg_find_series(&schedule, count);
    return schedule;
}

static uint32_t shape_number(const struct ks_ranked *place)
{
    return place->note & ~KS_PG_HARMLESS;
}

static const struct ks_pg_shape *shape_at(const struct ks_pg_schedule *schedule,
                                          const struct ks_ranked *place)
{
    return schedule->shapes.items[shape_number(place)];
}

/* Once its series is known, a place's rank is free to say which step it is in. */
static void set_level(struct ks_ranked *place, int level)
{
    place->rank = (uint64_t)level << 32 | shape_number(place);
}

static bool is_left_out(const struct ks_ranked *place)
{
    return place->rank >> 32 == LEFT_OUT;
}

/* NULL when a key may come twice in a statement. */
static struct ks_pg_key *key_at(struct pass *pass, const struct ks_ranked *place,
                                const struct ks_pg_shape *shape)
{
    if (shape->liberties.repeats)
        return NULL;
    if (shape->keys_name_series)
        return &pass->only_key;
    struct ks_pg_key *key = pass->schedule->keys[place->index];
    if (key->pass != pass->number)
        *key = (struct ks_pg_key){.pass = pass->number};
    return key;
}

/* The pass's last row with this key, if it would share a statement with one of this shape. */
static struct ks_ranked *twin_of(const struct pass *pass, const struct ks_pg_key *key,
                                 const struct ks_pg_shape *shape)
{
    return key && pass->shape == shape && key->turn == pass->turn ? key->place : NULL;
}

/* A row whose fate depends on what is stored has to meet it, although a delete follows. Its twin
 * could do that in its place, since it would fare alike. */
static bool is_deleted_later(const struct pass *pass, const struct ks_ranked *place,
                             const struct ks_pg_shape *shape)
{
    const struct ks_pg_rows *kind = &shape->rows;
    if (!pass->delete || kind->unchanged || kind->guarded || ks_counts_misses(kind->write))
        return false;
    if (pass->shape->rows.write->newer_by < 0)
        return true;
    const struct ks_pg_row *rows = pass->schedule->rows;
    return ks_pg_delete_overrules(pass->shape, rows[pass->delete->index].bytes, shape,
                                  rows[place->index].bytes);
}

/* This row, or its later twin, or NULL. */
static struct ks_ranked *pointless(const struct pass *pass, struct ks_ranked *place,
                                   struct ks_ranked *twin, const struct ks_pg_shape *shape)
{
    if (is_deleted_later(pass, place, shape) || (twin && shape->last_always_wins))
        return place;
    if (!twin)
        return NULL;
    const struct ks_pg_row *rows = pass->schedule->rows;
    const ks_u8 *overruled =
        ks_pg_overruled(shape, rows[place->index].bytes, rows[twin->index].bytes);
    if (!overruled)
        return NULL;
    return overruled == rows[place->index].bytes ? place : twin;
}

static void keep(struct pass *pass, struct ks_ranked *place, struct ks_pg_key *key,
                 const struct ks_pg_shape *shape)
{
    pass->shape = shape;
    if (key)
        *key = (struct ks_pg_key){place, pass->turn, pass->number};
}

static void reduce(const struct ks_pg_schedule *schedule, struct ks_ranked *first,
                   struct ks_ranked *end)
{
    struct pass pass = {.schedule = schedule, .number = 2 * schedule->windows};
    for (struct ks_ranked *place = end; place-- > first;) {
        const struct ks_pg_shape *shape = shape_at(schedule, place);
        struct ks_pg_key *key = key_at(&pass, place, shape);
        bool reducible = shape->liberties.reducible;
        struct ks_ranked *twin = twin_of(&pass, key, shape);
        struct ks_ranked *loser = reducible ? pointless(&pass, place, twin, shape) : NULL;
        set_level(place, FIRST_LEVEL);
        if (loser && loser->note & KS_PG_HARMLESS) {
            set_level(loser, LEFT_OUT);
            if (ks_counts_misses(shape->rows.write))
                schedule->rows[(loser == twin ? place : twin)->index].overrules +=
                    schedule->rows[loser->index].overrules + 1;
        }
        if (is_left_out(place))
            continue;
        pass.turn += pass.shape != shape;
        bool deletes = reducible && shape->dml.method == KS_PG_DELETE && shape->keys_name_series;
        pass.delete = deletes ? place : NULL;
        keep(&pass, place, key, shape);
    }
}

static void assign_levels(const struct ks_pg_schedule *schedule, struct ks_ranked *first,
                          struct ks_ranked *end)
{
    struct pass pass = {.schedule = schedule, .number = 2 * schedule->windows + 1};
    for (struct ks_ranked *place = first; place < end; place++) {
        if (is_left_out(place))
            continue;
        const struct ks_pg_shape *shape = shape_at(schedule, place);
        struct ks_pg_key *key = key_at(&pass, place, shape);
        pass.turn += (pass.shape && pass.shape != shape) || twin_of(&pass, key, shape);
        keep(&pass, place, key, shape);
        set_level(place, FIRST_LEVEL + pass.turn);
    }
}

/* Takes the places of rows that are in a series, and leaves those that are needed, with levels. */
static size_t level_series(struct ks_pg_schedule *schedule, struct ks_ranked *places, size_t count)
{
    ks_sort_by_rank(places, count);
    schedule->windows++;
    size_t needed = 0;
    for (struct ks_ranked *first = places, *end = places; first < places + count;) {
        while (end < places + count && end->rank == first->rank)
            end++;
        if (end - first == 1) {
            set_level(first, FIRST_LEVEL);
        } else {
            reduce(schedule, first, end);
            assign_levels(schedule, first, end);
        }
        for (; first < end; first++)
            if (!is_left_out(first) || shape_at(schedule, first)->dml.vet)
                places[needed++] = *first;
    }
    return needed;
}

static size_t take_places(const struct ks_pg_schedule *schedule, size_t start, size_t end,
                          bool in_series, struct ks_ranked *out)
{
    size_t count = 0;
    for (size_t i = start; i < end; i++)
        if (schedule->rows[i].shape->in_series == in_series && !schedule->rows[i].refusal)
            out[count++] = schedule->places[i];
    return count;
}

/* Within a step, series go in about the order of their index, which then stays in the processor's
 * cache. */
static void make_steps(struct ks_pg_schedule *schedule, size_t start, size_t end)
{
    struct ks_ranked *places = ks_resize(NULL, (end - start) * sizeof *places);
    size_t in_series = take_places(schedule, start, end, true, places);
    size_t needed = level_series(schedule, places, in_series), count = needed;
    if (in_series < end - start)
        count += take_places(schedule, start, end, false, places + needed);
    for (size_t i = needed; i < count; i++)
        set_level(&places[i], FIRST_LEVEL);
    ks_sort_by_rank(places, count);

    struct ks_pg_step *step = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!step || places[i].rank != places[i - 1].rank)
            step = ks_push(schedule->arena, &schedule->steps,
                           {.shape = shape_at(schedule, &places[i]),
                            .rows = &schedule->order[i],
                            .vet = is_left_out(&places[i])});
        step->rows[step->count++] = &schedule->rows[places[i].index];
    }
    free(places);
}

static void make_one_step(struct ks_pg_schedule *schedule, size_t start, size_t end)
{
    struct ks_pg_step step = {.shape = schedule->shapes.items[0], .rows = schedule->order};
    for (size_t i = start; i < end; i++)
        if (!schedule->rows[i].refusal)
            step.rows[step.count++] = &schedule->rows[i];
    if (step.count)
        ks_push(schedule->arena, &schedule->steps, step);
}

const struct ks_pg_steps *ks_pg_steps(struct ks_pg_schedule *schedule, size_t start, size_t end)
{
    schedule->steps.count = 0;
    for (size_t i = start; i < end && schedule->has_updates; i++)
        schedule->rows[i].overrules = schedule->rows[i].unmatched = 0;
    if (is_one_statement(schedule))
        make_one_step(schedule, start, end);
    else
        make_steps(schedule, start, end);
    return &schedule->steps;
}

size_t ks_pg_unmatched(const struct ks_pg_schedule *schedule)
{
    size_t count = 0;
    ks_each(step, &schedule->steps)
        for (size_t i = 0; i < step->count && ks_counts_misses(step->shape->rows.write); i++)
            if (step->rows[i]->unmatched)
                count += step->rows[i]->overrules + 1U;
    return count;
}
