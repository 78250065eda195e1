/* The parts of DDL that dialects share. */
#pragma once

#include "runtime/sql/dialect.h"

/* A name, and a table whose schema may be NULL, in the dialect's quotes. */
const char *ks_sql_quoted(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                          const char *name);
const char *ks_sql_qualified(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                             const char *schema, const char *name);

/* The quoted names of those columns, from a list that ends with -1; of the primary key's. */
struct ks_strings ks_sql_column_names(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const struct ks_table *plan, const short *indexes);
struct ks_strings ks_sql_key_names(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                   const struct ks_table *plan);

/* Without `indexing`, one whose lists are empty. */
const struct ks_indexing *ks_sql_indexing(const struct ks_table *plan);

/* CREATE TABLE, up to the bracket after its `columns` and primary key. */
const char *ks_sql_table_head(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                              const char *schema, const char *name, const struct ks_table *plan,
                              struct ks_strings columns);

/* A new column is nullable whatever the plan says: older rows have no value for it. */
struct ks_sql_changes ks_sql_changes(struct ks_arena *arena, const struct ks_table *plan,
                                     const struct ks_live_table *live);

/* The statements for those changes, for renames and for labels, as far as the dialect has them. */
struct ks_strings ks_sql_alter_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                     const char *schema, const char *name,
                                     const struct ks_table *plan, const struct ks_live_table *live);
