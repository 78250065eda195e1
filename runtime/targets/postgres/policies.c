/* Reads what runtime/catalogue/obstacle.c judges a write by: the table's policies as they apply to
 * this role, its rules, and what its list of unique keys does not show. */
#include "runtime/targets/postgres/link.h"

/* Only the policies and rules of the table that a statement names apply, not its partitions'.
 * A table that a foreign key refers to is truncated with DELETE.
 *
 * A row has to pass one permissive policy and every restrictive one. A rule that does nothing is
 * no obstacle beside another, which then does the work. */
static const char policies_and_rules[] =
    "WITH subject (root, referenced) AS (SELECT %" PRId64 "::oid, %d = 1),"
    " commands (command, polcmd, ev_type) AS (SELECT v.* FROM subject, (VALUES"
    "    ('select', 'r', '1'), ('insert', 'a', '3'), ('update', 'w', '2'), ('delete', 'd', '4'),"
    "    ('truncate', 'd', '4')) AS v WHERE (column1 <> 'truncate' OR referenced)"
    "    AND (column1 = 'select' OR %d = 0)),"
    " secured AS (SELECT command FROM subject, commands WHERE row_security_active(root)),"
    " policies AS (SELECT command, polname::text AS name, polpermissive AS permissive,"
    "    pg_get_expr(CASE command WHEN 'insert' THEN coalesce(polwithcheck, polqual)"
    "                ELSE polqual END, polrelid) AS test"
    "  FROM subject, secured JOIN commands AS c USING (command)"
    "  JOIN pg_policy AS p ON p.polcmd::text IN (c.polcmd, '*') WHERE polrelid = root"
    "    AND EXISTS (SELECT FROM unnest(polroles) AS role"
    "                WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END)),"
    " rules AS (SELECT command, rulename::text AS name, is_instead, ev_qual::text = '<>' AS always,"
    "    pg_get_ruledef(r.oid) ~ ' DO (INSTEAD )?NOTHING;$' AS idle,"
    "    ev_enabled::text IN ('A', CASE current_setting('session_replication_role')"
    "                              WHEN 'replica' THEN 'R' ELSE 'O' END) AS enabled"
    "  FROM subject, commands AS c JOIN pg_rewrite AS r ON r.ev_type::text = c.ev_type"
    "  WHERE ev_class = root)"
    " SELECT * FROM ("
    "  SELECT 'denies-' || command, '' FROM secured WHERE command NOT IN"
    "    (SELECT command FROM policies WHERE permissive AND test IS NOT NULL)"
    "  UNION SELECT 'hides-' || command, '' FROM secured WHERE command <> 'insert' AND command NOT "
    "IN"
    "    (SELECT command FROM policies WHERE permissive AND test = 'true')"
    "  UNION SELECT 'hides-' || command, name FROM policies"
    "    WHERE command <> 'insert' AND NOT permissive AND test <> 'true'"
    "  UNION SELECT 'ignores-' || command, name FROM rules"
    "    WHERE enabled AND is_instead AND always AND idle"
    "      AND command NOT IN (SELECT command FROM rules WHERE enabled AND NOT idle)"
    "  UNION SELECT 'bars-on-conflict', name FROM rules"
    "    WHERE command = 'update' OR command = 'insert' AND enabled AND NOT idle"
    "  UNION SELECT 'follows-insert', name FROM rules"
    "    WHERE command = 'insert' AND enabled AND NOT idle AND NOT is_instead"
    " ) AS quirks (kind, name) ORDER BY kind COLLATE \"C\", name COLLATE \"C\"";

struct destination {
    struct ks_arena *arena;
    struct ks_live_table *live;
};

static void read_quirks(const PGresult *answer, void *context)
{
    const struct destination *to = context;
    for (int row = 0; row < PQntuples(answer); row++)
        ks_push(to->arena, &to->live->quirks,
                {ks_strdup(to->arena, PQgetvalue(answer, row, 0)),
                 ks_strdup(to->arena, PQgetvalue(answer, row, 1))});
}

void ks_pg_ask_policies(struct ks_sink *sink, struct ks_live_table *live, struct ks_arena *arena)
{
    const struct ks_pg_table *table = ks_pg_table(live);
    if (table->traits.constraints.count > live->unique_keys.count)
        ks_push(arena, &live->quirks, {"other-unique", ""});
    ks_each(key, &live->unique_keys)
        ks_each(name, key)
            if (key->count > 1 &&
                ks_sql_column_traits(live, ks_live_column(live, *name))->from_sequence)
                ks_push(arena, &live->quirks, {"sequence", *name});
    if (!table->rewritten)
        return;
    struct destination to = {arena, live};
    const char *sql = ks_format(&sink->arena, policies_and_rules, table->oid,
                                table->traits.referenced, sink->only_reads);
    ks_pg_queue(sink, (struct ks_pg_command){.sql = sql,
                                             .read = read_quirks,
                                             .context = ks_copy(&sink->arena, &to, sizeof to)});
}
