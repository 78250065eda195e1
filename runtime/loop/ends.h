/* Where a bounded run ends in each partition, and which have got there. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/base/map.h"

struct ks_end {
    int64_t offset;
    atomic_bool reached;
};

struct ks_ends {
    struct ks_map by_partition;
    atomic_size_t remaining;
};
