/* Two transactions cannot tell in which order they run if no row of one can hit the same stored row
 * as a row of the other, or clash with it, and nothing else looks at the rows. So the tables must
 * have no triggers, foreign keys or sequences, and the shares must differ in the columns that all
 * of a table's keys and unique constraints include. Values are compared by a hash, which can only
 * err by finding them equal. */
#include "runtime/sql/independence.h"

#include <sys/param.h>

enum {
    LOOK_AHEAD = 16 /* rows, whose memory is asked for early: they have left the cache */
};

/* The columns that tell a table's rows apart, as its first write in the batch has them. */
struct table {
    KS_LIST(const struct ks_column *) columns;
    uint64_t seed;
    bool rows_may_meet; /* otherwise it has only inserts, and no constraint */
};

struct target {
    const struct ks_write *write;
    struct table *table;
    int *cells; /* for each of the table's columns */
    struct ks_sql_comparison *comparisons;
    int width; /* how many of a row's first cells include those */
};

struct survey {
    const struct ks_sql_dialect *dialect;
    struct ks_arena *arena;
    struct ks_map tables, targets;
    KS_LIST(struct target *) list;
};

/* An insert has no keys, so any of its cells will do. */
static int key_cells(const struct ks_write *write)
{
    return write->key_count ? write->key_count : write->column_count;
}

static bool notices_order(const struct ks_live_table *live, const struct ks_write *write)
{
    const struct ks_sql_traits *traits = ks_sql_traits(live);
    ks_each(column, &live->columns)
        if (ks_sql_column_traits(live, column)->from_sequence && write->op != KS_DELETE &&
            (ks_cell_named(write, column->name) < 0 ||
             ks_sql_cell_varies(write, ks_cell_named(write, column->name))))
            return true;
    return traits->watched || traits->row_triggers || traits->refers || traits->referenced ||
           traits->checked_late || traits->checks_read;
}

static bool tells_rows_apart(const struct survey *s, const struct ks_live_table *live,
                             const struct ks_column *column)
{
    ks_each(constraint, &ks_sql_traits(live)->constraints) {
        bool included = false;
        ks_each(name, constraint)
            included |= strcmp(*name, column->name) == 0;
        if (!included)
            return false;
    }
    const struct ks_sql_column_traits *traits =
        ks_sql_column_traits(live, ks_live_column(live, column->name));
    return s->dialect->comparison(column->wire).has_equality && !traits->folds && !traits->stamped;
}

static struct table *table_for(struct survey *s, const struct ks_target *target)
{
    const char *name = ks_format(s->arena, "%s.%s", target->live->schema, target->live->name);
    struct table *table = ks_map_find(&s->tables, name);
    if (table)
        return table;
    table = ks_new(s->arena, struct table);
    table->seed = ks_hash(name, strlen(name));
    table->rows_may_meet = ks_sql_traits(target->live)->constraints.count > 0;
    ks_map_set(&s->tables, s->arena, name, table);
    for (int cell = 0; cell < key_cells(target->write); cell++)
        if (tells_rows_apart(s, target->live, ks_cell_column(target->write, cell)))
            ks_push(s->arena, &table->columns, ks_cell_column(target->write, cell));
    return table;
}

/* Leaves the table with those of its columns that are keys of this write too. */
static void narrow(struct table *table, const struct ks_write *write)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct ks_column *column = table->columns.items[i];
        int cell = ks_cell_named(write, column->name);
        if (cell >= 0 && cell < key_cells(write) &&
            ks_cell_column(write, cell)->wire == column->wire)
            table->columns.items[kept++] = column;
    }
    table->columns.count = kept;
    table->rows_may_meet |= write->op != KS_INSERT;
}

/* NULL if its rows have to stay in one transaction. */
static struct target *target_for(struct survey *s, const struct ks_target *given)
{
    uintptr_t key = (uintptr_t)given;
    struct target *target = ks_map_get(&s->targets, &key, sizeof key);
    if (target)
        return target;
    if (notices_order(given->live, given->write))
        return NULL;
    target = ks_new(s->arena, struct target);
    *target = (struct target){.write = given->write, .table = table_for(s, given)};
    narrow(target->table, given->write);
    ks_map_put(&s->targets, s->arena, &key, sizeof key, target);
    ks_push(s->arena, &s->list, target);
    return target->table->columns.count || !target->table->rows_may_meet ? target : NULL;
}

