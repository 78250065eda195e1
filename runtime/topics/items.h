/* What the decoder does for a route's `for_each`. */
#pragma once

#include "runtime/sink/batch.h"

/* The field that a refusal blames, with the items that the loops were at: "lines[3].sku". It lasts
 * until the next record. */
const char *ks_items_field(const struct ks_record *rec);

/* For a row that starts within a loop: adds its items to the batch, and returns its `item`. */
uint32_t ks_items_note(const struct ks_record *rec, struct ks_batch *batch);

/* Refuses a record for making more than KS_MAX_ROWS rows. */
int ks_items_refuse_count(struct ks_record *rec);
