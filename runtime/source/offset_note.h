/* What kspec notes in the metadata of the offsets that it commits to a group. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

/* The offset only mirrors one that is stored with the rows. */
void ks_note_mirror(rd_kafka_topic_partition_t *offset);
bool ks_noted_mirror(const rd_kafka_topic_partition_t *offset);

/* The brokers drop a deleted topic's offsets, but commits go by name: a late one lands on the next
 * topic of that name. So an offset says which topic it counts. `topic_id` may be NULL. */
void ks_note_topic(rd_kafka_topic_partition_t *offset, const char *topic_id);
bool ks_noted_other_topic(const rd_kafka_topic_partition_t *offset, const char *topic_id);
