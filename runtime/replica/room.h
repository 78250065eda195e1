/* How the one worker that reads all of a replica's partitions spends the memory budget. */
#pragma once

#include "runtime/run/budget.h"

/* For records that wait in queues. */
size_t ks_room_for_queues(const struct ks_budget *budget);

/* For records that are parked. */
size_t ks_room_for_parking(const struct ks_budget *budget);

/* For a batch, while that many bytes are parked. */
size_t ks_room_for_batch(const struct ks_budget *budget, size_t parked);
