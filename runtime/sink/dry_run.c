#include "runtime/sink/dry_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/output.h"
#include "runtime/base/try.h"
#include "runtime/codecs/quote.h"

struct ks_sink {
    const struct ks_sink_kind *real;
    struct ks_buffer line;
};

static const char *const op_names[] = {
    [KS_INSERT] = "insert", [KS_INSERT_IGNORE] = "insert_ignore",
    [KS_UPSERT] = "upsert", [KS_UPDATE] = "update",
    [KS_DELETE] = "delete", [KS_TRUNCATE] = "truncate",
};

struct ks_sink *ks_dry_run_open(const struct ks_sink_kind *real)
{
    struct ks_sink *sink = ks_resize(NULL, sizeof *sink);
    *sink = (struct ks_sink){.real = real};
    return sink;
}

static void close_sink(struct ks_sink *sink)
{
    ks_buffer_free(&sink->line);
    free(sink);
}

static enum ks_status connect_sink(struct ks_sink *sink, struct ks_error *error)
{
    (void)sink;
    (void)error;
    return KS_OK;
}

static void put_member(struct ks_buffer *line, const char *name, const char *text)
{
    ks_printf(line, "\"%s\":", name);
    ks_json_quote(line, text, strlen(text));
    ks_putc(line, ',');
}

enum ks_status ks_dry_run_describe(const struct ks_sink_kind *real, const struct ks_batch *batch,
                                   const struct ks_batch_row *row, struct ks_buffer *line,
                                   struct ks_error *error)
{
    const struct ks_target *target = row->target;
    ks_putc(line, '{');
    put_member(line, "op", op_names[target->write->op]);
    if (target->schema)
        put_member(line, "schema", target->schema);
    put_member(line, "table", target->table);
    ks_puts(line, "\"row\":");
    real->print_row(target->write, batch->bytes + row->start, row->size, line);
    ks_putc(line, '}');
    if (ks_buffer_is_overlong(line))
        return ks_fail(error, KS_FAULT,
                       "cannot print a row for \"%s\": as JSON it takes more than %d MiB",
                       target->table, KS_MAX_WRITTEN_MIB);
    return KS_OK;
}

static enum ks_status write_batch(struct ks_sink *sink, struct ks_batch *batch,
                                  struct ks_error *error)
{
    KS_TRY(batch->settle(batch, error));
    ks_each(row, &batch->rows) {
        ks_buffer_truncate(&sink->line, 0);
        KS_TRY(ks_dry_run_describe(sink->real, batch, row, &sink->line, error));
        puts(ks_buffer_text(&sink->line));
    }
    return ks_flush_output(error);
}

const struct ks_sink_kind ks_dry_run_sink = {
    .name = "dry run",
    .close = close_sink,
    .connect = connect_sink,
    .write = write_batch,
};
