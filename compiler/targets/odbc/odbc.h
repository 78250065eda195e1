/* What the Oracle and Netezza targets share: one row format, and one set of conversions. */
#pragma once

#include "compiler/plan/target.h"
#include "runtime/targets/odbc/dialect.h"

struct odbc_target {
    const struct ks_odbc_dialect *dialect;
    const char *(*default_type)(struct compilation *c, const struct type *type);
};

/* The column's SQL type. Its `wire` may differ from that type's kind: a document can go into text
 * or a BLOB, and a timestamp into Oracle's DATE. */
struct ks_odbc_type odbc_column_type(struct compilation *c, const struct odbc_target *target,
                                     const struct column *column);

/* These are members of struct target, but for their `target`. */
const char *odbc_canonical_type(struct compilation *c, const struct odbc_target *target,
                                const char *text, struct span span);
struct capacity odbc_capacity(struct compilation *c, const struct odbc_target *target,
                              const char *sql_type);
void odbc_bind(struct compilation *c, const struct odbc_target *target, struct column *column);
const struct expr *odbc_convert(struct compilation *c, const struct odbc_target *target,
                                const struct table *table, const struct column *column,
                                const struct expr *value);
void odbc_emit_row(struct emitter *e, const struct odbc_target *target, const struct write *write);

/* Reports writes that go by no key, or by one that cannot be compared. */
void odbc_check_keys(struct compilation *c, const struct odbc_target *target,
                     const struct plan *plan, const struct table *table);

/* Defines canonical_type, capacity, bind, convert and emit_row for one target. */
#define ODBC_TARGET_FUNCTIONS(target)                                                            \
    static const char *canonical_type(struct compilation *c, const char *text, struct span span) \
    {                                                                                            \
        return odbc_canonical_type(c, (target), text, span);                                     \
    }                                                                                            \
    static struct capacity capacity(struct compilation *c, const char *sql_type)                 \
    {                                                                                            \
        return odbc_capacity(c, (target), sql_type);                                             \
    }                                                                                            \
    static void bind(struct compilation *c, struct column *column)                               \
    {                                                                                            \
        odbc_bind(c, (target), column);                                                          \
    }                                                                                            \
    static const struct expr *convert(struct compilation *c, const struct table *table,          \
                                      const struct column *column, const struct expr *value)     \
    {                                                                                            \
        return odbc_convert(c, (target), table, column, value);                                  \
    }                                                                                            \
    static void emit_row(struct emitter *e, const struct write *write)                           \
    {                                                                                            \
        odbc_emit_row(e, (target), write);                                                       \
    }
