/* Stands in for a sink, and prints what that sink would be sent: a line of JSON for each row. */
#pragma once

#include "runtime/sink/sink.h"

/* It has no `open` of its own. */
extern const struct ks_sink_kind ks_dry_run_sink;

struct ks_sink *ks_dry_run_open(const struct ks_sink_kind *real);

/* Appends the row as {"op", "table", "row"}. */
enum ks_status ks_dry_run_describe(const struct ks_sink_kind *real, const struct ks_batch *batch,
                                   const struct ks_batch_row *row, struct ks_buffer *line,
                                   struct ks_error *error);
