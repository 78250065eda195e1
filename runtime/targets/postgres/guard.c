/* A table's signature changes with anything that was read about it. Each transaction compares it,
 * under a lock that keeps DDL away, before it writes.
 *
 * Partitions have indexes, constraints and triggers of their own, but there may be thousands, and
 * only the server knows which of them a row goes to. So they are compared after the write, and only
 * those that it has locked. The others can have had no effect on it. */
#include "runtime/targets/postgres/guard.h"

#include <stdlib.h>

/* Runs in every transaction, so it hashes rows' identities rather than working out traits. */
const char ks_pg_table_signature[] =
    "encode(sha256(textsend(concat("
    " ARRAY(SELECT (attname, atttypid, atttypmod, attnotnull, atthasdef, attidentity,"
    "               attgenerated, attcollation)"
    "       FROM pg_attribute WHERE attrelid = root AND attnum > 0 ORDER BY attnum),"
    " ARRAY(SELECT (oid, relpersistence, relrowsecurity, relhasrules, relhassubclass,"
    "               relispartition, row_security_active(oid))"
    "       FROM pg_class WHERE oid = root),"
    " ARRAY(SELECT (indexrelid, indisvalid) FROM pg_index WHERE indrelid = root"
    "       ORDER BY indexrelid),"
    " ARRAY(SELECT oid FROM pg_constraint WHERE conrelid = root ORDER BY oid),"
    " ARRAY(SELECT oid FROM pg_attrdef WHERE adrelid = root ORDER BY oid),"
    " ARRAY(SELECT p FROM pg_policy AS p WHERE polrelid = root ORDER BY oid),"
    " ARRAY(SELECT r FROM pg_rewrite AS r WHERE ev_class = root ORDER BY oid),"
    " ARRAY(SELECT (oid, tgtype, tgargs, tgqual,"
    "               (SELECT prosrc FROM pg_proc AS f WHERE f.oid = tgfoid AND NOT tgisinternal))"
    "       FROM pg_trigger WHERE tgrelid = root ORDER BY oid)"
    "))), 'hex')";

/* Every index, constraint and trigger depends on its table, as does a foreign key that refers to
 * it. Replacing a trigger writes its row anew. Views and rules have no say in a routed write. */
const char ks_pg_partition_signature[] =
    "concat(p.relpersistence, ARRAY(SELECT concat(objid, ':', d.xmin) COLLATE \"C\""
    "  FROM pg_depend AS d WHERE refclassid = 'pg_class'::regclass AND refobjid = p.oid"
    "  AND classid <> 'pg_rewrite'::regclass ORDER BY 1))";

static const char *complaint(struct ks_sink *sink, const struct ks_live_table *live)
{
    return ks_format(&sink->arena, "table \"%s\" has changed", live->name);
}

void ks_pg_guard(struct ks_sink *sink, const struct ks_live_table *live)
{
    struct ks_arena *arena = &sink->arena;
    const struct ks_pg_table *table = ks_pg_table(live);
    const char *name = ks_sql_table(arena, live->schema, live->name);
    struct ks_pg_command command = {
        .sql = ks_format(arena, "LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE", name),
        .otherwise = KS_STALE,
        .complaint = complaint(sink, live),
    };
    ks_pg_queue(sink, command);
    command.sql = ks_format(arena,
                            "SELECT FROM (SELECT %" PRId64
                            "::oid) AS t (root) WHERE root = %s::regclass AND %s = %s",
                            table->oid, ks_pg_literal(arena, name), ks_pg_table_signature,
                            ks_pg_literal(arena, table->signature));
    command.tag = "SELECT 1";
    ks_pg_queue(sink, command);
}

struct written {
    struct ks_sink *sink;
    const struct ks_live_table **tables;
    size_t count;
};

/* A row is a table's OID, one of its partitions', and that one's signature. */
static void compare_partitions(const PGresult *answer, void *context)
{
    const struct written *written = context;
    for (int row = 0; row < PQntuples(answer); row++) {
        int64_t root = strtoll(PQgetvalue(answer, row, 0), NULL, 10);
        for (size_t i = 0; i < written->count; i++) {
            const struct ks_pg_table *table = ks_pg_table(written->tables[i]);
            if (table->oid != root)
                continue;
            const char *known = ks_map_find(&table->partitions, PQgetvalue(answer, row, 1));
            if (!known || strcmp(known, PQgetvalue(answer, row, 2)) != 0)
                ks_sql_fail(written->sink, KS_STALE, "%s",
                            complaint(written->sink, written->tables[i]));
        }
    }
}

void ks_pg_guard_partitions(struct ks_sink *sink)
{
    struct ks_arena *arena = &sink->arena;
    if (!sink->link->partitioned.count)
        return;
    struct written *written = ks_new(arena, struct written);
    *written = (struct written){sink, sink->link->partitioned.items, sink->link->partitioned.count};
    struct ks_strings roots = {0};
    ks_each(live, &sink->link->partitioned)
        ks_push(arena, &roots, ks_format(arena, "%" PRId64, ks_pg_table(*live)->oid));
    const char *sql = ks_format(
        arena,
        "SELECT root, relation, (SELECT %s FROM pg_class AS p WHERE p.oid = relation)"
        " FROM (SELECT relation, pg_partition_ancestors(relation)::oid AS root FROM pg_locks"
        "       WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock') AS locked"
        " WHERE root IN (%s) AND root <> relation",
        ks_pg_partition_signature, ks_join(arena, &roots, ", "));
    ks_pg_queue(sink,
                (struct ks_pg_command){
                    .sql = sql, .read = compare_partitions, .context = written, .aside = true});
}
