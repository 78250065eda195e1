/* What a worker makes sure of before it joins its group, so that a wrong start disturbs nobody. */
#pragma once

#include "runtime/offsets/partitions.h"

/* KS_FAULT if the group's offsets are another destination's, or if it has none where the
 * destination has been filled already. `now` has just been read, and may be read again. */
enum ks_status ks_first_start_check(const struct ks_run *run, struct ks_kafka *kafka,
                                    struct ks_sink *sink, struct ks_partitions *now,
                                    struct ks_error *error);
