/* Deals a batch's partitions out into shares: smaller batches that together write the same. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/run/pending.h"

struct ks_deal {
    struct ks_arena arena;
    const struct ks_pending *whole;
    int count;                                 /* of shares */
    uint8_t *share_of_row;                     /* by the whole's rows */
    KS_LIST(struct ks_dealt_partition *) hand; /* the batch's partitions */
    struct ks_map by_name;
};

/* Forgets the last deal, and makes up to `most` shares of about one size. It makes just one where
 * more would not be worth their transactions. */
void ks_deal(struct ks_deal *deal, const struct ks_pending *whole, int most);

/* The rows and offsets of a share. Its callbacks are left to the caller. */
struct ks_batch ks_deal_batch(struct ks_deal *deal, int share);

/* Once the whole is settled: gives the share the dead letters of its partitions. */
void ks_deal_letters(struct ks_deal *deal, int share, struct ks_batch *batch);
