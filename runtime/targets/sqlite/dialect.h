/* The SQL of SQLite. Nothing here does I/O. */
#pragma once

#include "runtime/sql/ddl.h"
#include "runtime/targets/sqlite/row.h"

#define KS_SQLITE_LONGEST_NAME 1024 /* SQLite itself has no limit */

/* The collation of kspec's connections that orders text as the decimals that it spells. */
#define KS_SQLITE_BY_VALUE "kspec_decimal"

/* The type of a column without an affinity. */
#define KS_SQLITE_ANY "ANY"

/* The `detail` of a live table. */
struct ks_sqlite_table {
    struct ks_sql_traits traits;
    const char *rowid;        /* the column that stands for it, or NULL */
    bool has_conflict_clause; /* which might replace a row or a value, or drop a record */
    const char *schema_text;  /* its own SQL, its indexes' and its triggers', for the guard */
};

/* NULL for a table that is yet to be created, or that comes from a lock. */
static inline const struct ks_sqlite_table *ks_sqlite_table(const struct ks_live_table *live)
{
    return live ? live->detail : NULL;
}

extern const struct ks_sql_dialect ks_sqlite_dialect;

/* As creation.h has it, where the column's `definition` is NULL. */
const char *ks_sqlite_plain_definition(struct ks_arena *arena, const struct ks_live_column *column);
