/* All that the ODBC sink knows of one database: SQL text, and what its errors mean.
 * Names are quoted as in standard SQL. */
#pragma once

#include "runtime/catalogue/quote.h"
#include "runtime/sql/ddl.h"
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

struct ks_odbc_dialect {
    struct ks_sql_dialect sql; /* starts with KS_ODBC_DIALECT_PARTS */
    const char *product;       /* part of what its driver calls the database */
    struct ks_odbc_types types;
    const struct ks_odbc_error_rule *errors;
    int duplicate_key, no_parent, has_child; /* the native codes for those, if there are any */

    const char *set_up;         /* a session, or NULL */
    const char *set_up_reading; /* so that times come as ISO 8601, or NULL */
    const char *probe;          /* finds a row if its parameter arrived as KS_ODBC_PROBE */
    const char *probe_help;

    /* Both take a schema, or NULL for the session's, and a table. The first gives each column's
     * schema, name, type, and as 1 or 0: NOT NULL, has a default, is generated. The second gives
     * each unique key's name, whether it is primary, and one of its columns, key by key. */
    const char *columns_query, *keys_query;
    /* Takes the same, and finds a row if the table has an enabled trigger, or a unique index that
     * keys_query leaves out. NULL where there are no such things. */
    const char *hazards_query;
    /* Takes the same, and gives the columns that no UPDATE may set. NULL if any can be. */
    const char *distribution_query;
    /* Takes the same, and answers the driver's `query_cascades`. NULL where no key acts. */
    const char *cascades_query;
    const char *schema_query; /* finds a row if its parameter names a schema, in either case */

    const char *dual;        /* a table of one row, for MERGE; NULL to do without MERGE */
    bool lobs_last;          /* no other parameter may follow a LOB's */
    bool national_arguments; /* plain text would not hold every name, nor KS_ODBC_PROBE */

    /* A parameter as a value of that type. */
    const char *(*marker)(struct ks_arena *arena, const struct ks_odbc_type *type);
};

#define KS_ODBC_DIALECT_PARTS                                                             \
    .store = &ks_sql_standard_store, .quote = '"', .longest_name = KS_ODBC_LONGEST_NAME,  \
    .split = ks_odbc_split, .comparison = ks_odbc_comparison, .prepare = ks_odbc_prepare, \
    .explain = ks_odbc_explain

void ks_odbc_prepare(struct ks_arena *arena, struct ks_sql_kind *kind);
const char *ks_odbc_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                            const struct ks_write *write, const struct ks_live_table *live);

static inline const struct ks_odbc_dialect *ks_odbc_dialect(const struct ks_sql_dialect *sql)
{
    return (const struct ks_odbc_dialect *)sql;
}

extern const struct ks_sql_driver ks_odbc_driver;
