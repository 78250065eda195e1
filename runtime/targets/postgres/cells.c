#include "runtime/targets/postgres/cells.h"

#include "runtime/targets/postgres/dml.h"
#include "runtime/targets/postgres/print.h"

static void put32(struct ks_buffer *buffer, int64_t number)
{
    buffer->at = ks_pg_put32(ks_buffer_room(buffer, KS_PG_LENGTH_SIZE), number);
}

void ks_pg_argument_start(struct ks_pg_argument *argument, int wire, size_t rows)
{
    *argument = (struct ks_pg_argument){.wire = wire, .many = rows > 1};
    if (!argument->many)
        return;
    uint32_t element = ks_pg_element_oid(ks_pg_travels_as_text(wire) ? KS_PG_TEXT : wire);
    /* Dimensions, flags, element type, length, lower bound. */
    const uint32_t header[] = {1, 0, element, (uint32_t)rows, 1};
    for (size_t i = 0; i < KS_COUNT(header); i++)
        put32(&argument->bytes, header[i]);
}

void ks_pg_argument_add(struct ks_pg_argument *argument, struct ks_sql_cell cell)
{
    struct ks_buffer *out = &argument->bytes;
    if (argument->many)
        put32(out, cell.size < 0 ? KS_SQL_NULL_CELL : cell.size);
    else
        argument->null = cell.size < 0;
    if (cell.size < 0)
        return;
    if (!(argument->wire & KS_PG_ARRAY)) {
        ks_put(out, cell.bytes, (size_t)cell.size);
        return;
    }
    size_t start = ks_buffer_size(out);
    ks_pg_cell_text(argument->wire, cell.bytes, (size_t)cell.size, out);
    if (argument->many)
        ks_pg_put32(out->start + start - KS_PG_LENGTH_SIZE, (int64_t)(ks_buffer_size(out) - start));
}

/* The server hangs up on a message of 1 GB, which would pass for an outage. Earlier commands are
 * answered first, since a failure among them has to count before this one. */
static void refuse_size(struct ks_sink *sink, struct ks_pg_command command)
{
    if (!ks_sql_wait(sink))
        return;
    PQclear(sink->link->result);
    sink->link->result = NULL;
    sink->link->failed = command;
    ks_sql_fail(sink, command.step ? KS_REFUSED : KS_FAULT,
                "one statement would carry more than %d MiB", KS_MAX_WRITTEN_MIB);
}

void ks_pg_send_arguments(struct ks_sink *sink, struct ks_pg_command command,
                          struct ks_pg_argument *arguments, int count, bool reuse)
{
    /* A table has at most 1600 columns. */
    const char *values[count + 1];
    int sizes[count + 1], formats[count + 1];
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        struct ks_pg_argument *argument = &arguments[i];
        values[i] = argument->null ? NULL : ks_buffer_text(&argument->bytes);
        sizes[i] = (int)ks_buffer_size(&argument->bytes);
        total += ks_buffer_size(&argument->bytes);
        formats[i] = argument->many || !ks_pg_travels_as_text(argument->wire);
    }
    if (total > (size_t)KS_MAX_WRITTEN_MIB << 20)
        refuse_size(sink, command);
    else
        ks_pg_pipe(sink, command, &(struct ks_pg_parameters){count, values, sizes, formats}, reuse);
    for (int i = 0; i < count; i++)
        ks_buffer_free(&arguments[i].bytes);
}
