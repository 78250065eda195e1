/* Which tables a delete may reach, through foreign keys that act ON DELETE. */
#pragma once

#include "runtime/sql/session.h"

struct ks_sql_referrer {
    const char *schema, *name;
    const struct ks_live_table *live; /* for whoever needs it to fill in */
};

struct ks_sql_referrers {
    struct ks_sql_referrer *items;
    size_t count, capacity;
};

/* The answers of one batch, in the sink's arena. Zeroed, it has none. */
struct ks_sql_cascades {
    struct ks_map by_parent;
};

struct ks_sql_referrers *ks_sql_referrers(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                                          const struct ks_live_table *parent);

/* Replacing a parent's children deletes rows that are put back at once. This fails the batch if
 * that would cascade to rows which its records do not put back too. */
void ks_sql_check_cascades(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                           const struct ks_sql_schedule *schedule);
