/* How a transaction knows that its tables are still as they were described. See guard.c. */
#pragma once

#include "runtime/targets/postgres/link.h"

/* SQL for the signature of the table whose OID is `root`, and for that of the partition `p`, a row
 * of pg_class. Neither takes a lock. */
extern const char ks_pg_table_signature[], ks_pg_partition_signature[];

/* Queues the check of the partitions that the transaction has written in link->partitioned. */
void ks_pg_guard_partitions(struct ks_sink *sink);