static void find_cells(const struct survey *s, struct target *target)
{
    size_t count = target->table->columns.count;
    target->cells = ks_new_array(s->arena, int, count);
    target->comparisons = ks_new_array(s->arena, struct ks_sql_comparison, count);
    for (size_t i = 0; i < count; i++) {
        const struct ks_column *column = target->table->columns.items[i];
        target->cells[i] = ks_cell_named(target->write, column->name);
        target->width = MAX(target->width, target->cells[i] + 1);
        target->comparisons[i] = s->dialect->comparison(column->wire);
    }
}

static uint64_t hash_row(const struct survey *s, const struct target *target, const ks_u8 *row,
                         struct ks_buffer *canonical)
{
    struct ks_sql_cell cells[target->width];
    s->dialect->split(row, target->width, cells);
    uint64_t hash = target->table->seed;
    for (size_t i = 0; i < target->table->columns.count; i++) {
        struct ks_sql_cell cell = cells[target->cells[i]];
        if (cell.size > 0 && target->comparisons[i].put_canonical) {
            ks_buffer_truncate(canonical, 0);
            target->comparisons[i].put_canonical(canonical, cell);
            cell = (struct ks_sql_cell){canonical->start, (int32_t)ks_buffer_size(canonical)};
        }
        hash = hash * 31 + (cell.size > 0 ? ks_hash(cell.bytes, (size_t)cell.size) : 0);
    }
    return hash;
}

/* A slot holds the hash's upper half, with the share in place of its lowest bits; 0 is empty. */
static bool rows_keep_to_shares(const struct survey *s, const struct ks_batch *batch,
                                struct target *const *targets, const uint8_t *share_of_row)
{
    size_t size = 1;
    while (size < 2 * batch->rows.count)
        size *= 2;
    uint32_t *slots = ks_new_array(s->arena, uint32_t, size);
    struct ks_buffer canonical = {0};
    bool apart = true;
    for (size_t row = 0; row < batch->rows.count && apart; row++) {
        if (row + LOOK_AHEAD < batch->rows.count)
            __builtin_prefetch(batch->bytes + batch->rows.items[row + LOOK_AHEAD].start);
        if (!targets[row]->table->rows_may_meet)
            continue;
        const ks_u8 *bytes = batch->bytes + batch->rows.items[row].start;
        uint64_t hash = hash_row(s, targets[row], bytes, &canonical);
        uint32_t tag = ((uint32_t)(hash >> 32) | 1U << 31) & ~(KS_MOST_SHARES - 1U);
        size_t at = hash & (size - 1);
        while (slots[at] && (slots[at] ^ tag) >= KS_MOST_SHARES)
            at = (at + 1) & (size - 1);
        apart = !slots[at] || slots[at] == (tag | share_of_row[row]);
        slots[at] = tag | share_of_row[row];
    }
    ks_buffer_free(&canonical);
    return apart;
}

bool ks_sql_can_share(struct ks_sink *sink, const struct ks_batch *batch,
                      const uint8_t *share_of_row)
{
    struct survey s = {.dialect = sink->dialect, .arena = &sink->arena};
    if (sink->turns.awaited) /* its rows keep meeting those of other workers */
        return false;
    ks_arena_reset(s.arena);
    const struct ks_batch_row *rows = batch->rows.items;
    struct target **targets =
        (struct target **)ks_take(s.arena, batch->rows.count * sizeof *targets);
    for (size_t i = 0; i < batch->rows.count; i++) {
        bool is_same = i && rows[i].target == rows[i - 1].target;
        if (!(targets[i] = is_same ? targets[i - 1] : target_for(&s, rows[i].target)))
            return false;
    }
    bool rows_may_meet = false;
    ks_each(target, &s.list) {
        find_cells(&s, *target);
        rows_may_meet |= (*target)->table->rows_may_meet;
    }
    return !rows_may_meet || rows_keep_to_shares(&s, batch, targets, share_of_row);
}
