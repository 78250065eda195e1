/* What the decoder does for a route's `for_each`. */
#pragma once

#include "runtime/abi/program.h"

/* The field that a refusal blames, with the items that the loops were at: "lines[3].sku". It lasts
 * until the next record. */
const char *ks_items_field(const struct ks_record *rec);

/* Refuses a record for making more than KS_MAX_ROWS rows. */
int ks_items_refuse_count(struct ks_record *rec);
