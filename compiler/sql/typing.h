/* Gives parsed SQL its types, for one version of a schema. A function that finds a mistake reports
 * it and returns expr_error. */
#pragma once

#include "compiler/expr/fold.h"
#include "compiler/sql/syntax.h"

struct sql_scope {
    struct compilation *c;
    const struct record *record;
    const struct expr *bare; /* what a path without a $ starts from */
};

const struct expr *sql_lower(const struct sql_scope *scope, const struct sql *sql);
const struct expr *sql_lower_condition(const struct sql_scope *scope, const struct sql *sql);

/* NULL when this version lacks it. */
const struct expr *sql_lower_path(const struct sql_scope *scope, const struct sql *path);

/* The value's field of that name: a struct's member, a map's entry, or a member of JSON. NULL when
 * this version lacks it. */
const struct expr *sql_lower_step(struct compilation *c, const struct expr *parent,
                                  const struct sql_step *step);

const struct expr *sql_mistake(struct compilation *c, struct span span, const char *help,
                               const char *format, ...) __attribute__((format(printf, 4, 5)));

static inline bool sql_is_error(const struct expr *value)
{
    return value->type->kind == TYPE_ERROR;
}

/* JSON, a union, NULL and a string literal have no settled type: each takes the one that its place
 * calls for. */
bool sql_is_pliable(const struct expr *value);

/* A cast, where a constant that does not fit is a mistake. */
const struct expr *sql_cast(struct compilation *c, const struct expr *value, const struct type *to,
                            struct span span);

/* Brings two numbers to one of int64, decimal and float64, and returns which. As in SQL, what
 * meets a float becomes the nearest one. */
enum type_kind sql_align_numbers(struct compilation *c, const struct expr **a,
                                 const struct expr **b, struct span span);
const struct expr *sql_near_float(struct compilation *c, const struct expr *number,
                                  struct span span);

/* Converts every value to one type that holds them all. False after a diagnostic. */
bool sql_unify(struct compilation *c, const struct expr **values, size_t count, struct span span);
