/* Deletes from a table without a key: each incoming row removes one stored row that equals it.
 *
 * Rows are compared by their image, which is the text of all their values. Every type has one,
 * with or without an equality, and it tells NULL from all else. Incoming and stored rows of one
 * image are each numbered from 1, and those of the same number pair up, so a whole step costs one
 * scan of the table.
 *
 * A column that the source added with a computed default is NULL here in the rows of that time.
 * So a row that finds no pair tries again as it would have been before the last such column came,
 * then before the one ahead of it, and so on. */
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/sql.h"
#include "runtime/targets/postgres/types.h"

enum {
    MOST_RETRIES = 3,
    MOST_SIEVES = 2
};

struct builder {
    struct ks_arena *arena;
    const struct ks_sql_kind *kind;
    int *retry; /* for each cell, the first try in which it counts as NULL; 0 for none */
    int retries;
    struct ks_strings parts; /* of the WITH */
};

#define add_part(b, ...) ks_push((b)->arena, &(b)->parts, ks_format((b)->arena, __VA_ARGS__))

static void find_late_columns(struct builder *b)
{
    const struct ks_sql_kind *kind = b->kind;
    b->retry = ks_new_array(b->arena, int, kind->write->column_count);
    for (size_t i = kind->live->columns.count; i-- > 0 && b->retries < MOST_RETRIES;) {
        const struct ks_live_column *column = &kind->live->columns.items[i];
        int cell = ks_cell_named(kind->write, column->name);
        if (cell >= 0 && !column->not_null &&
            ks_cell_column(kind->write, cell)->flags & KS_COLUMN_NO_HISTORY)
            b->retry[cell] = ++b->retries;
    }
}

static const char *stored(const struct builder *b, int cell)
{
    return ks_format(b->arena, "t.%s", ks_sql_name(b->arena, b->kind->columns[cell]->name));
}

/* Debezium drops a number's trailing zeros, and a float's text depends on a setting. */
static const char *canonical(const struct builder *b, int cell, const char *value)
{
    int wire = ks_cell_column(b->kind->write, cell)->wire;
    const char *function = wire == KS_PG_NUMERIC  ? "trim_scale"
                           : wire == KS_PG_FLOAT4 ? "float4send"
                           : wire == KS_PG_FLOAT8 ? "float8send"
                                                  : NULL;
    return function ? ks_format(b->arena, "%s(%s)", function, value) : value;
}

static const char *image_of(const struct builder *b, const struct ks_strings *values)
{
    return ks_format(b->arena, "ROW(%s)::text COLLATE \"C\"", ks_join(b->arena, values, ", "));
}

static const char *stored_image(const struct builder *b)
{
    struct ks_strings values = {0};
    for (int cell = 0; cell < b->kind->write->column_count; cell++)
        ks_push(b->arena, &values, canonical(b, cell, stored(b, cell)));
    return image_of(b, &values);
}

/* The cast pads a value as storing it did. */
static const char *incoming_image(const struct builder *b, int try)
{
    struct ks_strings values = {0};
    for (int cell = 0; cell < b->kind->write->column_count; cell++) {
        const char *value = ks_format(b->arena, "c%d::%s", cell, b->kind->columns[cell]->base_type);
        bool is_null = b->retry[cell] && b->retry[cell] <= try;
        ks_push(b->arena, &values, is_null ? "NULL" : canonical(b, cell, value));
    }
    return image_of(b, &values);
}

/* Only an array can lead into an index, and only a subquery is hashed. */
static const char *sieve_by(const struct builder *b, int cell, bool is_indexed)
{
    const char *column =
        ks_format(b->arena, "%s::%s", stored(b, cell), ks_pg_column(b->kind, cell)->bare);
    return ks_format(b->arena,
                     "(%s %s(SELECT c%d FROM incoming)%s"
                     " OR %s IS NULL AND EXISTS (SELECT FROM incoming WHERE c%d IS NULL))",
                     column, is_indexed ? "= ANY (ARRAY" : "IN ", cell, is_indexed ? ")" : "",
                     column, cell);
}

/* A test that spares most stored rows their image. */
static const char *sieve(const struct builder *b)
{
    const struct ks_sql_kind *kind = b->kind;
    struct ks_strings tests = {0};
    for (int cell = 0; cell < kind->write->column_count; cell++) {
        if (!kind->comparisons[cell].has_equality || b->retry[cell])
            continue;
        if (ks_sql_column_traits(kind->live, kind->columns[cell])->indexed)
            return sieve_by(b, cell, true);
        if (tests.count < MOST_SIEVES)
            ks_push(b->arena, &tests, sieve_by(b, cell, false));
    }
    return tests.count ? ks_join(b->arena, &tests, " AND ") : "true";
}

/* pairs_N has the pairs of this try and of all before it. */
static void add_try(struct builder *b, int try)
{
    const char *earlier = "", *unpaired = "", *untaken = "";
    if (try) {
        earlier = ks_format(b->arena, "TABLE pairs_%d UNION ALL ", try - 1);
        unpaired = ks_format(b->arena, " WHERE n NOT IN (SELECT n FROM pairs_%d)", try - 1);
        untaken = ks_format(
            b->arena, " WHERE (part, place) NOT IN (SELECT part, place FROM pairs_%d)", try - 1);
    }
    add_part(b,
             "pairs_%d AS (%sSELECT n, part, place FROM"
             " (SELECT n, image_%d AS image, row_number() OVER (PARTITION BY image_%d ORDER BY n)"
             " AS nth FROM wanted%s) AS w JOIN"
             " (SELECT *, row_number() OVER (PARTITION BY image) AS nth FROM found%s) AS f"
             " USING (image, nth))",
             try, earlier, try, try, unpaired, untaken);
}

const char *ks_pg_delete_equals(struct ks_arena *arena, const struct ks_sql_kind *kind,
                                const char *rows)
{
    struct builder b = {arena, .kind = kind};
    const char *table = ks_sql_table(arena, kind->live->schema, kind->live->name);
    find_late_columns(&b);

    struct ks_strings images = {0}, names = {0};
    for (int try = 0; try <= b.retries; try++) {
        ks_push(arena, &names, ks_format(arena, "image_%d", try));
        ks_push(arena, &images, ks_format(arena, "%s AS image_%d", incoming_image(&b, try), try));
    }
    add_part(&b, "incoming AS MATERIALIZED (SELECT * FROM %s)", rows);
    add_part(&b, "wanted AS MATERIALIZED (SELECT n, %s FROM incoming)",
             ks_join(arena, &images, ", "));
    add_part(&b,
             "found AS MATERIALIZED (SELECT * FROM (SELECT t.tableoid AS part, t.ctid AS place,"
             " %s AS image FROM %s AS t WHERE %s OFFSET 0) AS s"
             " WHERE image IN (SELECT unnest(ARRAY[%s]) FROM wanted))",
             stored_image(&b), table, sieve(&b), ks_join(arena, &names, ", "));
    for (int try = 0; try <= b.retries; try++)
        add_try(&b, try);
    add_part(&b,
             "deleted AS (DELETE FROM %s AS t USING pairs_%d AS p"
             " WHERE t.ctid = p.place AND t.tableoid = p.part RETURNING p.n)",
             table, b.retries);
    return ks_format(arena, "WITH %s SELECT n FROM wanted EXCEPT SELECT n FROM deleted",
                     ks_join(arena, &b.parts, ", "));
}
