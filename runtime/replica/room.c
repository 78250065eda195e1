/* Queues come out of the batches, so that merging takes no more memory than passing records on.
 * Parking gets all that is left, the shares of the workers that stand by included, and batches
 * shrink as it fills. It counts twice, since a try copies what is refused again. */
#include "runtime/replica/room.h"

#include <sys/param.h>

enum {
    LEAST = 1 << 20,     /* for queues and for parking, which do not work with less */
    SMALLEST_BATCH = 16, /* one part in so many of the usual */
};

size_t ks_room_for_queues(const struct ks_budget *budget)
{
    return MAX(budget->batch / 2, LEAST);
}

static size_t less(size_t size, size_t taken)
{
    return size - MIN(size, taken);
}

/* Each queue may fill its own part, even when others have taken all. */
static size_t spare(const struct ks_budget *budget)
{
    return less(budget->records * (size_t)budget->workers, 2 * ks_room_for_queues(budget));
}

static size_t smallest_batch(const struct ks_budget *budget)
{
    return MAX(budget->batch / SMALLEST_BATCH, 1);
}

size_t ks_room_for_parking(const struct ks_budget *budget)
{
    return MAX(less(spare(budget), KS_BATCHES_HELD * smallest_batch(budget)) / 2, LEAST);
}

size_t ks_room_for_batch(const struct ks_budget *budget, size_t parked)
{
    size_t left = less(spare(budget), 2 * parked) / KS_BATCHES_HELD;
    return MAX(MIN(left, budget->batch / 2), smallest_batch(budget));
}
