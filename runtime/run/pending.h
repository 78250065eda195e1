/* A batch as the worker sees it: the records themselves, kept until they are written so that they
 * can be decoded again or become dead letters, and the rows that the first of them have made. */
#pragma once

#include "runtime/run/run.h"
#include "runtime/sink/batch.h"
#include "runtime/source/packed.h"

struct ks_partition;

enum ks_fault_stage {
    KS_IN_KEY,
    KS_IN_VALUE,
    KS_IN_TRANSFORM,
    KS_IN_WRITE,
};

/* Why a record is bad. */
struct ks_rejection {
    enum ks_fault_stage stage;
    const char *text; /* field and cause */
};

/* A record, or without one just a step forward in its partition. */
struct ks_arrival {
    const struct ks_message *message;
    struct ks_partition *partition; /* NULL unless it came from Kafka */
    int64_t next_offset;
    int32_t leader_epoch;
    bool is_in_order; /* its source's, among all the change events of its topic */
};

/* An arrival that is in a batch, and what has become of it. */
struct ks_entry {
    const struct ks_packed *record;
    struct ks_partition *partition;
    int64_t next_offset;
    int32_t leader_epoch;
    enum ks_outcome outcome : 8;
    bool is_in_order;
    const struct ks_rejection *rejection;
};

struct ks_pending {
    struct ks_batch batch; /* first, for its callbacks */
    struct ks_bad_records *bad_records;
    struct ks_feed *feed; /* if that has put callbacks of its own in front */

    KS_LIST(struct ks_entry) entries;
    size_t decoded; /* the entries that a write covers */
    size_t records;
    KS_LIST(size_t) stretches; /* the entries whose partition is not that of the one before */
    bool has_rejections;       /* or has had */
    size_t tables;             /* that its rows go to, or went to before they were undone */
    bool has_key_change;       /* whose insert has yet to be decoded: see topics/key_change.h */
    size_t key_change;         /* the entry of its delete */
    struct ks_buffer bytes;
    int64_t started; /* when the first entry came */

    struct ks_arena arena; /* emptied with the batch; the lists are on the heap */

    /* In there, by a hash of its partition: a record that the next can share its topic with. */
    const struct ks_packed *neighbours[UINT8_MAX + 1];

    /* An emptied batch keeps its memory: as much as its records, and its rows, have ever taken. */
    size_t kept_for_records, kept_for_rows;
    int64_t needed_at; /* when it last used a good part of that */
};

/* Copies its message. */
void ks_pending_add(struct ks_pending *pending, const struct ks_arrival *arrival);

/* Moves the entries from `first` on, which have no rows, to the end of another batch. */
void ks_pending_move(struct ks_pending *from, size_t first, struct ks_pending *to);

/* Roughly the memory that its records and their rows take. */
size_t ks_pending_size(const struct ks_pending *pending);

/* Drops the rows of the entries from `first` on, which then count as not decoded. */
void ks_pending_undo(struct ks_pending *pending, size_t first);

/* Drops one of the last decoded entry's rows. */
void ks_pending_drop_row(struct ks_pending *pending, size_t index);

void ks_pending_reject(struct ks_pending *pending, struct ks_entry *entry,
                       enum ks_fault_stage stage, const char *field, const char *cause);

/* The entry's record, or as much of it as errors.keep lets a dead letter hold. */
const struct ks_message *ks_letter_of(const struct ks_run *run, const struct ks_entry *entry,
                                      struct ks_arena *arena);

void ks_pending_clear(struct ks_pending *pending);
void ks_pending_free(struct ks_pending *pending);

/* Frees what an empty batch keeps, if that is well over `limit` or has not been needed for a while.
 * Returns whether it did. */
bool ks_pending_shed(struct ks_pending *pending, size_t limit);

/* The last entry of a stretch that a write covers; NULL past the last such stretch. */
const struct ks_entry *ks_pending_stretch_end(const struct ks_pending *pending, size_t stretch);

/* Runs with `entry` pointing at each one that a write covers. */
#define ks_each_decoded(entry, pending)                     \
    for (struct ks_entry *entry = (pending)->entries.items; \
         entry && entry < (pending)->entries.items + (pending)->decoded; entry++)
