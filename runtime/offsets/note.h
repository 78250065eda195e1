/* What a partition's offset says about itself, wherever it is stored. As text:
 *
 *     sink=postgres;to=orders;to=audit/events-*;filled=orders;filled=audit/events-20240327
 *
 * It is printable ASCII, and short enough for the brokers' default limit on an offset's metadata.
 */
#pragma once

#include "runtime/offsets/destination.h"

/* The first row that a partition has had of Debezium's snapshot: see runtime/replica/retake.h. */
struct ks_snapshot_note {
    uint32_t id, table; /* hashes; the first is 0 for no row */
    int64_t offset, time;
};

struct ks_note {
    const char *sink;              /* its dialect; NULL if the note names no destination */
    struct ks_destinations to;     /* where the spec sends the topic's records */
    struct ks_destinations filled; /* the tables that have had rows, oldest first */
    int32_t partitions;            /* that the topic had at the first start; or 0 */
    bool unread;                   /* the pipeline has yet to pass a record of the partition */
    bool backfill;                 /* the group reads only a period */
    bool keys_differ;              /* a record's Kafka key was not the key of what it wrote */
    int64_t scattered_until;       /* the last time that a row was seen on two partitions; or 0 */
    const char *first_ids;         /* see runtime/registry/first_ids.h; or NULL */
    const char *source;            /* see runtime/changes/progress.h; or NULL */
    struct ks_snapshot_note snapshot;
};

/* The text is NULL for an empty note. What does not fit is left out, the oldest tables first. */
const char *ks_note_print(struct ks_arena *arena, const struct ks_note *note);
struct ks_note ks_note_parse(struct ks_arena *arena, const char *text);

/* Of a note's text, which may be NULL. */
uint64_t ks_note_hash(const char *text);
