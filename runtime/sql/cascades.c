/* Each batch asks anew, since a table's description does not change when it gains a referrer. */
#include "runtime/sql/cascades.h"

#include <string.h>

static bool clears(const struct ks_sql_kind *kind, const char *schema, const char *name)
{
    return kind->write->clears && strcmp(kind->live->name, name) == 0 &&
           strcmp(kind->live->schema, schema) == 0;
}

/* Does each record with a row of that kind also replace its rows in the named table? */
static bool is_replaced_with(const struct ks_sql_schedule *schedule, const struct ks_sql_kind *kind,
                             const char *schema, const char *name)
{
    for (size_t row = 0; row < schedule->batch->rows.count;) {
        bool sets_off = false, replaces = false;
        for (size_t end = ks_batch_record_end(schedule->batch, row); row < end; row++) {
            sets_off |= schedule->rows[row].kind == kind;
            replaces |= clears(schedule->rows[row].kind, schema, name);
        }
        if (sets_off && !replaces)
            return false;
    }
    return true;
}

static void check_referrers(struct ks_sink *sink, const struct ks_sql_schedule *schedule,
                            const struct ks_sql_kind *kind)
{
    sink->driver->query_cascades(sink, kind->live);
    const char *harmed = NULL;
    while (ks_sql_fetch(sink)) {
        const char *schema = ks_sql_next_text(sink, &sink->arena);
        const char *name = ks_sql_next_text(sink, &sink->arena);
        if (!harmed && !is_replaced_with(schedule, kind, schema, name))
            harmed = name;
    }
    if (harmed)
        ks_sql_fail(sink, KS_FAULT,
                    "replacing a parent's rows in table \"%s\" would also delete or change the "
                    "rows of table \"%s\" that refer to them; give that foreign key no ON DELETE "
                    "action, or keep old items with `delete_keys: []`",
                    kind->live->name, harmed);
}

void ks_sql_check_cascades(struct ks_sink *sink, const struct ks_sql_schedule *schedule)
{
    ks_each(kind, &schedule->kinds) {
        if (!(*kind)->write->clears || !sink->driver->query_cascades || sink->status)
            continue;
        const struct ks_sql_traits *traits = ks_sql_traits((*kind)->live);
        if (traits->cascades || traits->may_be_referenced)
            check_referrers(sink, schedule, *kind);
    }
}
