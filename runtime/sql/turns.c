#include "runtime/sql/session.h"

/* In transactions. Giving way once may be chance, while workers that keep colliding lose nothing by
 * taking turns: each would hold the others up until its commit anyway. */
enum {
    PENALTY_GROWTH = 8,
    GREATEST_PENALTY = 512
};

/* Plain inserts wait for no row, and upserts of one kind go in the order of their keys. */
static bool locks_in_order(const struct ks_sql_schedule *schedule)
{
    ks_each(item, &schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        const struct ks_sql_traits *table = ks_sql_traits(kind->live);
        bool is_sorted = schedule->kinds.count == 1 && kind->method == KS_SQL_UPSERT &&
                         kind->grouped && kind->keys_name_group && !kind->is_related;
        if (table->watched || (kind->method != KS_SQL_INSERT && !is_sorted))
            return false;
    }
    return true;
}

void ks_sql_take_turn(struct ks_sink *sink, const struct ks_sql_schedule *schedule)
{
    struct ks_sql_turns *turns = &sink->turns;
    turns->is_impatient = false;
    turns->are_needed |= !locks_in_order(schedule);
    if (!turns->are_needed || !sink->driver->turn)
        return;
    sink->driver->turn(sink, turns->awaited ? KS_SQL_AWAIT_TURN : KS_SQL_TRY_TURN);
    turns->awaited -= turns->awaited > 0;
}

bool ks_sql_gave_way(struct ks_sink *sink)
{
    struct ks_sql_turns *turns = &sink->turns;
    if (sink->status != KS_OUTAGE || !turns->is_impatient || !sink->driver->lost_patience(sink))
        return false;
    turns->penalty = turns->penalty ? turns->penalty * PENALTY_GROWTH : PENALTY_GROWTH;
    if (turns->penalty > GREATEST_PENALTY)
        turns->penalty = GREATEST_PENALTY;
    turns->awaited = turns->penalty;
    return true;
}

void ks_sql_end_impatience(struct ks_sink *sink)
{
    struct ks_sql_turns *turns = &sink->turns;
    if (!turns->is_impatient || sink->status)
        return;
    sink->driver->turn(sink, KS_SQL_BE_PATIENT);
    turns->is_impatient = false;
    turns->penalty /= 2;
}
