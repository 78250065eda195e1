/* The partitions that there were when a run started, where it ends in each, and which have got
 * there. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/map.h"

struct ks_end {
    int64_t offset; /* INT64_MAX unless the run is bounded */
    atomic_bool reached;
};

struct ks_ends {
    struct ks_map by_partition;
    atomic_size_t remaining;
    bool fixed;
};
