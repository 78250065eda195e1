/* A connector that is stopped in its initial snapshot takes it again, and then follows the log from
 * there. No event tells of the rows that were deleted between the two, and a table without a key
 * would get its rows twice. This finds such a retake, and stops the program. */
#pragma once

#include "runtime/changes/change.h"
#include "runtime/run/pending.h"

struct ks_kafka;
struct ks_partitions;

/* Zeroed but for the first five members, it is ready. */
struct ks_retakes {
    const struct ks_run *run;
    struct ks_kafka *kafka;
    const struct ks_partitions *partitions;
    const struct ks_change_format *format;
    struct ks_framing *framing;

    struct ks_map by_topic;
    KS_LIST(struct ks_change_reader *) readers;
    struct ks_arena arena;

    /* The last sign that a snapshot had ended. */
    int64_t ended_at;
    uint32_t ended_server;
};

/* For each arrival from Kafka, in its partition's order. */
enum ks_status ks_retakes_watch(struct ks_retakes *retakes, const struct ks_arrival *arrival,
                                struct ks_error *error);

void ks_retakes_close(struct ks_retakes *retakes);
