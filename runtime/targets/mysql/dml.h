/* The statements that write one kind of row. */
#pragma once

#include "runtime/targets/mysql/dialect.h"

/* Text, and then the value of a cell, unless that is -1. */
struct ks_mysql_piece {
    const char *text;
    size_t size;
    int cell;
    enum ks_mysql_wire wire;
};

/* What it means that a statement finds a stored row, or none. */
enum ks_mysql_finding {
    KS_MYSQL_NOTHING,
    KS_MYSQL_COUNTS_MISSES,
    KS_MYSQL_MUST_FIND,
    KS_MYSQL_MUST_NOT_FIND, /* or `cell` would replace a value */
};

/* It is `head`, the pieces, and `tail`. With a separator, the pieces may come for many rows. */
struct ks_mysql_statement {
    const char *head, *separator, *tail;
    KS_LIST(struct ks_mysql_piece) pieces;
    enum ks_mysql_finding finding;
    int cell;
    bool tests_key; /* it overflows on purpose when it meets the row of another key */
};

/* With several statements, all run for one row before any does for the next. */
struct ks_mysql_dml {
    KS_LIST(struct ks_mysql_statement) statements;
    bool takes_arrays; /* its only statement may be run from an array of parameters */
};

/* `table` is quoted. */
struct ks_mysql_statement ks_mysql_plain_insert(struct ks_arena *arena, const char *table,
                                                const struct ks_write *write);

/* With a ? for each value of so many rows, and of one. */
void ks_mysql_put_markers(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                          size_t rows);
const char *ks_mysql_with_markers(struct ks_arena *arena,
                                  const struct ks_mysql_statement *statement);

/* How such rows get written. `live` may be NULL, or lack traits. */
enum ks_sql_method ks_mysql_method(const struct ks_write *write, const struct ks_live_table *live);

void ks_mysql_prepare(struct ks_arena *arena, struct ks_sql_kind *kind);
const char *ks_mysql_explain(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                             const struct ks_write *write, const struct ks_live_table *live);
