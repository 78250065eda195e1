/* What kspec keeps beside an offset: in a group's metadata for it, or in kspec_offsets.topic_id.
 * That is the topic's id and, after a semicolon, a note that only runtime/offsets/note.h reads. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

#include "runtime/base/arena.h"

enum {
    KS_OFFSETS_FORMAT = 2 /* format 1 had no note */
};

/* Either part may be NULL, and the whole is when both are. */
const char *ks_note_join(struct ks_arena *arena, const char *topic_id, const char *note);
void ks_note_split(struct ks_arena *arena, const char *joined, const char **topic_id,
                   const char **note);

/* The offset only mirrors one that is stored with the rows. */
void ks_note_mirror(rd_kafka_topic_partition_t *offset, const char *topic_id, const char *note);

/* The brokers drop a deleted topic's offsets, but commits go by name: a late one lands on the next
 * topic of that name. So an offset says which topic it counts. */
void ks_note_topic(rd_kafka_topic_partition_t *offset, const char *topic_id, const char *note);

struct ks_noted {
    int format; /* 0 if another consumer committed the offset */
    bool is_mirror;
    const char *topic_id, *note;
};

struct ks_noted ks_noted(struct ks_arena *arena, const rd_kafka_topic_partition_t *offset);
