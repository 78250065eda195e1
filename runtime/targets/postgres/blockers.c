#include "runtime/targets/postgres/blockers.h"

#include <inttypes.h>

#include "runtime/base/buffer.h"

/* PgBouncer makes a backend's id up. Then any blocked backend of the same application stands in.
 * One that waits for a row holds a lock on that tuple, which names the table. */
#define WAITER                                                                                    \
    "SELECT a.pid, a.state, a.wait_event_type || ':' || a.wait_event,"                            \
    " (SELECT coalesce(l.mode || ' on ' || l.relation::regclass::text,"                           \
    "                  (SELECT 'a row of ' || min(t.relation::regclass::text) FROM pg_locks AS t" \
    "                   WHERE t.pid = a.pid AND t.locktype = 'tuple'),"                           \
    "                  CASE l.locktype WHEN 'transactionid' THEN 'a row'"                         \
    "                       ELSE 'a lock of type ' || l.locktype END)"                            \
    "  FROM pg_locks AS l WHERE l.pid = a.pid AND NOT l.granted LIMIT 1)"                         \
    " FROM pg_stat_activity AS a"                                                                 \
    " WHERE a.datname = current_database() AND (a.pid = %" PRId64                                 \
    "  OR a.application_name = current_setting('application_name')"                               \
    "     AND a.wait_event_type = 'Lock')"                                                        \
    " ORDER BY a.pid = %" PRId64 " DESC, a.xact_start LIMIT 1"

/* The state of another role's backend is NULL, without pg_read_all_stats. */
#define BLOCKERS                                                                          \
    "SELECT b.pid, concat_ws(', ', nullif(a.application_name, ''), 'user ' || a.usename," \
    "  a.state || ' for ' || extract(epoch FROM now() - a.state_change)::bigint || ' s')" \
    " FROM (SELECT DISTINCT unnest(pg_blocking_pids(%" PRId64 "))) AS b (pid)"            \
    " LEFT JOIN pg_stat_activity AS a USING (pid) ORDER BY a.xact_start, b.pid LIMIT 3"

static void name_blockers(struct ks_sink *aside, int64_t waiter, struct ks_buffer *answer)
{
    ks_pg_query(aside, BLOCKERS, waiter);
    for (const char *joint = ", behind"; ks_sql_fetch(aside); joint = " and") {
        int64_t blocker = ks_sql_next_number(aside).i;
        const char *details = ks_sql_next_text(aside, &aside->arena);
        if (!blocker)
            ks_printf(answer, "%s a prepared transaction (see pg_prepared_xacts)", joint);
        else
            ks_printf(answer, "%s backend %" PRId64, joint, blocker);
        if (*details)
            ks_printf(answer, " (%s)", details);
    }
}

void ks_pg_explain_wait(struct ks_sink *aside, int64_t session_id, struct ks_buffer *answer)
{
    ks_pg_query(aside, WAITER, session_id, session_id);
    if (!ks_sql_fetch(aside))
        return;
    int64_t waiter = ks_sql_next_number(aside).i;
    const char *state = ks_sql_next_text(aside, &aside->arena);
    const char *event = ks_sql_next_text(aside, &aside->arena);
    const char *lock = ks_sql_next_text(aside, &aside->arena);
    if (lock) {
        ks_printf(answer, "backend %" PRId64 " waits for %s", waiter, lock);
        name_blockers(aside, waiter, answer);
    } else if (state) {
        ks_printf(answer, "backend %" PRId64 " is %s%s%s", waiter, state,
                  event ? ", with the wait event " : "", event ? event : "");
    }
}
