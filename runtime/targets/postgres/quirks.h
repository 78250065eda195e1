/* Reads what runtime/catalogue/obstacle.c judges a write by: the table's policies as they apply to
 * this role, its rules, and what its list of unique keys does not show. */
#pragma once

#include "runtime/catalogue/catalogue.h"
#include "runtime/targets/postgres/link.h"

/* The rest of the table, traits included, has been read. */
void ks_pg_read_quirks(struct ks_pg_link *link, struct ks_live_table *live, struct ks_arena *arena);
