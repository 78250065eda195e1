/* All that the ODBC sink knows of one database: SQL text, and what its errors mean.
 * Names are quoted as in standard SQL. */
#pragma once

#include "runtime/base/status.h"
#include "runtime/catalogue/catalogue.h"
#include "runtime/catalogue/quote.h"
#include "runtime/targets/odbc/types.h"

#define KS_ODBC_LONGEST_NAME 128

/* Text that any database must get unchanged: two, three and four bytes of UTF-8. */
#define KS_ODBC_PROBE "\u00e9\u20ac\U0001F600"

/* One class of errors: by a range of native codes, or by words where the server has no codes. */
struct ks_odbc_error_rule {
    enum ks_status status; /* KS_OK ends the list */
    int first, last;
    const char *words;
};

/* The column types of kspec's own tables. */
struct ks_odbc_own_types {
    const char *name, *number, *prose, *bytes;
    size_t most_bytes;
};

struct ks_odbc_dialect {
    const char *product; /* part of what its driver calls the database */
    struct ks_odbc_types types;
    struct ks_odbc_own_types own;
    const struct ks_odbc_error_rule *errors;

    const char *set_up; /* a session, or NULL */
    const char *probe;  /* finds a row if its parameter arrived as KS_ODBC_PROBE */
    const char *probe_help;

    /* Both take a schema, or NULL for the session's, and a table. The first gives each column's
     * schema, name, type, and as 1 or 0: NOT NULL, has a default, is generated. The second gives
     * each unique key's name, whether it is primary, and one of its columns, key by key. */
    const char *columns_query, *keys_query;
    /* Takes the same, and finds a row if the table has an enabled trigger, or a unique index that
     * keys_query leaves out. NULL where there are no such things. */
    const char *hazards_query;
    const char *schema_query; /* finds a row if its parameter names a schema, in either case */

    const char *first_rows; /* ends a query; a format for how many */
    const char *dual;       /* a table of one row, for MERGE; NULL to do without MERGE */
    bool savepoints;        /* and with them, constraints that can be deferred */
    bool drops_not_null;

    /* A parameter as a value of that type. */
    const char *(*marker)(struct ks_arena *arena, const struct ks_odbc_type *type);

    struct ks_strings (*create_table)(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan);

    /* NULL when there is nothing to do. */
    const char *(*alter_table)(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                               const struct ks_table *plan, const struct ks_live_table *live);
};

extern const struct ks_odbc_dialect ks_oracle_dialect, ks_netezza_dialect;
