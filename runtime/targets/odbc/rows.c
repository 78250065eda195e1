#include "runtime/targets/odbc/rows.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/sql/partial.h"

enum {
    MOST_LOOKED_UP = 250 /* keys in one query, each of which is a column of its answer */
};

/* Rows that go into the same parameter arrays. */
struct run {
    struct ks_arena arena;
    const struct ks_target *target; /* of the last row */
    const struct ks_odbc_dml *dml;
    KS_LIST(struct ks_odbc_cell *) rows;
    struct ks_map keys;
    size_t unmatched; /* in the runs so far */
};

static struct ks_odbc_cell *cells_of(const struct ks_odbc_sender *sender,
                                     const struct ks_batch_row *row, struct ks_arena *arena)
{
    int count = row->target->write->column_count;
    struct ks_odbc_cell *cells = ks_new_array(arena, struct ks_odbc_cell, count);
    const ks_u8 *at = sender->batch->bytes + row->start;
    for (int i = 0; i < count; i++)
        cells[i] = ks_odbc_next_cell(&at);
    return cells;
}

static struct ks_odbc_rows rows_of(const struct ks_odbc_sender *sender,
                                   const struct ks_target *target, struct ks_arena *arena)
{
    return (struct ks_odbc_rows){
        .dialect = &sender->link->dialect,
        .table = ks_sql_table(arena, target->live->schema, target->live->name),
        .write = target->write,
    };
}

/* Routes and schema versions that write alike get the same pointer, and so share a run. */
static const struct ks_odbc_dml *shared_statements(struct ks_odbc_sender *sender,
                                                   const struct ks_target *target)
{
    struct ks_arena *arena = &sender->link->arena;
    uintptr_t address = (uintptr_t)target;
    const struct ks_odbc_dml *shared = ks_map_get(&sender->by_target, &address, sizeof address);
    if (shared)
        return shared;

    struct ks_odbc_rows rows = rows_of(sender, target, arena);
    struct ks_odbc_dml dml = ks_odbc_dml(arena, &rows);
    bool is_empty = !dml.count; /* and so does not say which table and keys it is for */
    struct ks_buffer buffer = {0};
    ks_printf(&buffer, "%d ", target->write->may_miss);
    ks_each(statement, &dml) {
        ks_puts(&buffer, statement->sql);
        ks_each(parameter, &statement->parameters)
            ks_printf(&buffer, " %d", parameter->cell);
    }
    const char *text = ks_buffer_finish(&buffer, arena);
    shared = is_empty ? NULL : ks_map_find(&sender->by_text, text);
    if (!shared)
        shared = ks_copy(arena, &dml, sizeof dml);
    ks_map_set(&sender->by_text, arena, text, shared);
    ks_map_put(&sender->by_target, arena, &address, sizeof address, shared);
    return shared;
}

/* Keys that the database takes for equal hash alike: it may ignore blanks at the end of text, and
 * the sign of a zero. A collision only ends a run early. */
static uint64_t hash_key(const struct ks_write *write, const struct ks_odbc_cell *cells)
{
    uint64_t hash = 0;
    for (int i = 0; i < write->key_count; i++) {
        size_t size = cells[i].size > 0 ? (size_t)cells[i].size : 0;
        while (size && cells[i].bytes[size - 1] == ' ')
            size--;
        size_t sign = size == 2 && memcmp(cells[i].bytes, "-0", 2) == 0;
        hash = hash * 31 + ks_hash(cells[i].bytes + sign, size - sign);
    }
    return hash;
}

/* A driver's count of changed rows would not do: newer_by leaves some alone, a key may have
 * several, and drivers count an array's in different ways. */
static void count_unmatched(struct ks_odbc_sender *sender, struct run *run,
                            const struct ks_target *target, struct ks_odbc_cell *const *rows,
                            size_t count)
{
    if (!ks_counts_misses(target->write))
        return;
    struct ks_odbc_rows kind = rows_of(sender, target, &run->arena);
    size_t width = (size_t)target->write->key_count;
    for (size_t done = 0, size; done < count; done += size) {
        size = count - done < MOST_LOOKED_UP ? count - done : MOST_LOOKED_UP;
        struct ks_odbc_cell *keys = ks_new_array(&run->arena, struct ks_odbc_cell, size * width);
        for (size_t i = 0; i < size; i++)
            memcpy(keys + i * width, rows[done + i], width * sizeof *keys);
        struct ks_odbc_statement query = ks_odbc_presence(&run->arena, &kind, (int)size);
        ks_odbc_execute(sender->link, &query, &keys, 1);
        if (!ks_odbc_fetch(sender->link))
            return;
        for (int field = 1; field <= (int)size; field++)
            run->unmatched += !ks_odbc_get_number(sender->link, field).i;
    }
}

static void flush(struct ks_odbc_sender *sender, struct run *run)
{
    if (!run->rows.count)
        return;
    count_unmatched(sender, run, run->target, run->rows.items, run->rows.count);
    ks_each(statement, run->dml)
        ks_odbc_execute(sender->link, statement, run->rows.items, run->rows.count);
    run->rows.count = 0;
    run->keys = (struct ks_map){0};
}

static void add(struct ks_odbc_sender *sender, struct run *run, const struct ks_target *target,
                struct ks_odbc_cell *cells)
{
    const struct ks_odbc_dml *dml = shared_statements(sender, target);
    bool needs_distinct_keys = dml->count > 1;
    uint64_t key = needs_distinct_keys ? hash_key(target->write, cells) : 0;
    if (dml != run->dml || (needs_distinct_keys && ks_map_get(&run->keys, &key, sizeof key)))
        flush(sender, run);
    if (needs_distinct_keys)
        ks_map_put(&run->keys, &run->arena, &key, sizeof key, cells);
    run->target = target;
    run->dml = dml;
    ks_push(&run->arena, &run->rows, cells);
}

static void send_partial(struct ks_odbc_sender *sender, const struct ks_target *target,
                         struct ks_odbc_cell *cells, struct ks_arena *arena)
{
    struct ks_odbc_link *link = sender->link;
    struct ks_odbc_rows rows = rows_of(sender, target, arena);
    rows.partial = cells;
    struct ks_odbc_dml dml = ks_odbc_dml(arena, &rows);
    ks_each(statement, &dml) {
        const char *column = ks_odbc_column(target->write, statement->cell)->name;
        ks_odbc_execute(link, statement, &cells, 1);
        if (statement->must_find && !ks_odbc_fetch(link))
            ks_odbc_fail(link, KS_REFUSED, KS_MISSING_ROW_REFUSAL, column, target->table);
        if (statement->must_not_find && ks_odbc_fetch(link))
            ks_odbc_fail(link, KS_REFUSED, KS_GUARD_REFUSAL, column, target->table);
    }
}

size_t ks_odbc_send(struct ks_odbc_sender *sender, size_t start, size_t end)
{
    struct run run = {0};
    for (size_t i = start; i < end && !sender->link->status; i++) {
        const struct ks_batch_row *row = &sender->batch->rows.items[i];
        struct ks_odbc_cell *cells = cells_of(sender, row, &run.arena);
        if (row->partial) {
            flush(sender, &run);
            count_unmatched(sender, &run, row->target, &cells, 1);
            send_partial(sender, row->target, cells, &run.arena);
        } else {
            add(sender, &run, row->target, cells);
        }
    }
    flush(sender, &run);
    ks_arena_free(&run.arena);
    return run.unmatched;
}
