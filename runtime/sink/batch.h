/* A run of records, decoded: what one transaction writes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/catalogue/catalogue.h"
#include "runtime/source/source.h"

/* Where one kind of row goes. It outlives every batch that points at it. */
struct ks_target {
    const struct ks_write *write;
    const char *schema, *table; /* resolved; schema may be NULL */

    /* The table that the rows fit. Targets in one table share the pointer. */
    const struct ks_live_table *live;

    /* For ordering.c. */
    struct ks_write_shape *shape;
    unsigned shape_generation;

    uint64_t noted_in; /* for ks_belonging_foresee: the last attempt that had a row for it */
};

struct ks_batch_row {
    struct ks_target *target;
    uint32_t start, size; /* in the batch's bytes; rows lie back to back */
    uint32_t record;
    bool partial : 1;   /* holds a KS_UNCHANGED or KS_GUARDED value */
    uint32_t item : 29; /* its first in the batch's `items`, from 1; 0 outside any `for_each` */

    /* The source has changed a key: this deletes the old one, or is the upsert of the new one that
     * belongs to the table's last such delete. */
    bool leaves_key : 1, takes_key : 1;
};

/* Where one loop of a `for_each` was when a row was made. The loops within it follow. */
struct ks_item {
    const char *path; /* as in "lines[]" */
    int32_t index;
    bool is_innermost;
};

struct ks_dead_letter {
    const struct ks_message *message; /* with the original bytes */
    const char *stage, *error;
};

/* The format_version of a letter in a table. A reader that knew only the first would take the
 * second for a tombstone. */
enum ks_letter_format {
    KS_LETTER_BYTES = 1,
    KS_LETTER_COORDINATES = 2,
    KS_NEWEST_LETTER_FORMAT = KS_LETTER_COORDINATES,
};

static inline enum ks_letter_format ks_letter_format(const struct ks_dead_letter *letter)
{
    return letter->message->only_coordinates ? KS_LETTER_COORDINATES : KS_LETTER_BYTES;
}

/* A compare-and-set of one partition's stored offset. */
struct ks_advance {
    const char *topic, *topic_id;
    int32_t partition;
    int64_t owner_epoch;
    int64_t from, to;
    int32_t leader_epoch; /* of a leader whose log reached `to`; -1 when unknown */
    const char *note;     /* or NULL */
    bool note_is_new;
};

/* The part of a batch that a sink sees. Rows are in the order of their records. */
struct ks_batch {
    ks_u8 *bytes;
    KS_LIST(struct ks_batch_row) rows;
    KS_LIST(struct ks_item) items;
    KS_LIST(struct ks_advance) advances; /* empty unless the sink stores or commits offsets */

    /* Another batch is certain to come next. A sink that stores offsets need not wait for its disk
     * then: a crash loses rows and offsets together, and the last of a series makes all durable. */
    bool followed;

    bool is_share;  /* other connections are writing the rest, and `settle` waits for them */
    bool is_loaded; /* it goes to the sink's `load`, and not to `write` */

    bool discreet; /* the spec hides a field, so a refusal must quote no value */

    /* A replay or backfill without --force: its rows must not replace newer ones. */
    bool may_be_outdated;

    /* For a sink that `has_tables`, so that several batches can make one transaction. */
    bool continues;  /* the one that the last batch left open */
    bool stays_open; /* `settle` may set it, and so does the sink with `unmet` */

    /* The batch is of a replica, whose constraints wait for the commit as far as they can. If one
     * then fails, the sink says why in `unmet`, which lasts until its next call. */
    bool defers;
    const char *unmet;

    bool breaks_reference; /* set for each call of `refused`: the cause is a foreign key */

    size_t unmatched; /* set by the sink: how many records update a key that is not stored */

    bool is_unwritten; /* a sink may set it with KS_OUTAGE: it failed before any commit */

    /* For the sink's own dead-letter table; complete once `settle` has returned. */
    KS_LIST(struct ks_dead_letter) dead_letters;
    KS_LIST(const struct ks_message *) replayed; /* letters to delete from it */

    /* The target refused a record, and the sink has undone all of its rows. Returns whether to go
     * on without it; if not, the sink rolls back and returns KS_REFUSED. */
    bool (*refused)(struct ks_batch *batch, uint32_t record, const char *cause);

    /* Called when every row is written or refused, before dead letters and the commit. Any other
     * status than KS_OK is rolled back and returned. */
    enum ks_status (*settle)(struct ks_batch *batch, struct ks_error *error);
};

/* Calls `refused` for the row's record, with a cause that names the row's item if it has one. */
bool ks_batch_refuse_row(struct ks_batch *batch, size_t row, const char *cause);

/* Makes "lines[3].sku" of "lines[].sku", if the field lies within those items. */
const char *ks_with_index(struct ks_arena *arena, const char *field, const char *items,
                          int64_t index);

/* The end of the rows of the record that holds this row. */
static inline size_t ks_batch_record_end(const struct ks_batch *batch, size_t row)
{
    const struct ks_batch_row *rows = batch->rows.items;
    size_t end = row + 1;
    while (end < batch->rows.count && rows[end].record == rows[row].record)
        end++;
    return end;
}
