/* Reads given ranges of Kafka's partitions, outside any group. */
#pragma once

#include "runtime/changes/progress.h"
#include "runtime/offsets/partitions.h"
#include "runtime/source/consumer.h"

/* Consecutive offsets. */
struct ks_span {
    int64_t start, end;
};

struct ks_range {
    struct ks_partition partition; /* with its identity, its log's ends and its stored note */
    uint32_t number;               /* in its list */
    int64_t start;                 /* what lay before it is gone, or not wanted */
    int64_t next, stop;            /* of the reading */
    bool has_gaps;                 /* some offset that has been passed had no record */

    /* For the caller. */
    int64_t stored; /* the pipeline's offset, or 0 */
    bool is_compacted;
    struct ks_progress progress;
    struct ks_change_reader *changes;
    KS_LIST(struct ks_span) letters;
};

/* Zeroed, it is empty and ready. */
struct ks_ranges {
    struct ks_range **items;
    size_t count, capacity;
    struct ks_map by_name;
    struct ks_arena arena;
};

/* It must not move. */
struct ks_range_reader {
    struct ks_run *run;
    struct ks_consumer consumer;
    int wake;
};

enum ks_status ks_range_reader_open(struct ks_range_reader *reader, struct ks_run *run,
                                    struct ks_error *error);
void ks_range_reader_close(struct ks_range_reader *reader);

/* Adds the topics' partitions that are not there yet, and measures all their logs. A new range
 * starts with its log, or at the time `from` unless that is KS_NO_TIME. */
enum ks_status ks_ranges_survey(struct ks_ranges *ranges, struct ks_range_reader *reader,
                                const struct ks_topics *topics, int64_t from,
                                struct ks_error *error);

struct ks_range *ks_ranges_find(const struct ks_ranges *ranges, const char *topic,
                                int32_t partition);

typedef enum ks_status ks_record_taker(void *context, struct ks_range *range,
                                       const struct ks_message *message, struct ks_error *error);

/* Takes each range from `next` to `stop`. If retention overtakes one, its `start` moves on. */
enum ks_status ks_ranges_read(struct ks_ranges *ranges, struct ks_range_reader *reader,
                              ks_record_taker *take, void *context, struct ks_error *error);

void ks_ranges_free(struct ks_ranges *ranges);
