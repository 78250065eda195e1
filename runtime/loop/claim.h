/* Taking partitions over, and checking later that they are still as they were taken. */
#pragma once

#include "runtime/loop/partitions.h"

/* Gives each `owned` partition in `now` the position to read from, and fences its earlier owners.
 * `before` is what this worker read until now. */
enum ks_status ks_claim(struct ks_run *run, struct ks_kafka *kafka, struct ks_sink *sink,
                        struct ks_partitions *now, const struct ks_partitions *before,
                        struct ks_error *error);

/* KS_FENCED if a partition that is owned in `held` has been claimed or moved by someone else. In a
 * bounded run it also notes the ends that others have reached. */
enum ks_status ks_audit(struct ks_run *run, struct ks_kafka *kafka, struct ks_partitions *now,
                        const struct ks_partitions *held, struct ks_error *error);
