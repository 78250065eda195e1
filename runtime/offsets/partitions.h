/* Where each partition stands, by the brokers, the group and the sink, and the rules that decide
 * from these where reading goes on. */
#pragma once

#include "runtime/offsets/note.h"
#include "runtime/run/run.h"
#include "runtime/sink/sink.h"

struct ks_partition {
    /* With the identities that the brokers give now. The offset is negative until it is known. */
    struct ks_position position;

    const struct ks_position *stored; /* in the sink, or NULL */
    struct {
        int64_t offset; /* negative for none */
        int32_t leader_epoch;
        bool tagged; /* a copy of a stored offset, by kspec */
    } group;
    bool is_ours;        /* it has an offset, and from kspec */
    struct ks_note note; /* of that offset; for its owner, of what has been written */
    struct ks_destinations destinations; /* the spec's; none in a replay or a dry run */
    int32_t topic_partitions;
    bool leaderless;
    struct ks_end *end; /* NULL if it was added during the run */

    /* Set by ks_partitions_measure. */
    int64_t log_start, log_end;
    int32_t log_epoch; /* of the leader that said so */

    /* For the worker that reads it. */
    bool owned, uncommitted;
    bool is_newly_bound;      /* before the claim it had no offset, or one for other destinations */
    int64_t resumed_at;       /* where it last began to read */
    int64_t taken;            /* into batches; position.offset is written */
    int64_t at_end_since;     /* when the consumer found no more to read; 0 if it has since */
    int64_t last_time;        /* of the last record, for a replica's feed */
    size_t advance;           /* its place among the advances of the batch being written */
    struct ks_note next_note; /* once that batch is written */
    uint64_t stored_note;     /* the hash of the note's text in the sink */
};

/* Those of one topic are adjacent, and in order. */
struct ks_partitions {
    struct ks_partition *items;
    size_t count, capacity;
    struct ks_strings topics;
    struct ks_map index;
    struct ks_arena arena;
};

/* Finds every partition of the topics that the run reads. Free them even after a failure. */
enum ks_status ks_partitions_find_all(struct ks_partitions *out, const struct ks_run *run,
                                      struct ks_kafka *kafka, struct ks_error *error);

/* The same, with the group's offsets and the stored ones. */
enum ks_status ks_partitions_read(struct ks_partitions *out, const struct ks_run *run,
                                  struct ks_kafka *kafka, struct ks_sink *sink,
                                  struct ks_error *error);

/* Finds the partitions of any topics, with the offsets of the client's group. */
enum ks_status ks_partitions_read_group(struct ks_partitions *out, const struct ks_run *run,
                                        const struct ks_topics *topics, struct ks_kafka *kafka,
                                        struct ks_error *error);
void ks_partitions_free(struct ks_partitions *partitions);

struct ks_partition *ks_partitions_find(const struct ks_partitions *partitions, const char *topic,
                                        int32_t partition);

/* The positions of the owned ones, with their notes as text. */
struct ks_positions ks_partitions_owned(struct ks_partitions *partitions);

/* Asks each one's leader where its log starts and ends. */
enum ks_status ks_partitions_measure(struct ks_partitions *partitions, struct ks_kafka *kafka,
                                     struct ks_error *error);

/* The offset of each one's first record at or after `time`, or of its end. They are measured. */
enum ks_status ks_partitions_at_time(struct ks_partitions *partitions, struct ks_kafka *kafka,
                                     int64_t time, const int64_t **offsets, struct ks_error *error);

/* Gives a measured partition a position that was not reached by reading. */
void ks_partition_place(struct ks_partition *partition, int64_t offset);

/* A fault unless the stored position and the group's can both be trusted. */
enum ks_status ks_partition_check(const struct ks_partition *partition, const struct ks_run *run,
                                  struct ks_error *error);

/* A fault if `earlier` was a position in another cluster, or in an earlier topic of that name. */
enum ks_status ks_partition_check_identity(const struct ks_partition *partition,
                                           const struct ks_position *earlier,
                                           struct ks_error *error);

/* A fault about a partition's position, with the way out. */
enum ks_status ks_partition_fail(const struct ks_partition *partition, struct ks_error *error,
                                 const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Adds a position to a list for librdkafka. */
rd_kafka_topic_partition_t *ks_position_list(const struct ks_position *position,
                                             rd_kafka_topic_partition_list_t *list);

/* The same for a commit: with its note, and tagged if the run stores offsets. */
void ks_partition_list(const struct ks_partition *partition, const struct ks_run *run,
                       rd_kafka_topic_partition_list_t *list);

/* Fixes the run's ends from the partitions as they are now. */
enum ks_status ks_ends_fix(struct ks_run *run, struct ks_partitions *partitions,
                           struct ks_kafka *kafka, struct ks_error *error);

/* Notes that all before `offset` is written, and stops the run when no other end remains. */
void ks_end_approach(struct ks_run *run, struct ks_end *end, int64_t offset);

/* Notes that no more than `offset` is stored: a crash or a failover may have taken an end back. */
void ks_end_recede(struct ks_run *run, struct ks_end *end, int64_t offset);
