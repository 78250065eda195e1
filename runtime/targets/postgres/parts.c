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

const char *ks_pg_read_parts(struct ks_sink *sink, int64_t type, struct ks_arena *arena)
{
    ks_pg_query(sink, parts_query, type);
    return ks_sql_fetch(sink) ? ks_sql_next_text(sink, arena) : NULL;
}
