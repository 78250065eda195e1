/* A pipeline's turn (see runtime/sql/turns.h) is an advisory lock, and impatience a lock_timeout
 * that is far below the second after which the server looks for a deadlock. */
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/link.h"

/* The lock's first half, "kspt". Its second is a hash of the group. */
enum {
    LOCK_CLASS = 0x6b737074
};

static void note_impatience(const PGresult *answer, void *is_impatient)
{
    *(bool *)is_impatient = PQntuples(answer) > 0;
}

void ks_pg_turn(struct ks_sink *sink, enum ks_sql_turn turn)
{
    const char *group = sink->group ? sink->group : "";
    int lock = (int)(ks_hash(group, strlen(group)) & INT32_MAX);
    struct ks_pg_command command = {0};
    switch (turn) {
    case KS_SQL_TRY_TURN:
        command.sql = ks_format(&sink->arena,
                                "SELECT set_config('lock_timeout', '50ms', true)"
                                " WHERE NOT pg_try_advisory_xact_lock(%d, %d)",
                                LOCK_CLASS, lock);
        command.read = note_impatience;
        command.context = &sink->turns.is_impatient;
        break;
    case KS_SQL_AWAIT_TURN:
        command.sql =
            ks_format(&sink->arena, "SELECT pg_advisory_xact_lock(%d, %d)", LOCK_CLASS, lock);
        break;
    case KS_SQL_BE_PATIENT:
        command.sql = "SET LOCAL lock_timeout TO DEFAULT";
        break;
    }
    ks_pg_queue(sink, command);
}

/* A server may be set to look for deadlocks sooner than that. */
bool ks_pg_lost_patience(struct ks_sink *sink)
{
    const PGresult *failure = sink->link->result;
    return sink->is_connected &&
           (ks_pg_state_is(failure, "55P03") || ks_pg_state_is(failure, "40P01"));
}
