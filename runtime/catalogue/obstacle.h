/* Why a kind of row cannot be written to a table although its columns fit: the statement would
 * change other rows than its own, or none, or would never get through. `check` and a starting
 * program ask the same question. */
#pragma once

#include "runtime/catalogue/catalogue.h"

enum ks_obstacle_kind {
    KS_NO_OBSTACLE,
    KS_PARTIAL_KEY,     /* an upsert's keys are only part of a unique key */
    KS_NOTHING_CLASHES, /* nothing tells insert_ignore what to ignore */
    KS_ROW_SECURITY,
    KS_RULE,
    KS_VIEW,         /* one that is not updatable */
    KS_DISTRIBUTION, /* an update would set a column by which rows are distributed */
};

struct ks_obstacle {
    enum ks_obstacle_kind kind;
    const char *why, *help;
};

/* The first that there is. */
struct ks_obstacle ks_find_obstacle(struct ks_arena *arena, const struct ks_write *write,
                                    const struct ks_live_table *live);

/* Is one of the table's unique keys exactly the write's keys? */
bool ks_keys_are_unique(const struct ks_write *write, const struct ks_live_table *live);
