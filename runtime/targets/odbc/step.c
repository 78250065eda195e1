/* Sends a step's rows as parameter arrays. */
#include "runtime/targets/odbc/link.h"

enum {
    MOST_SENT = 1000,
    MOST_LOOKED_UP = 250 /* keys in one query, each of which is a column of its answer */
};

/* A driver's count of changed rows would not do: newer_by leaves some alone, a key may have
 * several, and drivers count an array's in different ways. */
static void find_unmatched(struct ks_sink *sink, const struct ks_sql_step *part,
                           struct ks_arena *arena)
{
    struct ks_odbc_rows rows = ks_odbc_rows(arena, part->kind);
    size_t width = (size_t)rows.write->key_count;
    for (size_t done = 0, size; done < part->count; done += size) {
        size = part->count - done < MOST_LOOKED_UP ? part->count - done : MOST_LOOKED_UP;
        struct ks_sql_cell *keys = ks_new_array(arena, struct ks_sql_cell, size * width);
        for (size_t i = 0; i < size; i++)
            ks_odbc_split(part->rows[done + i]->bytes, (int)width, keys + i * width);
        struct ks_odbc_statement query = ks_odbc_presence(arena, &rows, (int)size);
        ks_odbc_execute(sink->link, &query, &keys, 1);
        if (!ks_sql_fetch(sink))
            return;
        for (size_t i = 0; i < size; i++)
            part->rows[done + i]->unmatched = !ks_sql_next_number(sink).i;
    }
}

static void send_part(struct ks_sink *sink, const struct ks_sql_step *part, struct ks_arena *arena)
{
    const struct ks_sql_kind *kind = part->kind;
    const struct ks_odbc_dml *dml = kind->statements;
    struct ks_sql_cell **rows = ks_new_array(arena, struct ks_sql_cell *, part->count);
    for (size_t i = 0; i < part->count; i++) {
        rows[i] = ks_new_array(arena, struct ks_sql_cell, kind->write->column_count);
        ks_odbc_split(part->rows[i]->bytes, kind->write->column_count, rows[i]);
    }
    if (ks_counts_misses(kind->write))
        find_unmatched(sink, part, arena);
    ks_each(statement, dml) {
        ks_odbc_execute(sink->link, statement, rows, part->count);
        if (statement->must_find && !ks_sql_fetch(sink))
            ks_sql_fail(sink, KS_REFUSED, "%s", ks_sql_missing_row(arena, kind));
        if (statement->must_not_find && ks_sql_fetch(sink))
            ks_sql_fail(sink, KS_REFUSED, "%s", ks_sql_guard_refusal(arena, kind, statement->cell));
    }
}

/* The queries that vouch for a partial row answer for just one. */
void ks_odbc_send(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_sql_kind *kind = step->kind;
    size_t most = kind->singly || kind->unchanged || kind->guarded ? 1 : MOST_SENT;
    struct ks_arena arena = {0};
    for (size_t done = 0; done < step->count && !sink->status; done += most) {
        size_t count = step->count - done < most ? step->count - done : most;
        send_part(sink, &(struct ks_sql_step){kind, step->rows + done, .count = count}, &arena);
        ks_arena_reset(&arena);
    }
    ks_arena_free(&arena);
}
