#include "runtime/targets/postgres/postgres.h"

#include <stdlib.h>

#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/sql/own_tables.h"
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/print.h"

static struct ks_sink *open_sink(const struct ks_setting *settings, const char *group)
{
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    /* No record has ever been refused, so batches start out whole. */
    *sink = (struct ks_sink){.settings = settings, .group = group, .pace.clean = UINT32_MAX};
    return sink;
}

static void close_sink(struct ks_sink *sink)
{
    ks_pg_disconnect(&sink->link);
    PQfreeCancel(sink->canceller);
    ks_arena_free(&sink->names);
    free(sink);
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    ks_arena_reset(&sink->names);
    struct ks_settings reader = {.list = sink->settings, .arena = &sink->names, .error = error};
    sink->has_offsets = sink->has_letters_table = false;
    KS_TRY(ks_own_tables_read(&reader, &sink->own_schema, &sink->letters_table));
    KS_TRY(ks_pg_connect(&sink->link, sink->settings, error));
    PQfreeCancel(sink->canceller);
    sink->canceller = PQgetCancel(sink->link.conn);
    return KS_OK;
}

static void cancel(struct ks_sink *sink)
{
    char why[256];
    if (!PQcancel(sink->canceller, why, sizeof why))
        ks_log(KS_DEBUG, "%s", why);
}

static struct ks_cursor row_key(const struct ks_write *write, const ks_u8 *bytes)
{
    const ks_u8 *first = bytes + sizeof(int16_t), *end = first; /* after the count of cells */
    for (int cell = 0; cell < write->key_count; cell++)
        end = ks_pg_next_cell(end);
    return (struct ks_cursor){first, end};
}

const struct ks_sink_kind ks_postgres_sink = {
    .name = "postgres",
    .open = open_sink,
    .close = close_sink,
    .connect = connect_sink,
    .write = ks_pg_write,
    .cancel = cancel,
    .dead_letters = ks_pg_read_letters,
    .print_row = ks_pg_print_row,
    .row_key = row_key,
    .offsets = &ks_pg_offset_ops,
    .tables = &ks_pg_table_ops,
};
