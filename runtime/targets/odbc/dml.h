/* The statements that write one kind of row. */
#pragma once

#include "runtime/targets/odbc/dialect.h"

struct ks_odbc_parameter {
    int cell;
    const struct ks_odbc_base *base; /* NULL for a name or a number */
};

struct ks_odbc_statement {
    const char *sql;
    KS_LIST(struct ks_odbc_parameter) parameters; /* one for each marker */
    bool always_inserts;

    /* A query that decides whether a partial row is bad, and the cell that it then blames. */
    bool must_find, must_not_find;
    int cell;
};

/* Each runs for all rows before the next does, so with several no two rows may share a key. */
struct ks_odbc_dml {
    struct ks_odbc_statement *items;
    size_t count, capacity;
};

struct ks_odbc_rows {
    const struct ks_odbc_dialect *dialect;
    const char *table; /* as SQL */
    const struct ks_write *write;
    const bool *unchanged, *guarded; /* as struct ks_sql_kind has them */
};

struct ks_odbc_dml ks_odbc_dml(struct ks_arena *arena, const struct ks_odbc_rows *rows);

/* A query of one row, which says for each of `count` keys how many stored rows have it. Its cells
 * are those keys, end to end. */
struct ks_odbc_statement ks_odbc_presence(struct ks_arena *arena, const struct ks_odbc_rows *rows,
                                          int count);

static inline struct ks_odbc_rows ks_odbc_rows(struct ks_arena *arena,
                                               const struct ks_sql_kind *kind)
{
    return (struct ks_odbc_rows){ks_odbc_dialect(kind->dialect),
                                 ks_sql_table(arena, kind->live->schema, kind->live->name),
                                 kind->write, kind->unchanged, kind->guarded};
}
