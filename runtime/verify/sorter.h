/* Sorts any number of items in fixed memory: by rank, and within a rank by sequence. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/sort.h"
#include "runtime/verify/tape.h"

struct ks_sorted {
    uint64_t rank, sequence;
    uint64_t size;
};

struct ks_sorted_run {
    struct ks_tape tape;
    int merges;            /* that its items have been through */
    struct ks_sorted head; /* while it is read */
    const ks_u8 *bytes;
};

/* Zeroed but for the first two members, it is empty and ready. */
struct ks_sorter {
    struct ks_spill *spill;
    size_t memory;

    struct ks_buffer items; /* that are in no run yet */
    KS_LIST(struct ks_ranked) index;
    KS_LIST(struct ks_sorted_run) runs;

    KS_LIST(struct ks_sorted_run *) heap; /* the runs that are being merged */
    bool has_given;                       /* the head of the heap's first */
    int64_t count;
};

/* An item's bytes come in two parts, either of which may be empty. */
void ks_sorter_add(struct ks_sorter *sorter, uint64_t rank, uint64_t sequence,
                   struct ks_cursor first, struct ks_cursor second);

/* Ends the adding. */
void ks_sorter_rewind(struct ks_sorter *sorter);

/* NULL after the last. The item and its bytes last until the next call. */
const struct ks_sorted *ks_sorter_next(struct ks_sorter *sorter, const ks_u8 **bytes);

void ks_sorter_close(struct ks_sorter *sorter);
