#include "runtime/targets/postgres/parts.h"

/* A domain's one part is its base type, which takes its line. */
static const char parts_query[] =
    "WITH RECURSIVE part (path, type, modifier) AS ("
    "  SELECT ARRAY[0], %" PRId64 "::oid, -1"
    "  UNION ALL"
    "  SELECT path || within.place, within.type, within.modifier"
    "  FROM part JOIN pg_type AS t ON t.oid = part.type, LATERAL ("
    "    SELECT 0, typbasetype, typtypmod WHERE typtype = 'd'"
    "    UNION ALL SELECT 0, e.oid, part.modifier FROM pg_type AS e"
    "              WHERE e.oid = t.typelem AND e.typarray = t.oid"
    "    UNION ALL SELECT attnum, atttypid, atttypmod FROM pg_attribute"
    "              WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped"
    "    UNION ALL SELECT 0, rngsubtype, -1 FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)"
    "  ) AS within (place, type, modifier))"
    " SELECT string_agg(concat(CASE WHEN typtype IN ('c', 'r', 'm') THEN typtype::text"
    "                               WHEN count > 0 THEN 'a' ELSE 'b' END, count, ' ',"
    "                          translate(format_type(type, modifier), chr(10), ' '), chr(10)),"
    "                   '' ORDER BY path)"
    " FROM part JOIN pg_type AS t ON t.oid = type,"
    " LATERAL (SELECT count(*) FROM part AS p"
    "          WHERE p.path[1:cardinality(p.path) - 1] = part.path) AS counted"
    " WHERE typtype <> 'd'";

struct destination {
    struct ks_arena *arena;
    const char **parts;
};

static void read_parts(const PGresult *answer, void *context)
{
    const struct destination *to = context;
    if (!PQgetisnull(answer, 0, 0))
        *to->parts = ks_strdup(to->arena, PQgetvalue(answer, 0, 0));
}

void ks_pg_ask_parts(struct ks_sink *sink, int64_t type, struct ks_arena *arena, const char **parts)
{
    struct destination to = {arena, parts};
    ks_pg_queue(sink, (struct ks_pg_command){.sql = ks_format(&sink->arena, parts_query, type),
                                             .read = read_parts,
                                             .context = ks_copy(&sink->arena, &to, sizeof to)});
}
