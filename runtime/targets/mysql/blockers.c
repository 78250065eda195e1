/* What holds a session up. An account always sees its own sessions; who holds a lock is told only
 * to one with PROCESS, and on MySQL with SELECT on performance_schema. */
#include <inttypes.h>

#include "runtime/targets/mysql/link.h"

#define MARIADB_WAITS                                                                   \
    "information_schema.innodb_lock_waits AS w JOIN information_schema.innodb_trx AS a" \
    " ON a.trx_id = w.requesting_trx_id JOIN information_schema.innodb_trx AS b"        \
    " ON b.trx_id = w.blocking_trx_id"
#define MYSQL_WAITS                                                                   \
    "performance_schema.data_lock_waits AS w JOIN information_schema.innodb_trx AS a" \
    " ON a.trx_id = w.requesting_engine_transaction_id"                               \
    " JOIN information_schema.innodb_trx AS b ON b.trx_id = w.blocking_engine_transaction_id"

void ks_mysql_explain_wait(struct ks_sink *aside, int64_t session_id, struct ks_buffer *answer)
{
    ks_mysql_query(aside,
                   "SELECT COALESCE(NULLIF(state, ''), command) FROM information_schema.processlist"
                   " WHERE id = %" PRId64,
                   session_id);
    if (!ks_sql_fetch(aside))
        return;
    ks_printf(answer, "session %" PRId64 " is in the state \"%s\"", session_id,
              ks_sql_next_text(aside, &aside->arena));
    ks_mysql_query(
        aside,
        "SELECT DISTINCT p.id, p.user, p.time FROM information_schema.processlist AS p, %s"
        " WHERE a.trx_mysql_thread_id = %" PRId64 " AND p.id = b.trx_mysql_thread_id LIMIT 3",
        aside->link->is_mariadb ? MARIADB_WAITS : MYSQL_WAITS, session_id);
    for (const char *joint = ", and waits for a row behind"; ks_sql_fetch(aside); joint = " and") {
        int64_t blocker = ks_sql_next_number(aside).i;
        const char *user = ks_sql_next_text(aside, &aside->arena);
        ks_printf(answer, "%s session %" PRId64 " (user %s, unchanged for %s s)", joint, blocker,
                  user, ks_sql_next_text(aside, &aside->arena));
    }
}
