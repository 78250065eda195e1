/* The phrases of statements about a set of rows, for dml.c and ask.c alone.
 *
 * In every statement `t` is the table, and `u` the incoming rows: u.c3 is their cell 3, and u.n
 * numbers them from 1. Bit 3 of u.mask says that a partial row lacks that cell. */
#pragma once

#include "runtime/targets/postgres/dml.h"
#include "runtime/targets/postgres/sql.h"

struct builder {
    struct ks_arena *arena;
    const struct ks_sql_kind *kind;
    const struct ks_write *write;
    const char *table;
    struct ks_pg_dml dml;
    const struct ks_pg_statement *of_arrays; /* the one being spelled, if its parameters are so */
};

/* The incoming rows, as SQL. */
struct incoming {
    const char *from, *count;
};

static inline struct builder builder_for(struct ks_arena *arena, const struct ks_sql_kind *kind)
{
    return (struct builder){arena, kind, kind->write,
                            .table = ks_sql_table(arena, kind->live->schema, kind->live->name)};
}

static inline const char *quoted_name(const struct builder *b, int cell)
{
    return ks_sql_name(b->arena, ks_cell_column(b->write, cell)->name);
}

static inline bool has_value(const struct builder *b, int cell)
{
    return cell >= 0 && !(b->kind->unchanged && b->kind->unchanged[cell]);
}

static inline bool has_version(const struct builder *b)
{
    return has_value(b, b->write->newer_by);
}

/* Values are cast to base types, and assignment does the rest: it refuses what a cast would cut. */
static inline const char *parameter(const struct builder *b, int cell, int number, bool many)
{
    const char *type = ks_pg_column(b->kind, cell)->bare;
    if (!many)
        return ks_format(b->arena, "$%d::%s AS c%d", number, type, cell);
    if (ks_pg_travels_as_text(ks_cell_column(b->write, cell)->wire))
        return ks_format(b->arena, "unnest($%d::text[])::%s AS c%d", number, type, cell);
    return ks_format(b->arena, "unnest($%d::%s[]) AS c%d", number, type, cell);
}

/* In a select list unnest streams; in FROM it would store each array first. */
static inline struct incoming
incoming(const struct builder *b, const struct ks_pg_statement *statement, bool many, bool numbered)
{
    const char *count = many ? "cardinality($1)" : "1";
    struct ks_strings list = {0};
    ks_each(cell, &statement->cells)
        ks_push(b->arena, &list, parameter(b, *cell, (int)list.count + 1, many));
    if (statement->has_mask)
        ks_push(b->arena, &list,
                ks_format(b->arena, many ? "unnest($%zu::bytea[]) AS mask" : "$%zu::bytea AS mask",
                          list.count + 1));
    if (numbered)
        ks_push(b->arena, &list,
                many ? ks_format(b->arena, "generate_series(1, %s) AS n", count) : "1 AS n");
    const char *from = ks_format(b->arena, "(SELECT %s) AS u", ks_join(b->arena, &list, ", "));
    return (struct incoming){from, count};
}

/* A column, ready to be compared: a domain over an enum has no operators of its own. */
static inline const char *stored(const struct builder *b, const char *alias, int cell)
{
    const struct ks_pg_column *traits = ks_pg_column(b->kind, cell);
    const char *column = ks_format(b->arena, "%s.%s", alias, quoted_name(b, cell));
    return traits->domain ? ks_format(b->arena, "%s::%s", column, traits->bare) : column;
}

/* The second term changes no result, but rules partitions out: see KS_PG_MOST_PRUNING. */
static inline const char *same_value(const struct builder *b, const char *alias, int cell)
{
    const char *column = stored(b, alias, cell);
    const char *test = ks_format(b->arena, "%s = u.c%d", column, cell);
    /* IS NOT DISTINCT FROM could use no index. */
    if (ks_cell_column(b->write, cell)->flags & KS_COLUMN_NULL_KEY)
        return ks_format(b->arena, "(%s OR %s IS NULL AND u.c%d IS NULL)", test, column, cell);
    if (!b->of_arrays || !ks_pg_cell_prunes(b->kind, cell))
        return test;
    int number = 1;
    ks_each(other, &b->of_arrays->cells)
        number += *other < cell;
    const char *array = ks_format(b->arena, "$%d::%s[]", number, ks_pg_column(b->kind, cell)->bare);
    return ks_format(b->arena, "%s AND (cardinality(%s) > %d OR %s = ANY (%s))", test, array,
                     KS_PG_MOST_PRUNING, column, array);
}

static inline const char *same_key(const struct builder *b, const char *alias)
{
    struct ks_strings terms = {0};
    for (int cell = 0; cell < b->write->key_count; cell++)
        ks_push(b->arena, &terms, same_value(b, alias, cell));
    return ks_join(b->arena, &terms, " AND ");
}

/* Is the stored row no newer than one whose newer_by column holds `version`? NULL is oldest. */
static inline const char *not_newer(const struct builder *b, const char *version)
{
    const char *column = stored(b, "t", b->write->newer_by);
    return ks_format(b->arena, "(%s IS NULL OR %s <= %s)", column, column, version);
}

/* Is `t` a row that `u` replaces or deletes? To a delete, NULL is no version at all. */
static inline const char *is_replaced(const struct builder *b)
{
    if (!has_version(b))
        return same_key(b, "t");
    const char *version = ks_format(b->arena, "u.c%d", b->write->newer_by);
    const char *test = not_newer(b, version);
    if (b->write->op == KS_DELETE)
        test = ks_format(b->arena, "(%s IS NULL OR %s)", version, test);
    return ks_format(b->arena, "%s AND %s", same_key(b, "t"), test);
}
