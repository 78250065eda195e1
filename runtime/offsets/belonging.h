/* Offsets belong to what they filled. An offset means "all before this is in the destination",
 * which is false of any other destination, and of a table that has been dropped. So each offset's
 * note names its destinations, and these functions hold a pipeline to it. Sinks only store the
 * text. */
#pragma once

#include "runtime/offsets/partitions.h"
#include "runtime/run/pending.h"

/* Whether the sink has that table now. One that it could not write to counts as none. */
enum ks_status ks_table_exists(const struct ks_run *run, struct ks_sink *sink,
                               struct ks_destination table, bool *exists, struct ks_error *error);

/* KS_FAULT if the partition's note is another pipeline's, or this one's from before its destination
 * changed. Routes may come, or go; one that does both has moved. `sink` is connected, or NULL. */
enum ks_status ks_belonging_check(const struct ks_run *run, struct ks_sink *sink,
                                  const struct ks_partition *partition, struct ks_error *error);

/* The same for every partition. A note that is still `unread` binds nobody, unless `strictly`. */
enum ks_status ks_belonging_check_all(const struct ks_run *run, struct ks_sink *sink,
                                      const struct ks_partitions *partitions, bool strictly,
                                      struct ks_error *error);

/* Makes the notes of the owned partitions, whose offsets are known, this pipeline's. */
enum ks_status ks_belonging_adopt(const struct ks_run *run, struct ks_sink *sink,
                                  struct ks_partitions *partitions, struct ks_error *error);

/* Makes the partition's note this pipeline's, whatever it said, and forgets what was filled. */
void ks_belonging_reset(const struct ks_run *run, struct ks_partition *partition);

/* Two pipelines that start together may each have adopted some partitions of one group. Each looks
 * again once its own notes are stored, so at least one finds the other's before it reads. */
enum ks_status ks_belonging_confirm(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_sink *sink, const struct ks_partitions *held,
                                    struct ks_error *error);

/* Before each attempt to write a batch, counted from 1: gives its partitions their `next_note`. */
void ks_belonging_foresee(const struct ks_run *run, struct ks_partitions *partitions,
                          const struct ks_pending *pending, uint64_t attempt);

/* Once the batch is written. Returns whether the note names a new table. */
bool ks_belonging_settle(struct ks_partition *partition);

/* For a table that a record is bound for, and that was missing a moment ago: KS_FAULT if the group
 * has filled it. `kafka` and `held` are the worker's consumer and partitions, or NULL. */
enum ks_status ks_belonging_check_missing(const struct ks_run *run, struct ks_kafka *kafka,
                                          const struct ks_partitions *held, struct ks_sink *sink,
                                          struct ks_destination table, struct ks_error *error);
