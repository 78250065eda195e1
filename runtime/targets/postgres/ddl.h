/* The DDL that the sink runs and `kspec plan` prints. Statements have no
 * semicolon. A NULL schema is the connection's own. */
#pragma once

#include "runtime/catalogue/catalogue.h"

#define KS_PG_OFFSETS_TABLE "kspec_offsets"

struct ks_strings ks_pg_create_table(struct ks_arena *arena, const char *schema, const char *name,
                                     const struct ks_table *plan);

/* What `evolve` does to `live`; NULL when there is nothing to do. */
const char *ks_pg_alter_table(struct ks_arena *arena, const char *schema, const char *name,
                              const struct ks_table *plan, const struct ks_live_table *live);

const char *ks_pg_create_offsets(struct ks_arena *arena, const char *schema);
const char *ks_pg_create_dead_letters(struct ks_arena *arena, const char *schema, const char *name);
