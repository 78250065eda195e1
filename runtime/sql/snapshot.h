/* The part of a driver that reads rows back, for the engine's struct ks_snapshot_ops. */
#pragma once

#include "runtime/sink/snapshot.h"
#include "runtime/sql/session.h"

struct ks_sql_reader {
    /* Begins a transaction that sees one moment, and has no time limit. The tables are quoted. */
    void (*begin)(struct ks_sink *sink, const struct ks_strings *tables);

    /* Sets the form, and whatever else the engine's first guess has wrong. */
    void (*adjust)(struct ks_sink *sink, struct ks_reading *reading);

    /* Optional. What to select for the column, given its quoted name. */
    const char *(*selection)(struct ks_arena *arena, const struct ks_reading *reading,
                             const char *name);

    /* Runs the query. It holds only a few rows at a time, and calls ks_sql_found for each. */
    void (*scan)(struct ks_sink *sink, const char *query, struct ks_scan *scan);

    /* Of a cell of generated code that has a value. */
    void (*put_image)(struct ks_buffer *out, int form, int wire, struct ks_sql_cell cell);

    /* Needed where a column `is_parsed`. Queries for the spelling of each text, in their order. */
    void (*query_spellings)(struct ks_sink *sink, const struct ks_live_column *column,
                            const char *const *texts, size_t count);
};

/* Hands over the images that have been appended to the scan's row. */
static inline void ks_sql_found(struct ks_scan *scan)
{
    scan->found(scan);
    scan->row.at = scan->row.start;
}
