/* Taking partitions over, and checking later that they are still as they were taken. */
#pragma once

#include "runtime/offsets/partitions.h"

/* Gives each `owned` partition in `now` the position to read from, and fences its earlier owners.
 * `before` is what this worker read until now. */
enum ks_status ks_claim(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *before,
                        struct ks_error *error);

/* Commits the owned partitions to the group, and waits. From outside the group, that is KS_FENCED
 * while it has members. */
enum ks_status ks_claim_commit(const struct ks_run *run, struct ks_kafka *kafka,
                               const struct ks_partitions *partitions, struct ks_error *error);

/* From outside the group: leaves each `owned` partition its offset, which is now this pipeline's
 * whatever it belonged to. KS_FENCED if the group has members, and either the offsets are the
 * group's or it is to happen `only_if_empty`. */
enum ks_status ks_claim_notes(const struct ks_run *run, struct ks_kafka *kafka,
                              struct ks_sink *sink, struct ks_partitions *now, bool only_if_empty,
                              struct ks_error *error);

/* KS_FENCED if a partition that is owned in `held` has been claimed or moved by someone else. In a
 * bounded run it also notes the ends that others have reached. */
enum ks_status ks_audit(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *held,
                        struct ks_error *error);
