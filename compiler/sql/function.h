/* The table of functions and operators. Adding one that the runtime computes takes one row. */
#pragma once

#include "compiler/sql/typing.h"

/* A call whose arguments have been converted to its parameters. None is an error. */
struct sql_call {
    struct compilation *c;
    const struct sql_scope *scope;
    const struct sql *sql;
    const struct sql_function *function;
    struct span span;
    const struct expr **args;
    size_t count;
};

struct sql_function {
    const char *name;

    /* A letter for each: Boolean, Integer, Float, Number, String, bYtes, Timestamp, Anything, or
     * Unread for one that `lower` reads from the syntax. In lower case it may be left out, and
     * `fallback` stands in; a final * repeats the last. */
    const char *parameters;

    /* Either the result of `runtime` on the arguments, or whatever `lower` makes of them. */
    enum type_kind result;
    const char *runtime;
    const struct expr *(*lower)(const struct sql_call *call);

    int variant; /* for a `lower` that serves several rows */
    const char *fallback;
};

/* By the name that a user writes, in any letter case; NULL when there is none. */
const struct sql_function *sql_function(const char *name);

/* By the name that the parser gives it. */
const struct sql_function *sql_operator(const char *name);

void sql_report_unknown_function(struct compilation *c, const char *name, struct span span);

/* Has the call as many as its function takes? False after a diagnostic. */
bool sql_check_arguments(struct compilation *c, const struct sql *call);

const struct expr *sql_lower_call(const struct sql_scope *scope, const struct sql *sql);

/* The value as the parameter of that letter takes it. */
const struct expr *sql_argument(const struct sql_call *call, int letter, const struct expr *value,
                                struct span span);

/* For messages: "upper()". */
const char *sql_call_name(const struct sql_call *call);

/* name(rec, &result, ...), computed now if it can be. */
#define sql_run(call, type, name, ...) \
    fold_constant((call)->c, expr_call((call)->c, (call)->span, (type), (name), __VA_ARGS__))

/* logic.c */
const struct expr *sql_lower_negation(const struct sql_call *call);
const struct expr *sql_lower_junction(const struct sql_call *call);
const struct expr *sql_lower_is_null(const struct sql_call *call);
const struct expr *sql_lower_is_truth(const struct sql_call *call);
const struct expr *sql_lower_is_distinct(const struct sql_call *call);
const struct expr *sql_lower_comparison(const struct sql_call *call);
const struct expr *sql_lower_in(const struct sql_call *call);
const struct expr *sql_lower_between(const struct sql_call *call);
const struct expr *sql_lower_case(const struct sql_call *call);
const struct expr *sql_lower_coalesce(const struct sql_call *call);
const struct expr *sql_lower_nullif(const struct sql_call *call);
const struct expr *sql_lower_extreme(const struct sql_call *call);

/* set.c: the call of IN as a search, or NULL when its arguments do not allow one. */
const struct expr *sql_search_set(const struct sql_call *call);

/* path.c */
const struct expr *sql_lower_has(const struct sql_call *call);

/* number.c */
const struct expr *sql_lower_arithmetic(const struct sql_call *call);
const struct expr *sql_lower_sign(const struct sql_call *call);
const struct expr *sql_lower_rounding(const struct sql_call *call);

/* text.c */
const struct expr *sql_lower_append(const struct sql_call *call);
const struct expr *sql_lower_concat(const struct sql_call *call);
const struct expr *sql_lower_length(const struct sql_call *call);
const struct expr *sql_lower_like(const struct sql_call *call);
const struct expr *sql_lower_matches(const struct sql_call *call);
const struct expr *sql_lower_regexp_replace(const struct sql_call *call);
const struct expr *sql_lower_chr(const struct sql_call *call);

/* hmac.c */
const struct expr *sql_lower_hmac(const struct sql_call *call);

/* time.c */
const struct expr *sql_shift_time(const struct sql_call *call);
const struct expr *sql_lower_date_trunc(const struct sql_call *call);
const struct expr *sql_lower_extract(const struct sql_call *call);
const struct expr *sql_lower_part(const struct sql_call *call);
const struct expr *sql_lower_date(const struct sql_call *call);
const struct expr *sql_lower_epoch(const struct sql_call *call);
const struct expr *sql_lower_from_epoch(const struct sql_call *call);
const struct expr *sql_lower_at_time_zone(const struct sql_call *call);
