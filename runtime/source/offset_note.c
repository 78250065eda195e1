#include "runtime/source/offset_note.h"

#include <stdio.h>
#include <string.h>

/* The numbers are those of the formats. */
#define ANY_MIRROR "kspec/"
#define MIRROR ANY_MIRROR "1"
#define TOPIC "kspec-topic/1 "

static void note(rd_kafka_topic_partition_t *offset, const char *kind, const char *detail)
{
    offset->metadata_size = strlen(kind) + strlen(detail);
    offset->metadata = rd_kafka_mem_malloc(NULL, offset->metadata_size + 1);
    snprintf(offset->metadata, offset->metadata_size + 1, "%s%s", kind, detail);
}

static bool holds(const rd_kafka_topic_partition_t *offset, size_t at, const char *text)
{
    return offset->metadata_size >= at + strlen(text) &&
           memcmp((const char *)offset->metadata + at, text, strlen(text)) == 0;
}

void ks_note_mirror(rd_kafka_topic_partition_t *offset)
{
    note(offset, MIRROR, "");
}

bool ks_noted_mirror(const rd_kafka_topic_partition_t *offset)
{
    return holds(offset, 0, ANY_MIRROR);
}

void ks_note_topic(rd_kafka_topic_partition_t *offset, const char *topic_id)
{
    if (topic_id)
        note(offset, TOPIC, topic_id);
}

bool ks_noted_other_topic(const rd_kafka_topic_partition_t *offset, const char *topic_id)
{
    return topic_id && holds(offset, 0, TOPIC) && !holds(offset, strlen(TOPIC), topic_id);
}
