/* Reads a table from the catalogue, and later notices when it is no longer the same. */
#pragma once

#include "runtime/catalogue/catalogue.h"
#include "runtime/targets/postgres/link.h"

/* NULL when there is none, or after a failure. A NULL schema means the search path. */
const struct ks_live_table *ks_pg_describe(struct ks_pg_link *link, const char *schema,
                                           const char *name, struct ks_arena *arena);

/* Keeps the table as it is until the transaction ends; KS_STALE if it has changed already. */
void ks_pg_guard(struct ks_pg_link *link, const struct ks_live_table *live);

/* Fails unless the server would keep the name whole. `kind` is for the message: "column". */
void ks_pg_check_name(struct ks_pg_link *link, const char *kind, const char *name);
