/* What the feed has to remember of each entry that it has given, until that is written. The worker
 * writes entries in the order that it took them, so the oldest mark is a batch's first entry's. */
#pragma once

#include "runtime/replica/merge.h"

struct ks_mark {
    struct ks_passage passage;
    bool is_whole; /* a commit may follow it */
    bool is_cut;   /* a batch may end with it, even if it is not whole */
    bool is_retry;
};

/* Zeroed, it is empty and ready. */
struct ks_marks {
    struct ks_mark *items;
    size_t count, capacity;
};

/* How many of the first `count` make the longest batch that is whole, or else that may be cut. */
size_t ks_marks_cut(const struct ks_marks *marks, size_t count);

/* May the first `count` be committed? */
bool ks_marks_are_whole(const struct ks_marks *marks, size_t count);

/* Gives each of the batch's partitions a note with the progress that the batch makes. */
void ks_marks_note(const struct ks_marks *marks, struct ks_queues *queues,
                   struct ks_pending *pending);

/* Removes the batch's marks, and adds the records that they dropped to `outcomes`. */
void ks_marks_written(struct ks_marks *marks, struct ks_queues *queues,
                      const struct ks_pending *pending, int64_t outcomes[KS_OUTCOMES]);

/* The source's time of the first change among them, or 0. */
int64_t ks_marks_oldest(const struct ks_marks *marks);
