/* A view's catalogue entry does not show the constraints and triggers that a write to it will
 * meet. So it is given the traits of a table that has them all, and the tables beneath it are
 * looked at only for what no care in writing could make up for. */
#include "runtime/targets/postgres/link.h"

/* The bits of pg_relation_is_updatable are those of PostgreSQL's CmdType. */
static const char view_query[] =
    "WITH RECURSIVE beneath (oid) AS (SELECT %" PRId64 "::oid UNION"
    "   SELECT part FROM beneath AS b, LATERAL ("
    "     SELECT refobjid FROM pg_rewrite AS r JOIN pg_class AS v ON v.oid = ev_class"
    "     JOIN pg_depend ON (classid, objid) = (r.tableoid, r.oid)"
    "     WHERE ev_class = b.oid AND relkind = 'v' AND refclassid = 'pg_class'::regclass"
    "     UNION ALL SELECT inhrelid FROM pg_inherits WHERE inhparent = b.oid) AS p (part))"
    " SELECT pg_relation_is_updatable(%" PRId64 "::oid, true),"
    "  (SELECT min(relname::text) FROM pg_class JOIN beneath USING (oid)"
    "   WHERE relkind = 'f' OR relkind = 'r' AND relpersistence <> 'p'),"
    "  EXISTS (SELECT FROM pg_constraint JOIN beneath AS b ON b.oid = conrelid"
    "          WHERE contype <> 'f' AND condeferrable OR confrelid IN (TABLE beneath))";

static const struct {
    int bit;
    const char *quirk;
} commands[] = {{4, "view-bars-update"}, {8, "view-bars-insert"}, {16, "view-bars-delete"}};

struct view {
    struct ks_sink *sink;
    struct ks_arena *arena;
    struct ks_live_table *live;
    struct ks_pg_table *table;
};

static void read_view(const PGresult *answer, void *context)
{
    (void)answer;
    const struct view *view = context;
    if (!ks_sql_fetch(view->sink))
        return;
    int64_t takes = ks_sql_next_number(view->sink).i;
    const char *unsafe = ks_sql_next_text(view->sink, &view->sink->arena);
    view->table->traits.checked_late = ks_sql_next_flag(view->sink);
    for (size_t i = 0; i < KS_COUNT(commands); i++)
        if (!(takes & commands[i].bit))
            ks_push(view->arena, &view->live->quirks, {commands[i].quirk, ""});
    if (unsafe)
        ks_sql_fail(view->sink, KS_FAULT,
                    "view \"%s\" is over table \"%s\", which is unlogged or foreign, so its rows "
                    "would not be as safe as their offsets: write to a logged table",
                    view->live->name, unsafe);
}

void ks_pg_ask_view(struct ks_sink *sink, struct ks_live_table *live, struct ks_pg_table *table,
                    struct ks_arena *arena)
{
    table->rewritten = table->traits.watched = table->traits.row_triggers = true;
    table->traits.checked = true;
    ks_push(arena, &live->quirks, {"view", ""});
    struct view view = {sink, arena, live, table};
    ks_pg_queue(sink, (struct ks_pg_command){
                          .sql = ks_format(&sink->arena, view_query, table->oid, table->oid),
                          .read = read_view,
                          .context = ks_copy(&sink->arena, &view, sizeof view)});
}
