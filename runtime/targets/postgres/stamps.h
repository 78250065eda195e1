/* A trigger can do anything, so its table's rows keep their order. The commonest one is known not
 * to: a stamp, which only sets a column of its own row to the time of the transaction. */
#pragma once

/* SQL for the name of the column that `g`, a row of pg_trigger, stamps; NULL if it may do more.
 * Types 7, 19 and 23 are BEFORE INSERT, UPDATE or both, FOR EACH ROW. */
#define KS_PG_STAMPED_COLUMN                                                                  \
    "(SELECT CASE lanname WHEN 'c' THEN CASE prosrc WHEN 'moddatetime'"                       \
    "     THEN (regexp_match(encode(g.tgargs, 'escape'), $re$^(\\w+)\\\\000$$re$))[1] END"    \
    "   WHEN 'plpgsql' THEN (SELECT coalesce(found[1], lower(found[2]))"                      \
    "     FROM regexp_match(regexp_replace(prosrc, $re$--[^\\n\\r]*$re$, '', 'g'), $re$^\\s*" \
    "       begin \\s+ new\\.(?:\"(\\w+)\"|(\\w+)) \\s* :?= \\s*"                             \
    "       (?:now\\(\\)|transaction_timestamp\\(\\)|current_timestamp|localtimestamp)"       \
    "       (?:\\s+ at \\s+ time \\s+ zone \\s+ '\\w+')? \\s* ; \\s*"                         \
    "       return \\s+ new \\s* ; \\s* end \\s* ;? \\s*$$re$, 'ix') AS found) END"           \
    " FROM pg_proc AS f JOIN pg_language AS l ON l.oid = prolang WHERE f.oid = g.tgfoid"      \
    "   AND g.tgtype IN (7, 19, 23) AND strpos(coalesce(g.tgqual::text, ''), 'FUNCEXPR') = 0)"
