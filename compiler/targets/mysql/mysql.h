/* The parts of the MySQL target. Each function but the first is that member of struct target. */
#pragma once

#include "compiler/plan/target.h"
#include "runtime/targets/mysql/dialect.h"

enum {
    MYSQL_MOST_PRECISION = 65,
    MYSQL_MOST_SCALE = 30,
    MYSQL_LONGEST_KEY = 768, /* in characters */
};

struct ks_mysql_type mysql_column_type(struct compilation *c, const struct column *column);

const char *mysql_default_type(struct compilation *c, const struct type *type);
const char *mysql_canonical_type(struct compilation *c, const char *text, struct span span);
void mysql_bind(struct compilation *c, struct column *column);
const struct expr *mysql_convert(struct compilation *c, const struct table *table,
                                 const struct column *column, const struct expr *value);

struct capacity mysql_capacity(struct compilation *c, const char *sql_type);
struct widening mysql_widen(struct compilation *c, const char *sql_type, struct capacity wanted);

void mysql_fit_table(struct compilation *c, const struct plan *plan, struct table *table);
void mysql_check_indexing(struct compilation *c, const struct indexing *indexing);

extern const struct access mysql_access;
