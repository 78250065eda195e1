/* What PostgreSQL's catalogue says of a table beyond its columns: everything that could notice
 * how a batch is cut into statements. Partitions count as part of their table. */
#pragma once

#include <stdint.h>

#include "runtime/catalogue/catalogue.h"

struct ks_pg_column_traits {
    const char *bare; /* the base type without its modifier: a cast to it changes no value */
    bool domain;      /* in an array's element too */
    bool modified;    /* the base type has a modifier */
    bool counts;      /* its default draws from a sequence */
    bool folds;       /* its collation calls different bytes equal */
    bool indexed;
    bool referenced; /* by a foreign key */
};

/* The `detail` of a live table that the sink has read. */
struct ks_pg_traits {
    int64_t oid;
    bool partitioned;
    const char *signature; /* changes with anything that was read about the table */

    bool watched;      /* triggers, rules, policies or relatives may reach any other table */
    bool row_triggers; /* these see the order of a statement's rows */
    bool rewritten;    /* has rules or row security, which COPY does not honour */
    bool refers;       /* has a foreign key */
    bool referenced;   /* by one */
    bool checked;      /* a constraint, an expression or the database's encoding may refuse a row */
    bool checked_late; /* at a statement's end, when a later row may have mended an earlier one */
    bool peeks;        /* a CHECK calls a user's function, which may read rows */

    /* Every unique or exclusion constraint, as columns in which two rows must be equal to clash. */
    KS_LIST(struct ks_strings) constraints;

    struct ks_pg_column_traits *columns; /* in the live table's order */
};

static inline const struct ks_pg_traits *ks_pg_traits(const struct ks_live_table *live)
{
    return live->detail;
}

static inline const struct ks_pg_column_traits *
ks_pg_column_traits(const struct ks_live_table *live, const struct ks_live_column *column)
{
    return &ks_pg_traits(live)->columns[column - live->columns.items];
}
