/* The expressions of a route with `for_each`. */
#pragma once

#include "compiler/sql/sql.h"

struct sql_scope;

struct sqls {
    const struct sql **items;
    size_t count, capacity;
};

/* Parses the collections to go through, outermost first: `lines[].taxes` is `lines`, and then
 * `$item.taxes`. Empty after a diagnostic. */
struct sqls sql_parse_levels(struct compilation *c, const struct node *scalar);

/* Is it `$value` and no more? */
bool sql_is_whole_value(const struct sql *sql);

/* Of the terms that AND joins, moves those that read an item to `of_item`, and returns the others;
 * NULL for none. The condition may be NULL too. */
const struct sql *sql_split_condition(struct compilation *c, const struct sql *condition,
                                      struct sqls *of_item);

/* The root of a path that starts with `$item` or `$index`. */
const struct expr *sql_lower_item(const struct sql_scope *scope, const struct sql *path);
