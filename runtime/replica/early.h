/* Records that a foreign key has refused, and that later ones may yet make good. They are parked in
 * memory, while the sink's transaction stays open, so no offset is ever committed past one. */
#pragma once

#include "runtime/replica/queues.h"

struct ks_parked {
    const struct ks_packed *record; /* NULL once a later one has taken its place */
    struct ks_queue *queue;
    struct ks_parked *before; /* the last with the same key */
    KS_LIST(uint64_t) needs;  /* hashes of the values by which it refers to its own table */
    bool is_listed;           /* for the next try */
};

struct ks_parking {
    KS_LIST(struct ks_parked *) records; /* in the order that they were written */
    size_t count;                        /* of those that have a record */
    bool has_truncate;
    struct ks_map by_key;
    struct ks_map by_value; /* that another row may need */
    struct ks_arena arena;
};

/* Zeroed, it is empty and ready. */
struct ks_early {
    struct ks_parking parked;
    struct ks_parking retried; /* those that are being given again */
    size_t next;               /* among those */

    /* Of the batch that is being written. Only the writer thread uses them meanwhile. */
    bool parks;
    bool has_others; /* some records are parked, or being given again */
    KS_LIST(uint32_t) refused;
    char cause[256]; /* of the last of those, in any batch */
};

void ks_early_clear(struct ks_early *early);

/* For the writer thread. Returns whether the refused record is to be parked, and so is not bad. */
bool ks_early_refused(struct ks_early *early, const struct ks_batch *batch, uint32_t record,
                      const char *cause);

/* Once the batch is written: parks what was refused, and takes those records out of their entries.
 * Adds to *superseded the parked ones that the batch has made pointless. */
enum ks_status ks_early_written(struct ks_early *early, struct ks_pending *pending,
                                struct ks_queues *queues, int64_t *superseded,
                                struct ks_error *error);

/* Has all that is parked given again by ks_early_next, which returns NULL after the last. */
void ks_early_retry(struct ks_early *early);
const struct ks_parked *ks_early_next(struct ks_early *early);
