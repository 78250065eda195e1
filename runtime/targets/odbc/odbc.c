#include "runtime/targets/odbc/odbc.h"

#include <stdlib.h>

#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/sql/own_tables.h"

static struct ks_sink *open_sink(const struct ks_odbc_dialect *dialect,
                                 const struct ks_setting *settings, const char *group)
{
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){
        .dialect = dialect, .settings = settings, .group = group, .link.dialect = *dialect};
    return sink;
}

static struct ks_sink *open_oracle(const struct ks_setting *settings, const char *group)
{
    return open_sink(&ks_oracle_dialect, settings, group);
}

static struct ks_sink *open_netezza(const struct ks_setting *settings, const char *group)
{
    return open_sink(&ks_netezza_dialect, settings, group);
}

static void close_sink(struct ks_sink *sink)
{
    ks_odbc_disconnect(&sink->link);
    ks_arena_free(&sink->link.arena);
    ks_arena_free(&sink->names);
    free(sink);
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    ks_arena_reset(&sink->names);
    struct ks_settings reader = {.list = sink->settings, .arena = &sink->names, .error = error};
    sink->has_offsets = sink->has_letters_table = false;
    KS_TRY(ks_own_tables_read(&reader, &sink->own_schema, &sink->letters_table));
    return ks_odbc_connect(&sink->link, sink->dialect, sink->settings, error);
}

static struct ks_cursor row_key(const struct ks_write *write, const ks_u8 *bytes)
{
    struct ks_cursor key = {bytes, bytes};
    for (int cell = 0; cell < write->key_count; cell++)
        ks_odbc_next_cell(&key.end);
    return key;
}

#define SHARED_PARTS                                                                          \
    .close = close_sink, .connect = connect_sink, .write = ks_odbc_write,                     \
    .dead_letters = ks_odbc_read_letters, .print_row = ks_odbc_print_row, .row_key = row_key, \
    .offsets = &ks_odbc_offset_ops, .tables = &ks_odbc_table_ops

const struct ks_sink_kind ks_oracle_sink = {.name = "oracle", .open = open_oracle, SHARED_PARTS};
const struct ks_sink_kind ks_netezza_sink = {.name = "netezza", .open = open_netezza, SHARED_PARTS};
