/* The partitions and indexes that sink.indexing asks for. None of them slows an insert as a B-tree
 * does. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

/* How BRIN's operator classes for that wire begin, as in int8_bloom_ops; NULL when it has none. */
const char *ks_pg_brin_family(int wire);

/* Does clustering by such a column use the bloom extension? */
bool ks_pg_bloom_takes(int wire);

/* What ends the CREATE TABLE; empty for a table that is not distributed. */
const char *ks_pg_partitioning(struct ks_arena *arena, const struct ks_table *plan);

/* Appends the statements that follow it. */
void ks_pg_add_indexing(struct ks_arena *arena, const char *schema, const char *name,
                        const struct ks_table *plan, struct ks_strings *statements);
