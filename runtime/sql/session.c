#include "runtime/sql/session.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/try.h"
#include "runtime/codecs/number.h"
#include "runtime/sql/own_tables.h"

struct ks_sink *ks_sql_open(const struct ks_sql_dialect *dialect,
                            const struct ks_sql_driver *driver, const struct ks_setting *settings,
                            const char *group)
{
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){
        .dialect = dialect,
        .driver = driver,
        .link = memset(ks_resize(NULL, driver->link_size), 0, driver->link_size),
        .settings = settings,
        .group = group,
        .clean_rows = UINT32_MAX, /* so batches start out whole */
        .rows_to_screen = KS_SQL_FIRST_SCREENED,
    };
    return sink;
}

void ks_sql_close(struct ks_sink *sink)
{
    sink->driver->close(sink);
    ks_arena_free(&sink->arena);
    ks_arena_free(&sink->names);
    free(sink->link);
    free(sink);
}

static void reset(struct ks_sink *sink, struct ks_error *error)
{
    ks_arena_reset(&sink->arena);
    sink->status = KS_OK;
    sink->error = error;
    sink->patience = 0;
    sink->is_loading = false;
    sink->is_undone = false;
}

enum ks_status ks_sql_connect(struct ks_sink *sink, struct ks_error *error)
{
    reset(sink, error);
    ks_arena_reset(&sink->names);
    sink->round_trip = 0;
    sink->has_offsets = sink->has_letters = sink->is_open = false;
    struct ks_settings reader = {.list = sink->settings, .arena = &sink->names, .error = error};
    KS_TRY(ks_own_tables_read(&reader, &sink->own_schema, &sink->letters_table));
    sink->driver->connect(sink);
    sink->is_connected = !sink->status;
    return ks_sql_end(sink);
}

enum ks_status ks_sql_ping(struct ks_sink *sink, struct ks_error *error)
{
    reset(sink, error);
    sink->driver->execute(sink, "SELECT 1");
    return ks_sql_end(sink);
}

void ks_sql_start(struct ks_sink *sink, struct ks_error *error)
{
    reset(sink, error);
    if (!sink->is_connected)
        ks_sql_fail(sink, KS_OUTAGE, "not connected");
    ks_sql_watch(sink);
    if (sink->is_open)
        sink->driver->roll_back(sink);
    sink->is_open = false;
}

enum ks_status ks_sql_end(struct ks_sink *sink)
{
    if (!sink->is_open)
        sink->driver->commit(sink);
    if (sink->status)
        sink->driver->roll_back(sink);
    ks_wait_end(&sink->watch.wait);
    return sink->status;
}

void ks_sql_fail(struct ks_sink *sink, enum ks_status status, const char *format, ...)
{
    if (sink->status)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *why = ks_vformat(&sink->arena, format, arguments);
    va_end(arguments);
    sink->status = ks_fail(sink->error, status, "%s: %s", sink->name, why);
}

void ks_sql_amend(struct ks_sink *sink, enum ks_status status, const char *more)
{
    sink->status = ks_fail(sink->error, status, "%s, %s", sink->error->text, more);
}

bool ks_sql_wait(struct ks_sink *sink)
{
    if (sink->driver->wait)
        sink->driver->wait(sink);
    return !sink->status;
}

bool ks_sql_fetch(struct ks_sink *sink)
{
    sink->next_field = 0;
    return !sink->status && sink->driver->fetch(sink);
}

static struct ks_value next_field(struct ks_sink *sink, bool binary, struct ks_arena *arena)
{
    return sink->status ? (struct ks_value){.null = KS_NULL}
                        : sink->driver->field(sink, sink->next_field++, binary, arena);
}

struct ks_value ks_sql_next_bytes(struct ks_sink *sink, struct ks_arena *arena)
{
    return next_field(sink, true, arena);
}

const char *ks_sql_next_text(struct ks_sink *sink, struct ks_arena *arena)
{
    return (const char *)next_field(sink, false, arena).p;
}

struct ks_value ks_sql_next_number(struct ks_sink *sink)
{
    const char *text = ks_sql_next_text(sink, &sink->arena);
    int64_t number = 0;
    const char *why = text ? ks_parse_integer(text, strlen(text), &number) : NULL;
    if (why)
        ks_sql_fail(sink, KS_FAULT, "the stored value %s %s", text, why);
    return (struct ks_value){.i = number, .null = text ? 0 : KS_NULL};
}

bool ks_sql_next_flag(struct ks_sink *sink)
{
    const char *text = ks_sql_next_text(sink, &sink->arena);
    return text && (*text == 't' || *text == '1');
}

struct ks_cursor ks_sql_row_key(const struct ks_sql_dialect *dialect, const struct ks_write *write,
                                const ks_u8 *bytes)
{
    int count = write->key_count;
    if (!count)
        return (struct ks_cursor){bytes, bytes};
    struct ks_sql_cell keys[count];
    dialect->split(bytes, count, keys);
    struct ks_sql_cell last = keys[count - 1];
    return (struct ks_cursor){keys->bytes - sizeof keys->size,
                              last.bytes + (last.size > 0 ? last.size : 0)};
}

struct ks_cursor ks_sql_row_cell(const struct ks_sql_dialect *dialect, const ks_u8 *bytes, int cell)
{
    struct ks_sql_cell cells[cell + 1];
    dialect->split(bytes, cell + 1, cells);
    const ks_u8 *start = cells[cell].bytes;
    return (struct ks_cursor){start, cells[cell].size > 0 ? start + cells[cell].size : start};
}
