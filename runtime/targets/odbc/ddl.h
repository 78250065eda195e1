/* The parts of DDL that the dialects share, and kspec's own tables. */
#pragma once

#include "runtime/targets/odbc/dialect.h"

#define KS_ODBC_OFFSETS_TABLE "KSPEC_OFFSETS"

/* The quoted names of those columns, from a list that ends with -1; of the primary key's. */
struct ks_strings ks_odbc_names(struct ks_arena *arena, const struct ks_table *plan,
                                const short *indexes);
struct ks_strings ks_odbc_key_names(struct ks_arena *arena, const struct ks_table *plan);

/* Without `indexing`, one whose lists are empty. */
const struct ks_indexing *ks_odbc_indexing(const struct ks_table *plan);

/* CREATE TABLE, up to the bracket after its `columns` and primary key. */
const char *ks_odbc_table_head(struct ks_arena *arena, const char *schema, const char *name,
                               const struct ks_table *plan, struct ks_strings columns);

/* What `evolve` has to do. */
struct ks_odbc_changes {
    KS_LIST(const struct ks_column *) added, loosened;
};

struct ks_odbc_changes ks_odbc_changes(struct ks_arena *arena, const struct ks_table *plan,
                                       const struct ks_live_table *live);

const struct ks_table *ks_odbc_offsets_table(struct ks_arena *arena,
                                             const struct ks_odbc_dialect *dialect);
const struct ks_table *ks_odbc_letters_table(struct ks_arena *arena,
                                             const struct ks_odbc_dialect *dialect);
