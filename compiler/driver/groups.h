/* Finds specs that would be members of one consumer group, and so split its records. */
#pragma once

#include "compiler/driver/job.h"

/* The groups of the specs that were checked so far. Zeroed but for its arena, it is empty. */
struct groups {
    struct ks_arena *arena;
    struct ks_map specs; /* the first one's path, by brokers and group */
};

/* Adds the group of a spec that has been read, or reports that an earlier spec has it. */
void groups_add(struct groups *groups, struct job *job);
