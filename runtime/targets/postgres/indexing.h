/* The partitions and indexes that sink.indexing asks for. None of them slows an insert as a B-tree
 * does. */
#pragma once

#include <stdbool.h>

/* How BRIN's operator classes for that wire begin, as in int8_bloom_ops; NULL when it has none. */
const char *ks_pg_brin_family(int wire);

/* Does clustering by such a column use the bloom extension? */
bool ks_pg_bloom_takes(int wire);
