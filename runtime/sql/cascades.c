/* Each batch asks anew, since a table's description does not change when it gains a referrer. */
#include "runtime/sql/cascades.h"

#include <string.h>

static bool is_listed(const struct ks_sql_referrers *list, struct ks_sql_referrer table)
{
    ks_each(each, list)
        if (strcmp(each->name, table.name) == 0 && strcmp(each->schema, table.schema) == 0)
            return true;
    return false;
}

struct ks_sql_referrers *ks_sql_referrers(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                                          const struct ks_live_table *parent)
{
    uintptr_t key = (uintptr_t)parent;
    struct ks_sql_referrers *list = ks_map_get(&cascades->by_parent, &key, sizeof key);
    if (list)
        return list;
    list = ks_new(&sink->arena, struct ks_sql_referrers);
    if (!sink->driver->query_cascades || sink->status)
        return list;
    sink->driver->query_cascades(sink, parent);
    while (ks_sql_fetch(sink)) {
        struct ks_sql_referrer table = {.schema = ks_sql_next_text(sink, &sink->arena)};
        table.name = ks_sql_next_text(sink, &sink->arena);
        if (!is_listed(list, table))
            ks_push(&sink->arena, list, table);
    }
    if (!sink->status)
        ks_map_put(&cascades->by_parent, &sink->arena, &key, sizeof key, list);
    return list;
}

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

void ks_sql_check_cascades(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                           const struct ks_sql_schedule *schedule)
{
    ks_each(item, &schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        const struct ks_sql_traits *traits = ks_sql_traits(kind->live);
        if (!kind->write->clears || !(traits->cascades || traits->may_be_referenced))
            continue;
        const struct ks_sql_referrers *referrers = ks_sql_referrers(sink, cascades, kind->live);
        ks_each(child, referrers)
            if (!is_replaced_with(schedule, kind, child->schema, child->name))
                ks_sql_fail(sink, KS_FAULT,
                            "replacing a parent's rows in table \"%s\" would also delete or change "
                            "the rows of table \"%s\" that refer to them; give that foreign key no "
                            "ON DELETE action, or keep old items with `delete_keys: []`",
                            kind->live->name, child->name);
    }
}
