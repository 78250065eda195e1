/* Debezium follows each delete event with a tombstone. This remembers each partition's last such
 * event, so that its tombstone costs nothing, and one whose event is gone can be told from it. */
#pragma once

#include "runtime/base/map.h"

/* Zeroed, it is empty and ready. */
struct ks_deletes {
    struct ks_map by_partition;
    struct ks_arena arena;
};
