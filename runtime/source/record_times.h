/* What the brokers can tell of a log by its records' timestamps, without a record being read. */
#pragma once

#include "runtime/source/kafka.h"

/* The earliest timestamp among the first records of these partitions, each of which has a record.
 * 0 if one of them has no timestamp. */
enum ks_status ks_first_record_time(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                    int64_t *time, struct ks_error *error);

/* Does a topic whose name matches the pattern, as in a shell, hold a record from `time` on? */
enum ks_status ks_has_record_since(struct ks_kafka *kafka, const char *pattern, int64_t time,
                                   bool *found, struct ks_error *error);
