/* What `kspec verify` asks of a sink: its rows, offsets and dead letters as of one moment, and the
 * rows of generated code in the same form. None of it changes anything. */
#pragma once

#include "runtime/sink/image.h"
#include "runtime/sink/sink.h"

/* How a column's values are read and compared. */
struct ks_reading {
    const struct ks_live_column *live; /* NULL for one that the table lacks */
    int form;                          /* the sink's own */
    bool is_parsed;                    /* only the server knows what it makes of a text */
    bool folds;                        /* different texts may be one key */
    bool is_stamped;                   /* a trigger sets it to the time */
    bool has_default;                  /* other than NULL */
};

struct ks_scan {
    const struct ks_live_table *live;
    const struct ks_reading *columns;
    size_t count;

    /* Called with each row's images in `row`, to which it may append. */
    void (*found)(struct ks_scan *scan);
    struct ks_buffer row;
};

/* Where each of some columns is in the rows of one write. */
struct ks_row_layout {
    const struct ks_write *write;
    const struct ks_reading *columns;
    const int *cells; /* -1 for none */
    size_t count;
};

struct ks_snapshot_ops {
    /* In place of the sink's own `connect`. What the role may not write is then no obstacle. */
    enum ks_status (*connect)(struct ks_sink *sink, struct ks_error *error);

    /* Takes a snapshot in which these tables exist, and gives their descriptions and every group's
     * offsets as of then. It ends any earlier one, and lasts until `end` or a failure. */
    enum ks_status (*begin)(struct ks_sink *sink, struct ks_table_request *tables, size_t count,
                            struct ks_arena *arena, struct ks_positions *offsets,
                            struct ks_error *error);
    void (*end)(struct ks_sink *sink);

    /* Within the snapshot. The second gives the place of each of the group's letters. */
    enum ks_status (*scan)(struct ks_sink *sink, struct ks_scan *scan, struct ks_error *error);
    enum ks_status (*scan_letters)(struct ks_sink *sink,
                                   void (*found)(void *context, const struct ks_position *place),
                                   void *context, struct ks_error *error);

    /* Outside it. Replaces each text with the one that a column which `is_parsed` would show for
     * it, unless the server refuses that text. */
    enum ks_status (*respell)(struct ks_sink *sink, const struct ks_live_column *column,
                              const char **texts, size_t count, struct ks_arena *arena,
                              struct ks_error *error);

    /* These do no I/O. The second returns whether each image is a value or NULL. */
    struct ks_reading (*reading)(struct ks_sink *sink, const struct ks_live_table *live,
                                 const struct ks_live_column *column);
    bool (*put_images)(struct ks_sink *sink, const struct ks_row_layout *layout, const ks_u8 *row,
                       struct ks_buffer *out);
};
